"""GraphMerge (Hou et al. 2021)."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from causalnlp import Encoded, Example, Graph, Preparation, UserError
from causalnlp_baselines.parsing import Integers, Parse, Parser
from causalnlp_baselines.token_states import Review, ReviewHead, masked_mean, masked_softmax

_RELATIONS = 3  # a word attends to its heads, to its dependents, and to itself
_POSITIONS = 512  # later words share the last position embedding


class RelationalAttention(nn.Module):
    """h_i ← h_i + ReLU(Σ_r Σ_j alpha^r_ij W_r h_j), with several heads side by side.

    alpha^r_i is a softmax over i's neighbours by r, of LeakyReLU(a_r·[W_r h_i; W_r h_j]).
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.w = nn.Linear(width, _RELATIONS * width, bias=False)
        self.a = nn.Parameter(torch.randn(_RELATIONS, heads, width // heads, 2) / width**0.5)

    def forward(self, h: Tensor, neighbours: Tensor) -> Tensor:
        """Update h (examples, words, width), given `neighbours` (examples, relations, i, j)."""
        values = self.w(h).unflatten(-1, self.a.shape[:3]).movedim(1, 3)
        own, other = (values @ self.a).unbind(-1)  # (examples, relations, heads, words)
        scores = functional.leaky_relu(own[..., None] + other[..., None, :], 0.2)
        messages = masked_softmax(scores, neighbours[:, :, None]) @ values
        return h + messages.sum(dim=1).transpose(1, 2).flatten(2).relu()


class GraphMerge(ReviewHead):
    """Graph attention over the union of several parsers' dependency trees."""

    class Options(ReviewHead.Options):
        parsers: Annotated[list[str], Field(min_length=1)] = Field(
            default=["en_core_web_sm", "en_core_web_md"]
        )
        """spaCy models' names or folders. The first decides what a word is."""
        hidden: PositiveInt = 128
        heads: PositiveInt = 4
        layers: PositiveInt = 2
        dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1

    path_options = ("parsers",)

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        hidden = options.hidden
        if hidden % options.heads:
            raise UserError(f"hidden ({hidden}) must be a multiple of heads ({options.heads}).")
        self._parsers = [Parser(model, self.text_field) for model in options.parsers]
        self.parsers = nn.ModuleList(self._parsers)
        self.positions = nn.Parameter(0.02 * torch.randn(_POSITIONS, self.width))
        self.project = nn.Linear(self.width, hidden)
        self.layers = nn.ModuleList(
            RelationalAttention(hidden, options.heads) for _ in range(options.layers)
        )
        self.classifier = nn.Sequential(
            nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, len(graph.labels))
        )

    def check(self, examples: Sequence[Example]) -> None:
        for parser in self._parsers:
            parser.check()

    def prepare(self, preparation: Preparation) -> None:
        for parser in self._parsers:
            parser.load_pretrained()

    def head(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        review = self.review(encoded)
        parses = list(zip(*(parser(examples) for parser in self._parsers), strict=True))
        pieces, edges = _merge_parses(review, parses)
        words = pieces / pieces.sum(dim=-1, keepdim=True).clamp(min=1) @ review.states
        places = torch.arange(words.shape[1], device=words.device).clamp(max=_POSITIONS - 1)
        h = self.project(words + self.positions[places])
        neighbours = torch.stack([edges.mT, edges, pieces.any(dim=-1).diag_embed()], dim=1)
        for layer in self.layers:
            h = layer(functional.dropout(h, self.options.dropout, self.training), neighbours)
        return self.classifier(masked_mean(h, (pieces & review.span[:, None]).any(dim=-1)))


def _merge_parses(review: Review, parses: Sequence[Sequence[Parse]]) -> tuple[Tensor, Tensor]:
    """Return a mask of each word's tokens, and the union of the parsers' edges.

    The first is (examples, words, tokens), and the second (examples, head word, dependent word).
    """
    # Stacked, so that the host waits for the GPU only once.
    table = torch.dstack([review.offsets, review.span, review.mask]).cpu().numpy()
    offsets, span, mask = table[..., :2], table[..., 2], table[..., 3].astype(bool)
    pieces, edges = np.zeros((2, *mask.shape, mask.shape[1]), bool)
    for row, own in enumerate(parses):
        tokens = offsets[row, mask[row]]
        word = _word_numbers(tokens, span[row, mask[row]], own[0])
        pieces[row, word, np.arange(len(word))] = True
        nodes = np.zeros((mask.shape[1], 2), np.int64)
        _, first = np.unique(word, return_index=True)
        nodes[: len(first), 0] = tokens[first, 0]
        np.maximum.at(nodes[:, 1], word, tokens[:, 1])
        edges[row] = np.any([parse.edges(nodes) for parse in own], axis=0)
    both = torch.from_numpy(np.stack([pieces, edges])).to(review.mask.device, non_blocking=True)
    return both[0], both[1]


def _word_numbers(tokens: Integers, span: Integers, parse: Parse) -> Integers:
    """Return the index of each token's word, counted from 0.

    A token belongs to the word of its last character. A word also ends at the aspect's edges.
    """
    keys = 2 * np.searchsorted(parse.words[:, 0], tokens[:, 1]) + span
    return (np.diff(keys, prepend=-1) != 0).cumsum() - 1
