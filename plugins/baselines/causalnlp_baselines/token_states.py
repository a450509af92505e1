"""The review's and the aspect's token states, as the baselines' heads read them. Padding is 0."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from causalnlp import Encoded, Graph, Head, UserError


def packed_left(values: Tensor, where: Tensor) -> tuple[Tensor, Tensor]:
    """Move the tokens that `where` marks to the start of each row. Return them and their mask."""
    order = (~where).int().argsort(dim=1, stable=True)
    if where.is_cpu:  # on a GPU, asking for the longest row costs more than the padding does
        order = order[:, : max(int(where.sum(dim=1).max()), 1)]
    mask = where.gather(1, order)
    return values.take_along_dim(order[..., None], dim=1) * mask[..., None], mask


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Take the softmax over the last dimension's unmasked entries. A fully masked row is zeros."""
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(dim=-1) * mask


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    """Average (examples, tokens, width) over the tokens that the mask marks."""
    return (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True).clamp(min=1)


def recur(lstm: nn.LSTM, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Run a one-way LSTM, and return its state at each token and at the last real one."""
    lengths = mask.sum(dim=1).clamp(min=1)
    with torch.autocast(states.device.type, enabled=False):  # cuDNN's would run in float16
        states = states.float()
        outputs = _run_in_two_buckets(lstm, states, lengths) if states.is_cpu else lstm(states)[0]
    last = outputs[torch.arange(len(lengths), device=states.device), lengths - 1]
    return outputs * mask[..., None], last


def _run_in_two_buckets(lstm: nn.LSTM, states: Tensor, lengths: Tensor) -> Tensor:
    """Run the longest quarter of the rows separately: on a CPU, twice as fast as packing."""
    outputs = torch.zeros(*states.shape[:2], lstm.hidden_size)
    order = lengths.argsort(descending=True, stable=True)
    for rows in filter(len, order.tensor_split([len(order) // 4])):
        longest = int(lengths[rows[0]])
        outputs[rows, :longest] = lstm(states[rows, :longest])[0]
    return outputs


def reversed_rows(states: Tensor, mask: Tensor) -> Tensor:
    """Reverse the order of each row's real tokens."""
    return packed_left(states.flip(1), mask.flip(1))[0]


@dataclass(frozen=True)
class Review:
    """The token states of a batch's reviews and aspects.

    If a review does not mention its aspect, the aspect's tokens are added to it as its span.
    """

    states: Tensor
    """The review's token states, (examples, tokens, width)."""
    mask: Tensor
    """True at the review's real tokens, (examples, tokens)."""
    span: Tensor
    """True at the aspect's tokens in the review, (examples, tokens)."""
    offsets: Tensor
    """Each token's start and end character, (examples, tokens, 2). Zeros for an added aspect."""
    aspect: Tensor
    """The aspect field's token states, (examples, aspect tokens, width)."""
    aspect_mask: Tensor

    @property
    def mean_aspect(self) -> Tensor:
        return masked_mean(self.aspect, self.aspect_mask)

    @property
    def before(self) -> Tensor:
        """A mask of the tokens before the aspect."""
        return self.mask & (self.span.cumsum(dim=1) == 0)

    @property
    def after(self) -> Tensor:
        """A mask of the tokens after the aspect."""
        return self.mask & ~self.before & ~self.span

    @property
    def distance(self) -> Tensor:
        """Each token's distance in tokens from the aspect's nearer end, and 0 inside it."""
        return self.before.flip(1).cumsum(dim=1).flip(1) + self.after.cumsum(dim=1)


class ReviewHead(Head):
    """A head for a branch that reads a text and an aspect that it mentions."""

    def __init__(self, options: Head.Options, graph: Graph) -> None:
        super().__init__(options, graph)
        inputs, mention = graph.branches[self.branch].inputs, graph.task.mention
        if mention is None or not set(mention) <= set(inputs):
            raise UserError(f"the branch '{self.branch}' must read a text and its aspect.")
        self.aspect_field, self.text_field = mention
        self.aspect_segment, self.text_segment = map(inputs.index, mention)
        self.token_branches = (self.branch,)

    def review(self, encoded: Encoded) -> Review:
        """Separate the branch's token states into the review's and the aspect's."""
        tokens = encoded.tokens
        assert tokens is not None
        text, aspect = tokens.segment == self.text_segment, tokens.segment == self.aspect_segment
        added = aspect & ~tokens.span.any(dim=1, keepdim=True)
        return Review(
            *packed_left(tokens.states, text | added),
            packed_left((tokens.span | added)[..., None], text | added)[0][..., 0],
            packed_left(tokens.offsets * text[..., None], text | added)[0],
            *packed_left(tokens.states, aspect),
        )
