"""How many training rows each slice has, and whether the shortcut goes with the label."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from causalnlp.data.confounder import answers
from causalnlp.data.example import Example
from causalnlp.data.labels import label_names

_CHANCE = 0.01  # of finding a link where there is none


class SliceCounts:
    """Counts the training rows by column, value and label."""

    def __init__(self, train: Sequence[Example]) -> None:
        self.labels = sorted({name for example in train for name in label_names(example.label)})
        self._rows, self._slices = len(train), self._count(train)
        self._values = Counter(pair for example in train for pair in example.slices.items())
        self._totals = Counter(label for example in train for label in self._answers(example))

    def fewest(self, examples: Sequence[Example]) -> int:
        """Return how many of the examples are in the smallest slice that they or training have."""
        own = self._count(examples)
        return min(own[key] for key in own | self._slices)

    def strongest_link(self) -> dict[str, Any] | None:
        """Describe the value and label that go together most, unless that may be chance."""
        from scipy.stats import hypergeom

        def log_chance(key: tuple[str, str, str]) -> float:
            """Return the logarithm of Fisher's one-sided p-value."""
            sizes = self._rows, self._totals[key[2]], self._values[key[:2]]
            return float(hypergeom.logsf(self._slices[key] - 1, *sizes))

        column, value, label = key = min(sorted(self._slices), key=log_chance)
        if log_chance(key) > math.log(_CHANCE / len(self._slices)):
            return None
        share = 100 * self._slices[key] / self._values[column, value]
        overall = 100 * self._totals[label] / self._rows
        return {"column": column, "value": value, "label": label} | {
            "share": share,
            "overall": overall,
        }

    def to_list(self) -> list[dict[str, Any]]:
        """Return each column's values, with the number of rows of each label."""
        return [
            {
                "column": column,
                "value": value,
                "labels": {y: self._slices[column, value, y] for y in sorted(self._totals)},
            }
            for column, value in sorted(self._values)
        ]

    def _count(self, examples: Sequence[Example]) -> Counter[tuple[str, str, str]]:
        return Counter(
            (*pair, label)
            for example in examples
            for pair in example.slices.items()
            for label in self._answers(example)
        )

    def _answers(self, example: Example) -> list[str]:
        return answers(example.label or "", self.labels)
