"""DINER in plain transformers code: the two forms that the product is timed against."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from causalnlp import Example, NormalisedLinear

INPUTS = (("text", "aspect"), ("aspect",), ("text",))


class PlainDiner(nn.Module):
    """`padding` is "max_length" for the authors' form, and "longest" for a careful loop."""

    def __init__(self, model: str, labels: Sequence[str], entries: int, padding: str) -> None:
        super().__init__()
        self.labels, self.padding = labels, padding
        self.tokenizer: Any = AutoTokenizer.from_pretrained(model)
        self.encoders = nn.ModuleList(
            AutoModel.from_pretrained(
                model, add_pooling_layer=False, dtype=torch.float32, use_kernels=False
            )
            for _ in INPUTS
        )
        width = self.encoders[0].config.hidden_size  # type: ignore[union-attr]
        assert isinstance(width, int)
        self.fused, self.aspect = nn.Linear(width, len(labels)), nn.Linear(width, len(labels))
        self.review = NormalisedLinear(width, len(labels))
        self.context = NormalisedLinear(width, entries)
        self.mix = nn.Linear(2 * width, width, bias=False)
        self.prototypes = nn.Parameter(torch.randn(entries, width), requires_grad=False)

    def forward(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
        features = []
        for fields, encoder in zip(INPUTS, self.encoders, strict=True):
            batch = self.tokenizer(
                *([example.fields[field] for example in examples] for field in fields),
                padding=self.padding,
                truncation=True,
                max_length=120,
                return_tensors="pt",
            )
            first = encoder(**batch.to(self.prototypes.device)).last_hidden_state[:, 0]
            features.append(functional.dropout(first, 0.1, self.training))
        k, a, r = features
        context = self.context(r).softmax(dim=-1) @ self.prototypes
        z_r = self.review(r) - self.review(self.mix(torch.cat([r, context], dim=-1)))
        z_a = self.aspect(a)
        return self.fused(k) + z_a.tanh() + z_r.tanh(), z_a, z_r

    def step(self, examples: Sequence[Example], optimiser: torch.optim.Optimizer) -> None:
        gold = [self.labels.index(str(example.label)) for example in examples]
        labels = torch.tensor(gold, device=self.prototypes.device)
        fused, aspect, review = (functional.cross_entropy(z, labels) for z in self(examples))
        (fused + 0.8 * aspect + review).backward()
        nn.utils.clip_grad_norm_(self.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
