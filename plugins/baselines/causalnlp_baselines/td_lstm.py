"""TD-LSTM (Tang et al. 2016)."""

from collections.abc import Sequence

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from causalnlp import Encoded, Example, Graph
from causalnlp_baselines.token_states import ReviewHead, packed_left, recur


class TDLSTM(ReviewHead):
    """One LSTM reads from the start through the aspect, and one from the end back through it."""

    class Options(ReviewHead.Options):
        hidden: PositiveInt = 300
        """The size of each LSTM's state."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.left = nn.LSTM(self.width, options.hidden, batch_first=True)
        self.right = nn.LSTM(self.width, options.hidden, batch_first=True)
        self.classifier = nn.Linear(2 * options.hidden, len(graph.labels))

    def head(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        review = self.review(encoded)
        forwards = packed_left(review.states, review.before | review.span)
        backwards = packed_left(review.states.flip(1), (review.span | review.after).flip(1))
        last = [recur(self.left, *forwards)[1], recur(self.right, *backwards)[1]]
        return self.classifier(torch.cat(last, dim=-1))
