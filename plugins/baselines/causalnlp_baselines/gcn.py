"""ASGCN, an aspect-specific graph convolutional network (Zhang et al. 2019)."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from causalnlp import Encoded, Example, Graph, Preparation
from causalnlp_baselines.parsing import Parser
from causalnlp_baselines.token_states import ReviewHead, masked_softmax, recur, reversed_rows


class GCN(ReviewHead):
    """Convolves a BiLSTM's states over the dependency tree, and attends to them from the aspect."""

    class Options(ReviewHead.Options):
        parser: str = "en_core_web_sm"
        """A spaCy model's name or folder."""
        hidden: PositiveInt = 300
        """The size of the BiLSTM's state in each direction."""
        layers: PositiveInt = 2
        """The number of graph convolutions."""
        dropout: Annotated[float, Field(ge=0, lt=1)] = 0.3

    path_options = ("parser",)

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        width = 2 * options.hidden
        self.parser = Parser(options.parser, self.text_field)
        self.ahead = nn.LSTM(self.width, options.hidden, batch_first=True)
        self.back = nn.LSTM(self.width, options.hidden, batch_first=True)
        self.layers = nn.ModuleList(nn.Linear(width, width) for _ in range(options.layers))
        self.classifier = nn.Linear(width, len(graph.labels))

    def check(self, examples: Sequence[Example]) -> None:
        self.parser.check()

    def prepare(self, preparation: Preparation) -> None:
        self.parser.load_pretrained()

    def head(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        """g_i ← ReLU(Σ_j A_ij W (q_j g_j) / (1 + Σ_j A_ij) + b); t scores Σ_aspect g_i·h_t."""
        review = self.review(encoded)
        words = functional.dropout(review.states, self.options.dropout, self.training)
        ahead, _ = recur(self.ahead, words, review.mask)
        back, _ = recur(self.back, reversed_rows(words, review.mask), review.mask)
        g = h = torch.cat([ahead, reversed_rows(back, review.mask)], dim=-1)
        nodes = zip(self.parser(examples), review.offsets.cpu().numpy(), strict=True)
        edges = torch.from_numpy(np.stack([parse.edges(each) for parse, each in nodes]))
        a = (edges | edges.mT).to(h.device, non_blocking=True) + review.mask.float().diag_embed()
        a = a / (1 + a.sum(dim=-1, keepdim=True))
        context = review.mask & ~review.span
        q = context * (1 - review.distance / context.sum(dim=1, keepdim=True).clamp(min=1))
        for layer in self.layers:
            mixed = (a * q[:, None]) @ g
            if h.is_cpu:  # skip the padding. On a GPU, finding it would make the host wait
                g = torch.zeros_like(h)
                g[review.mask] = layer(mixed[review.mask]).relu().to(g.dtype)
            else:
                g = layer(mixed).relu() * review.mask[..., None]
        scores = h @ (g * review.span[..., None]).sum(dim=1)[..., None]
        return self.classifier((masked_softmax(scores[..., 0], review.mask)[..., None] * h).sum(1))
