"""ATAE-LSTM (Wang et al. 2016)."""

from collections.abc import Sequence

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from causalnlp import Encoded, Example, Graph
from causalnlp_baselines.token_states import ReviewHead, masked_softmax, recur


class AttLSTM(ReviewHead):
    """An LSTM reads each word beside the aspect's mean vector, and attention pools its states."""

    class Options(ReviewHead.Options):
        hidden: PositiveInt = 300
        """The size of the LSTM's state."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        hidden = options.hidden
        self.lstm = nn.LSTM(2 * self.width, hidden, batch_first=True)
        self.w_h, self.w_p, self.w_x = (nn.Linear(hidden, hidden, bias=False) for _ in range(3))
        self.w = nn.Linear(hidden, 1, bias=False)
        self.classifier = nn.Linear(hidden, len(graph.labels))

    def head(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        """a = softmax(w·tanh(W_h h_t)); the feature is tanh(W_p Σ a_t h_t + W_x h_last).

        The paper's score also has a term in W_v v. It is the same for every token, so the softmax
        cancels it, and it is left out.
        """
        review = self.review(encoded)
        v = review.mean_aspect[:, None].expand_as(review.states)
        h, last = recur(self.lstm, torch.cat([review.states, v], dim=-1), review.mask)
        a = masked_softmax(self.w(self.w_h(h).tanh())[..., 0], review.mask)
        r = (a[..., None] * h).sum(dim=1)
        return self.classifier((self.w_p(r) + self.w_x(last)).tanh())
