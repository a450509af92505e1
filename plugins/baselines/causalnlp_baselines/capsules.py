"""CapsNet-BERT's head and loss (Jiang et al. 2019)."""

from collections.abc import Sequence

import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from causalnlp import Encoded, Example, Graph, Step
from causalnlp_baselines.token_states import ReviewHead, masked_softmax

_PRESENT, _ABSENT, _ABSENT_WEIGHT = 0.9, 0.1, 0.6


def squash(x: Tensor) -> Tensor:
    """Scale each vector of length n to the length n² / (1 + n²), which is below 1."""
    length = x.norm(dim=-1, keepdim=True)
    return x * length / (1 + length**2)


class Capsules(ReviewHead):
    """Routes the review's tokens to a capsule for each label. A logit is that capsule's length."""

    class Options(ReviewHead.Options):
        size: PositiveInt = 300
        """The size of each capsule's vector."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        size = options.size
        self.primary, self.aspect = nn.Linear(self.width, size), nn.Linear(self.width, size)
        self.b, self.g = (
            nn.Parameter(nn.init.xavier_uniform_(torch.empty(size, size))) for _ in range(2)
        )
        self.z = nn.Parameter(torch.randn(len(graph.labels), size))
        self.scale = nn.Parameter(torch.tensor(5.0))

    def head(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        """v_j = squash(s Σ_i u_i r_ij p_i): u is the aspect's attention, and r the routing."""
        review = self.review(encoded)
        p = squash(self.primary(review.states))  # (examples, tokens, size)
        a = squash(self.aspect(review.mean_aspect))
        u = masked_softmax((p @ (a @ self.b)[..., None])[..., 0], review.mask)
        r = (p @ (self.g @ squash(self.z).T)).softmax(dim=-1)  # (examples, tokens, labels)
        return squash(self.scale * (u[..., None] * r).mT @ p).norm(dim=-1)

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        """Replace the cross-entropy with the margin loss."""
        lengths = step.outputs.logits[self.branch]
        right = functional.one_hot(step.labels, lengths.shape[1]).bool()
        short, long = (_PRESENT - lengths).relu() ** 2, (lengths - _ABSENT).relu() ** 2
        margin = torch.where(right, short, _ABSENT_WEIGHT * long).sum(dim=-1)
        return losses - step.cross_entropy + margin
