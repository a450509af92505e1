"""GCAE, a gated convolutional network with the aspect's embedding (Xue and Li 2018)."""

from collections.abc import Sequence
from typing import Annotated

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from causalnlp import Encoded, Example, Graph
from causalnlp_baselines.token_states import ReviewHead

_ASPECT_WINDOW = 3


class GatedCNN(ReviewHead):
    """Convolves the review with gates that the aspect controls, and max-pools each filter."""

    class Options(ReviewHead.Options):
        filters: PositiveInt = 100
        """The number of filters for each window size."""
        windows: Annotated[list[PositiveInt], Field(min_length=1)] = Field(default=[3, 4, 5])
        """The convolutions' window sizes, in tokens."""
        dropout: Annotated[float, Field(ge=0, lt=1)] = 0.2

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        filters, windows = options.filters, options.windows
        self.aspect = nn.Conv1d(self.width, filters, _ASPECT_WINDOW, padding="same")
        self.sentiments = nn.ModuleList(nn.Conv1d(self.width, filters, size) for size in windows)
        self.gates = nn.ModuleList(nn.Conv1d(self.width, filters, size) for size in windows)
        self.v = nn.Linear(filters, filters)
        self.classifier = nn.Linear(len(windows) * filters, len(graph.labels))

    def head(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        """max_t tanh(conv_s) · ReLU(conv_g + V v), where v = max_t ReLU(conv(aspect))."""
        review, pooled = self.review(encoded), []
        v = (self.aspect(review.aspect.mT).relu() * review.aspect_mask[:, None]).amax(dim=-1)
        shift, lengths = self.v(v)[..., None], review.mask.sum(dim=1, keepdim=True)
        for size, sentiment, gate in zip(
            self.options.windows, self.sentiments, self.gates, strict=True
        ):
            x = functional.pad(review.states.mT, (0, max(size - review.mask.shape[1], 0)))
            gated = sentiment(x).tanh() * (gate(x) + shift).relu()  # (examples, filters, starts)
            # A text that is shorter than the window has one window, filled with zeros.
            outside = torch.arange(gated.shape[-1], device=x.device) > (lengths - size).clamp(min=0)
            pooled.append(gated.masked_fill(outside[:, None], -torch.inf).amax(dim=-1))
        feature = functional.dropout(torch.cat(pooled, dim=-1), self.options.dropout, self.training)
        return self.classifier(feature)
