"""Vectors for terms, from a sentence encoder."""

from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray
from torch.nn import functional

from causalnlp import Example, TransformerBackbone
from causalnlp.toolkit import BATCH

_DEFAULT = TransformerBackbone.Options(
    model="sentence-transformers/all-MiniLM-L6-v2",
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
)


class TermEncoder:
    """Gives each term its mean token state, scaled to length 1. It runs on the CPU."""

    def __init__(self, model: str | None) -> None:
        options = TransformerBackbone.Options(model=model) if model else _DEFAULT
        self._backbone = TransformerBackbone(options, ["term"])
        self._backbone.load_pretrained()
        self._backbone.eval()

    @torch.no_grad()
    def __call__(self, terms: Sequence[str]) -> NDArray[Any]:
        vectors = [torch.zeros(0, self._backbone.width)]
        for start in range(0, len(terms), BATCH):
            batch = [Example(fields={"term": term}) for term in terms[start : start + BATCH]]
            tokens = self._backbone(batch, tokens=True).tokens
            vectors.append(functional.normalize(tokens.mean(tokens.mask), dim=-1))
        return torch.cat(vectors).numpy()
