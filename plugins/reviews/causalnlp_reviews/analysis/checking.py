"""A checked sample beside the model's reading: true shares, precision and recall."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from causalnlp_reviews.analysis.changes import POLARITIES, Indicators
from causalnlp_reviews.analysis.check_sheet import OTHER, Checked, columns_of
from causalnlp_reviews.analysis.estimates import Mask, corrected_share, share


class Sample(NamedTuple):
    """What the model read, and what was checked. The tables' last column is for no theme."""

    read: Indicators
    truth: Indicators
    """Only its checked rows mean anything."""
    is_checked: Mask
    themes: list[int]
    """The numbers of the themes that were checked."""

    @classmethod
    def of(cls, read: Indicators, names: Sequence[str], checked: Checked | None) -> "Sample":
        """Put the answers of a sheet, if there is one, beside the reading of the themes `names`."""
        is_checked = np.zeros(len(read["reviews"]), bool)
        if checked is None:
            return cls(read, read, is_checked, [])
        is_checked[checked.reviews] = True
        places = {
            column: len(names) if theme is None else names.index(theme)
            for column, theme in columns_of(checked, names).items()
        }
        truth = {kind: table.copy() for kind, table in read.items()}
        themes = sorted(set(places.values()) - {len(names)})
        for kind, table in truth.items():
            table[:, slice(None) if OTHER in places else themes] = False
            for column, answers in checked.answers.items():
                table[checked.reviews, places[column]] |= [kind in each for each in answers]
        return cls(read, truth, is_checked, themes)

    def share(
        self, kind: str, themes: Sequence[int], among: Mask | None = None
    ) -> dict[str, float]:
        """Return the share of the reviews that say that of any of the themes.

        It is corrected if one of those was checked, and the model's reading stands for the others.
        """
        rows = slice(None) if among is None else among
        read = self.read[kind][:, themes][rows]
        is_true = np.isin(themes, self.themes)
        if not is_true.any():
            return share(int(read.any(axis=1).sum()), len(read))
        truth = np.where(is_true, self.truth[kind][:, themes][rows], read)
        return corrected_share(read.sum(axis=1) > 0, truth.sum(axis=1) > 0, self.is_checked[rows])

    def accuracy(self, themes: Sequence[int]) -> dict[str, Any]:
        """Return the model's precision and recall for praise and for complaints, on some themes."""
        found = {}
        for kind in POLARITIES:
            read, truth = (own[kind][self.is_checked][:, themes] for own in (self.read, self.truth))
            totals = {"precision": int(read.sum()), "recall": int(truth.sum())}
            right = int((read & truth).sum())
            found[kind] = {name: share(right, n) if n else None for name, n in totals.items()}
        return found
