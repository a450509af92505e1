"""MemNet, a deep memory network (Tang, Qin and Liu 2016)."""

from collections.abc import Sequence

from pydantic import PositiveInt
from torch import Tensor, nn

from causalnlp import Encoded, Example, Graph
from causalnlp_baselines.token_states import ReviewHead, masked_softmax


class MemNet(ReviewHead):
    """The aspect attends to the other words several times, the nearer ones counting more."""

    class Options(ReviewHead.Options):
        hops: PositiveInt = 3
        """How many times the aspect attends to the other words."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.w_m = nn.Linear(self.width, 1)
        self.w_x = nn.Linear(self.width, 1, bias=False)
        self.carry = nn.Linear(self.width, self.width)
        self.classifier = nn.Linear(self.width, len(graph.labels))

    def head(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        """A hop is a = softmax(tanh(w·[m_i; x] + b)), x ← Σ a_i m_i + W x."""
        review = self.review(encoded)
        nearness = 1 - review.distance / review.mask.sum(dim=1, keepdim=True).clamp(min=1)
        memory, x = review.states * nearness[..., None], review.mean_aspect
        scores = self.w_m(memory)[..., 0]
        for _ in range(self.options.hops):
            a = masked_softmax((scores + self.w_x(x)).tanh(), review.mask & ~review.span)
            x = (a[..., None] * memory).sum(dim=1) + self.carry(x)
        return self.classifier(x)
