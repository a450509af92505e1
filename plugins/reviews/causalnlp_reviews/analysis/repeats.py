"""Telling a review that stands in a file twice from two people who wrote the same."""

from collections import Counter
from collections.abc import Sequence
from statistics import median_low

from causalnlp.toolkit import plain

_LONG = 100  # characters. No two people write the same text of this length
_BRIEF = 25  # characters. Many people write the same text of up to this length


def without_repeats(
    texts: Sequence[str], ratings: Sequence[float | None], others: Sequence[str]
) -> list[int]:
    """Return the positions of the reviews to keep. Of each set of repeats, the first stays.

    A row repeats another if all their cells are the same, or if they share a long text. But where
    the other cells, given in `others`, do not tell people apart, equal rows with a brief text such
    as "Good" are repeats only as far as the whole file is repeated.
    """
    rows = list(zip(map(plain, texts), ratings, others, strict=True))
    counts = Counter(rows)
    anonymous = len(set(others)) <= max(len(counts) / 2, 1)
    copies, seen, kept = _copies(list(counts.values())), Counter[object](), []
    for number, row in enumerate(rows):
        text = row[0]
        key = text if len(text) >= _LONG else row
        people = counts[row] / copies if anonymous and len(text) <= _BRIEF else 1
        if seen[key] < people:
            seen[key] += 1
            kept.append(number)
    return kept


def _copies(counts: Sequence[int]) -> int:
    """Return how often a file is repeated: the largest number that divides nearly all counts."""
    return next(
        copies
        for copies in range(median_low(counts), 0, -1)
        if sum(count % copies == 0 for count in counts) >= 0.9 * len(counts)
    )
