"""What the baselines' heads read: the review's tokens, and the aspect's. Padding is zeros."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from causalnlp import Encoded, Graph, Head, UserError


def packed_left(values: Tensor, where: Tensor) -> tuple[Tensor, Tensor]:
    """The tokens that `where` marks, in order from the start of each row, and their mask."""
    order = (~where).int().argsort(dim=1, stable=True)
    if where.is_cpu:  # on a GPU, asking for the longest row costs more than the padding does
        order = order[:, : max(int(where.sum(dim=1).max()), 1)]
    mask = where.gather(1, order)
    return values.take_along_dim(order[..., None], dim=1) * mask[..., None], mask


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Over the last dimension. Zeros where the mask leaves nothing."""
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(dim=-1) * mask


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True).clamp(min=1)


def recur(lstm: nn.LSTM, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """A one-way LSTM's state at each token, and at the last real one."""
    lengths = mask.sum(dim=1).clamp(min=1)
    with torch.autocast(states.device.type, enabled=False):  # cuDNN's would run in float16
        states = states.float()
        every = _in_two_parts(lstm, states, lengths) if states.is_cpu else lstm(states)[0]
    last = every[torch.arange(len(lengths), device=states.device), lengths - 1]
    return every * mask[..., None], last


def _in_two_parts(lstm: nn.LSTM, states: Tensor, lengths: Tensor) -> Tensor:
    """Run the longest quarter of the rows apart. On a CPU, that is twice as fast as packing."""
    every = torch.zeros(*states.shape[:2], lstm.hidden_size)
    order = lengths.argsort(descending=True, stable=True)
    for rows in filter(len, order.tensor_split([len(order) // 4])):
        longest = int(lengths[rows[0]])
        every[rows, :longest] = lstm(states[rows, :longest])[0]
    return every


def reversed_rows(states: Tensor, mask: Tensor) -> Tensor:
    """Each row's real tokens from last to first."""
    return packed_left(states.flip(1), mask.flip(1))[0]


@dataclass(frozen=True)
class Review:
    """An aspect that the review does not mention is read as one more part of it."""

    states: Tensor
    """(examples, tokens, width)"""
    mask: Tensor
    span: Tensor
    offsets: Tensor
    """(examples, tokens, 2): the token's characters in the review; none, for an added aspect."""
    aspect: Tensor
    """(examples, the aspect field's tokens, width)"""
    aspect_mask: Tensor

    @property
    def mean_aspect(self) -> Tensor:
        return masked_mean(self.aspect, self.aspect_mask)

    @property
    def before(self) -> Tensor:
        return self.mask & (self.span.cumsum(dim=1) == 0)

    @property
    def after(self) -> Tensor:
        return self.mask & ~self.before & ~self.span

    @property
    def distance(self) -> Tensor:
        """In tokens, from the aspect's nearer end. 0 inside it."""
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
