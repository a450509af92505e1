"""Whether something that rows have, such as a word, goes with a label beyond chance.

The tests are likelihood-ratio (G) tests with a continuity correction, which stay valid for the
small counts of rare words and rare labels.
"""

import math
from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special

from causalnlp.data.example import Example
from causalnlp.data.holding_out import plain
from causalnlp.data.labels import label_names

RISK = 0.01
"""The chance that one kind of search, such as that of all words, finds anything in noise."""
MIN_ROWS = 5
"""The fewest rows that a word or a value needs, to be tested."""

_STOCK_PHRASE = 20  # rows, above which a shared text is taken to have been written many times
_FALSE_ALARM = 0.02  # the chance that the strongest link is wrongly said not to hold elsewhere
_LIKELY = 1.64  # standard errors above nothing, from which a link is said to hold


class LabelledRows:
    """Examples with their labels as a matrix, and a sample in which no two rows are related.

    Attributes:
        has_label: Whether each row has each label, (rows, labels).
        unrelated: The positions of one random row for each text or group. Rows that share either
            often share their label too, and testing all of them would count one fact many times.
    """

    def __init__(self, examples: Sequence[Example], labels: Sequence[str], document: str) -> None:
        self.examples, self.labels = examples, labels
        distinct = dict.fromkeys(example.label for example in examples)
        marks = {own: [name in label_names(own) for name in labels] for own in distinct}
        self.has_label = np.array([marks[example.label] for example in examples])
        related: dict[str, list[int]] = {}
        for row, example in enumerate(examples):
            related.setdefault(example.group or plain(example.fields[document]), []).append(row)
        random, self._kin = Random(0), np.arange(len(examples))
        for rows in related.values():
            if 1 < len(rows) <= _STOCK_PHRASE:
                self._kin[rows] = random.choice(rows)
        self.unrelated = np.unique(self._kin)

    def tally(self, holders: np.ndarray, label: int) -> "Tally":
        """Count how a label goes with something, given whether each row holds it."""
        has, kin = self.has_label[:, label], self._kin[holders]
        repeats = len(kin) / len(np.unique(kin)) if len(kin) else 1.0
        return Tally(int((holders & has).sum()), len(kin), int(has.sum()), len(has), repeats)

    def strongest_labels(self, holders: sparse.csc_array) -> tuple[np.ndarray, np.ndarray, int]:
        """Find the label that each column of a (rows, things) matrix of ones goes with most.

        Returns:
            For each thing that label and its G statistic, and the number of tests made.
        """
        holders, has = holders.tocsr()[self.unrelated], self.has_label[self.unrelated]
        sizes, totals, rows = holders.sum(axis=0), has.sum(axis=0), len(has)
        both = (holders.T @ sparse.csr_array(has.astype(np.int32))).tocoo()
        size, total = sizes[both.row].astype(float), totals[both.col].astype(float)
        tested = (size >= MIN_ROWS) & (both.data * float(rows) > size * total)
        hits, size, total = both.data[tested], size[tested], total[tested]
        g = _deviance(hits, size, total / rows) + _deviance(total - hits, rows - size, total / rows)
        order = np.argsort(g, kind="stable")  # so that each thing's largest is written last
        things = both.row[tested][order]
        labels, strengths = np.zeros(len(sizes), int), np.zeros(len(sizes))
        labels[things], strengths[things] = both.col[tested][order], g[order]
        return labels, strengths, int((sizes >= MIN_ROWS).sum()) * len(self.labels)

    def association(self, values: np.ndarray) -> tuple[float, int, float]:
        """Measure how the labels go with a column, given the number of each row's value.

        Returns:
            Cramér's V, less what chance adds to it, for the label that has the highest; that label;
            and the chance of so strong a link with any label or of any one value, if there is none.
        """
        holders = one_hot(values)
        _, strengths, tests = self.strongest_labels(holders)
        single = special.ndtr(-math.sqrt(strengths.max())) * tests if tests else 1.0
        holders, has = holders.tocsr()[self.unrelated], self.has_label[self.unrelated]
        sizes, shares = holders.sum(axis=0)[:, None], has.mean(axis=0)
        hits, sizes = (holders.T @ has.astype(np.int32))[sizes[:, 0] > 0], sizes[sizes[:, 0] > 0]
        if not (freedom := len(sizes) - 1):
            return 0.0, 0, 1.0
        variance = np.maximum(sizes * shares * (1 - shares), 1e-12)
        pearson = ((hits - sizes * shares) ** 2 / variance).sum(axis=0)
        whole = special.chdtrc(freedom, _deviance(hits, sizes, shares).sum(axis=0).max())
        strength = math.sqrt(max(pearson.max() - freedom, 0) / max(len(has) - freedom, 1))
        return strength, int(pearson.argmax()), 2 * min(single, whole * len(self.labels))


def least_strength(tests: int) -> float:
    """Return the G statistic that is beyond chance among so many one-sided tests (Bonferroni)."""
    return float(special.ndtri(RISK / max(tests, 1)) ** 2)


def one_hot(values: np.ndarray) -> sparse.csc_array:
    """Return a (rows, values) matrix with a one at the number of each row's value."""
    return sparse.csc_array((np.ones(len(values), np.int32), (np.arange(len(values)), values)))


def _deviance(hits: np.ndarray, size: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Return the G statistic of `hits` in `size` rows, moved half a row towards the share."""
    expected = size * share
    hits = hits - np.clip(hits - expected, -0.5, 0.5)
    return 2 * (special.kl_div(hits, expected) + special.kl_div(size - hits, size - expected))


class Tally(NamedTuple):
    """How many rows hold something and have a label, hold it, have the label, and there are."""

    hits: int
    size: int
    total: int
    rows: int
    repeats: float = 1.0
    """How many related rows hold it on average, by which its variance grows."""

    def summary(self) -> dict[str, Any]:
        """Return the rows that hold it, and the label's percentage in them and in all rows."""
        share = 100 * self.hits / self.size if self.size else None
        return {"examples": self.size, "share": share, "overall": 100 * self.total / self.rows}

    def holds_in(self, other: "Tally", rank: int = 1) -> bool | None:
        """Tell whether the link is at least half as strong in other rows, or None if unclear.

        Strength is Yule's Q, which stays the same when a label becomes commoner or rarer. A link of
        a later `rank` needs more evidence to fail, or some of a long list would fail by chance.
        """
        if other.total in (0, other.rows):
            return None
        expected = self.hits / self.total * other.total
        if expected / self.repeats >= 10 + math.log(rank) and other.size < expected / 10:
            return False  # it has all but vanished
        if other.size in (0, other.rows):
            return None
        (here, own_error), (there, error) = self._log_odds(), other._log_odds()
        if math.tanh(there / 2) >= math.tanh(here / 2) / 2:
            return True if there > _LIKELY * error else None
        noise = -special.ndtri(_FALSE_ALARM / rank) * math.hypot(own_error, error)
        return False if here - there > noise else None

    def _log_odds(self) -> tuple[float, float]:
        """Return the log odds ratio and its standard error, with half a row added to each cell."""
        hits, size, total, rows, repeats = self
        a, b, c, d = (
            n + 0.5 for n in (hits, size - hits, total - hits, rows - size - total + hits)
        )
        return math.log(a * d / (b * c)), math.sqrt(repeats * (1 / a + 1 / b + 1 / c + 1 / d))
