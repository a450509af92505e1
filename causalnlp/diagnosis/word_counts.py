"""Which texts hold each word and each pair of neighbouring words."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count

import numpy as np
from scipy import sparse

from causalnlp.data.words import join_words, split_words

_MIN_TEXTS = 2  # of a term, since one that a single text holds says nothing of any other
_UNPAIRED = ".,"  # since "outdoors ." is only a part of "outdoors"


class WordCounts:
    """The terms of some texts: their words, and their pairs of neighbouring words.

    Words are numbered, and pairs are formed from the numbers. On long texts, that is several times
    as fast as scikit-learn's vectorisers, which make a string of every pair.

    Attributes:
        holders: A one where a text holds a term, (texts, terms). The words come first.
        lengths: Each text's number of words.
        pairs: The terms of each pair's two words, (pairs, 2).
    """

    def __init__(self, texts: Sequence[str]) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        split = [list(map(numbers.__getitem__, split_words(text))) for text in texts]
        self.lengths = np.fromiter(map(len, split), np.int64, len(split))
        words = np.fromiter(chain.from_iterable(split), np.int32)
        del split
        rows = np.repeat(np.arange(len(texts), dtype=np.int32), self.lengths)
        singles, kept = _held_by_several(rows, words, len(texts))
        spellings = list(numbers)
        self._words = [spellings[number] for number in kept]
        renumbered = np.full(len(spellings), -1, np.int32)
        renumbered[kept] = np.arange(len(kept))
        renumbered[[numbers[mark] for mark in _UNPAIRED if mark in numbers]] = -1
        words = renumbered[words]
        paired = (rows[:-1] == rows[1:]) & (words[:-1] >= 0) & (words[1:] >= 0)
        keys = words[:-1][paired].astype(np.int64) * len(kept) + words[1:][paired]
        doubles, keys = _held_by_several(rows[1:][paired], keys, len(texts))
        self.pairs = np.stack(np.divmod(keys, max(len(kept), 1)), axis=1)
        self.holders = sparse.hstack([singles, doubles], format="csc")

    def term(self, number: int) -> str:
        """Return a term as a word or a phrase."""
        if number < len(self._words):
            return self._words[number]
        return join_words(self._words[word] for word in self.pairs[number - len(self._words)])


def _held_by_several(
    rows: np.ndarray, keys: np.ndarray, texts: int
) -> tuple[sparse.csc_array, np.ndarray]:
    """Return a (texts, keys) matrix of ones for the keys that several rows have, and the keys."""
    places = np.sort(keys.astype(np.int64) * texts + rows)
    places = places[np.diff(places, prepend=-1) > 0]
    keys, rows = np.divmod(places, texts)
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    matrix = sparse.csc_array(
        (
            np.ones(len(rows), np.int32),
            rows.astype(np.int32),
            np.append(starts, len(rows)).astype(np.int32),
        ),
        shape=(texts, len(starts)),
    )
    kept = np.diff(matrix.indptr) >= _MIN_TEXTS
    return matrix[:, kept], keys[starts][kept]
