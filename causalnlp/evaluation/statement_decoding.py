"""From a finder's token tags to statements. Nothing here needs torch."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_MOST_TOKENS = 64  # a longer statement is cut where a start is likeliest
_CLOSING = ".,;:!?)]}%…。，、；：！？）"  # noqa: RUF001
# A tokenizer hides line breaks from the model. One before a small letter only wraps a line.
_BREAK = re.compile(r"(?:\n\s*\n|\n(?!\s*[a-z])|[。！？])\s*")  # noqa: RUF001


class StatementTokens(NamedTuple):
    """What a finder says of each token of one text. See `Tags` and `StatementTags`."""

    offsets: NDArray[Any]
    labels: NDArray[Any]
    starts: NDArray[Any]
    flags: NDArray[Any]
    vectors: NDArray[Any]


class FoundStatement(NamedTuple):
    """A statement that a model found: its characters, and the means over its tokens."""

    start: int
    end: int
    logits: NDArray[Any]
    """(labels,)"""
    flags: NDArray[Any]
    """(flags,), true where one is set."""
    vector: NDArray[Any]
    """(width,), of length 1."""


def decode_statements(
    text: str, tokens: StatementTokens, words: Sequence[int]
) -> list[FoundStatement]:
    """Cut a text into statements, so that each token is in one. `words` are their first tokens."""
    if not len(tokens.offsets):
        return []
    firsts, lasts = tokens.offsets.T.tolist()
    odds = np.full(len(firsts), -np.inf)
    opening = [w for w in words if text[firsts[w] : lasts[w]].strip()[:1] not in _CLOSING]
    odds[opening] = tokens.starts[opening]
    for found in _BREAK.finditer(text):
        token = int(np.searchsorted(tokens.offsets[:, 1], found.end(), "right"))
        if token < len(odds) and odds[token] > -np.inf:
            odds[token] = np.inf
    edges = sorted({0, *np.flatnonzero(odds > 0).tolist(), len(odds)})
    statements = []
    for first, after in _within_limit(edges, odds):
        said = text[firsts[first] : lasts[after - 1]]
        if said.strip():
            start = firsts[first] + len(said) - len(said.lstrip())
            own = slice(first, after)
            logits, flags = tokens.labels[own].mean(axis=0), tokens.flags[own].mean(axis=0) > 0
            vector = direction(tokens.vectors[own])
            statements.append(
                FoundStatement(start, start + len(said.strip()), logits, flags, vector)
            )
    return statements


def direction(vectors: NDArray[Any]) -> NDArray[Any]:
    """Return the sum of some tokens' vectors, scaled to length 1. No tokens give zeros."""
    total = vectors.sum(axis=0)
    return total / max(float(np.linalg.norm(total)), 1e-12)


def _within_limit(edges: Sequence[int], odds: NDArray[Any]) -> Iterator[tuple[int, int]]:
    for first, after in pairwise(edges):
        while after - first > _MOST_TOKENS:
            earliest = first + _MOST_TOKENS // 8
            cut = earliest + int(odds[earliest : first + _MOST_TOKENS].argmax())
            yield first, cut
            first = cut
        yield first, after
