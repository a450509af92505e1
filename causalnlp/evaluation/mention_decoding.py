"""From a finder's token tags to mentions and statements, in texts of any length, without torch."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import NDArray

from causalnlp.data.word_edges import at_word_edges
from causalnlp.evaluation.predictions import BATCH, Found
from causalnlp.evaluation.statement_decoding import (
    FoundStatement,
    StatementTokens,
    decode_statements,
)

OUTSIDE, FIRST, LATER = range(3)
_WINDOW_CHARACTERS = 4000  # more than a backbone reads, and little enough to tokenise often


class Tagged(NamedTuple):
    """One text's `Tags`, for those of its tokens that the backbone has read."""

    offsets: NDArray[Any]
    """(tokens, 2): each token's characters."""
    places: NDArray[Any]
    labels: NDArray[Any]
    unnamed: NDArray[Any]
    statements: tuple[NDArray[Any], ...] = ()
    """Its `StatementTags`, if the finder has those."""


Tagger = Callable[[list[str]], list[Tagged]]
"""Tags a batch of texts, each as far as the backbone can read it."""


def by_text(real: NDArray[Any], *arrays: NDArray[Any]) -> list[Tagged]:
    """Split a padded batch's offsets and tags into texts. `real` is true at the texts' tokens."""
    offsets, places, labels, unnamed, *statements = arrays
    return [
        Tagged(
            offsets[row, own],
            places[row, own],
            labels[row, own],
            unnamed[row],
            tuple(each[row, own] for each in statements),
        )
        for row, own in enumerate(real)
    ]


def find_mentions(texts: Sequence[str], tag: Tagger) -> list[list[Found]]:
    """Return each text's mentions in order, and last an unnamed one if it has any."""
    return find_all(texts, tag, statements=False)[0]


def find_all(
    texts: Sequence[str], tag: Tagger, *, statements: bool
) -> tuple[list[list[Found]], list[list[FoundStatement]]]:
    """Return each text's mentions, and with `statements` those too, from one pass.

    A text that the backbone cannot read at once is read in windows that overlap by a quarter.
    Each mention, and each token of a statement, comes from the window in which it lies farther
    from the edge.
    """
    found: list[list[Found]] = [[] for _ in texts]
    unnamed: dict[int, NDArray[Any]] = {}
    stated: list[list[FoundStatement]] = [[] for _ in texts]
    parts: dict[int, list[StatementTokens]] = {}  # of the unfinished texts, one for each window
    # For each unfinished text: where its next window starts, and from where its mentions count.
    waiting = [(number, 0, 0) for number in range(len(texts))]
    while waiting:
        batch, waiting = waiting[-BATCH:], waiting[:-BATCH]
        windows = [texts[number][start : start + _WINDOW_CHARACTERS] for number, start, _ in batch]
        for (number, start, first), window, tags in zip(batch, windows, tag(windows), strict=True):
            text, own = texts[number], found[number]
            advance, limit = _next_window(window, tags.offsets, start + len(window) < len(text))
            for begin, end, logits in _mentions(window, tags):
                if first <= start + begin and begin < limit:
                    own.append(Found(start + begin, start + end, logits))
            if statements and tags.statements:
                _add_tokens(parts.setdefault(number, []), tags, start, limit)
                if not advance:
                    stated[number] = _statements(text, parts.pop(number))
            if advance:
                taken = own[-1].end if own else None
                waiting.append((number, start + advance, max(start + limit, taken or 0)))
            if _lead(tags.unnamed) > (_lead(unnamed[number]) if number in unnamed else 0):
                unnamed[number] = tags.unnamed
    for number, logits in unnamed.items():
        found[number].append(Found(None, None, logits[1:]))
    return found, stated


def _add_tokens(parts: list[StatementTokens], tags: Tagged, start: int, limit: int) -> None:
    """Add a window's tokens that start before its `limit`, and after those of earlier windows."""
    done = next((int(part.offsets[-1, 0]) for part in reversed(parts) if len(part.offsets)), -1)
    own = (start + tags.offsets[:, 0] > done) & (tags.offsets[:, 0] < limit)
    arrays = (start + tags.offsets, tags.labels, *tags.statements)
    parts.append(StatementTokens(*(each if own.all() else each[own] for each in arrays)))


def _statements(text: str, parts: Sequence[StatementTokens]) -> list[FoundStatement]:
    tokens = StatementTokens(*map(np.concatenate, zip(*parts, strict=True)))
    return decode_statements(text, tokens, _word_starts(text, tokens.offsets))


def _lead(unnamed: NDArray[Any]) -> float:
    """Return the log-odds of there being an unnamed mention."""
    return float(np.logaddexp.reduce(unnamed[1:]) - unnamed[0])


def _next_window(window: str, offsets: NDArray[Any], goes_on: bool) -> tuple[int, int]:
    """Return where the next window starts (0 if none does), and where this one's mentions stop."""
    read = int(offsets[-1, 1]) if len(offsets) else len(window)
    if not goes_on and not any(map(str.isalnum, window[read:])):
        return 0, len(window)
    starts = offsets[_word_starts(window, offsets), 0].tolist()
    if len(starts) < 8:  # too few words to share
        return max(read, 1), read
    return starts[3 * len(starts) // 4], starts[7 * len(starts) // 8]


def _word_starts(text: str, offsets: NDArray[Any]) -> list[int]:
    """Return the positions of the tokens that start a new word."""

    def is_joined(place: int) -> bool:
        pair = text[place - 1 : place + 1]
        return len(pair) == 2 and pair.isalnum() and east_asian_width(pair[1]) != "W"

    starts = offsets[:, 0].tolist()
    return [
        token
        for token, start in enumerate(starts)
        if token == 0 or (start > starts[token - 1] and not is_joined(start))
    ]


def _mentions(text: str, tags: Tagged) -> Iterator[tuple[int, int, NDArray[Any]]]:
    """Yield each mention's characters and logits. A word takes the tag of its first token."""
    places = tags.places
    inside = np.logaddexp(places[:, FIRST], places[:, LATER]) > places[:, OUTSIDE]
    if not inside.any():
        return
    spans: list[list[int]] = []  # in tokens
    words = _word_starts(text, tags.offsets)
    for first, after in zip(words, [*words[1:], len(places)], strict=True):
        if not inside[first]:
            continue
        if spans and spans[-1][1] == first and places[first, LATER] > places[first, FIRST]:
            spans[-1][1] = after
        else:
            spans.append([first, after])
    starts, ends = tags.offsets.T
    tagged = [(int(starts[first]), int(ends[after - 1])) for first, after in spans]
    tokens = np.array([token for span in spans for token in range(*span)], int)
    for start, end in at_word_edges(text, tagged):
        own = tokens[(starts[tokens] < end) & (ends[tokens] > start)]
        yield start, end, tags.labels[own].mean(axis=0)
