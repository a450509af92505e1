"""What each theme does to the rating, with what else the review says held fixed.

This is a backdoor adjustment in its plainest form: a least-squares fit of the rating on a praise
and a complaint indicator for every theme, and on one for each product, period and the like. A
theme's effect is the difference of its two coefficients, and its cost is that of the complaint.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from causalnlp_reviews.analysis.estimates import Estimate, Mask, corrected, difference

FEWEST = 10
"""A figure needs this many rated reviews on each side of its comparison."""
FEWEST_TO_HOLD_FIXED = 5
"""Reviews with an indicator. Rarer ones are pooled."""
_MOST_LEVELS = 500  # of a column that is held fixed
_REVIEWS_PER_TERM = 5
_ROWS_AT_ONCE = 8192


class Fit:
    """The least-squares fit of some reviews' ratings.

    Args:
        praise: Whether each review praises each theme, as (reviews, themes).
        complaint: Whether it complains about it.
        ratings: Each review's rating, or NaN for one to leave out.
        held: For each further column to hold fixed, the number of each review's level.
        fewest: The reviews that a figure needs on each side.
    """

    def __init__(
        self,
        praise: Mask,
        complaint: Mask,
        ratings: NDArray[Any],
        held: Mapping[str, NDArray[Any]] | None = None,
        fewest: int = FEWEST,
    ) -> None:
        self._is_in, self._fewest = ~np.isnan(ratings), fewest
        self._themes, self._ratings = praise.shape[1], ratings[self._is_in]
        self._said = np.hstack([praise[self._is_in], complaint[self._is_in]])
        self._counts, size = self._said.sum(axis=0), len(self._ratings)
        commonest = np.argsort(-self._counts, kind="stable")[: size // _REVIEWS_PER_TERM]
        self._own = np.zeros(2 * self._themes, bool)
        self._own[commonest] = self._counts[commonest] >= FEWEST_TO_HOLD_FIXED
        # The first two columns count a review's rare praise and its rare complaints.
        pooled = np.repeat([0, 1], self._themes)
        self._place = np.where(self._own, 1 + self._own.cumsum(), pooled)
        placing = np.eye(2 + self._own.sum())[self._place]
        blocks = [sparse.csr_array(self._said, dtype=float) @ sparse.csr_array(placing)]
        self._levels: dict[str, slice] = {}
        for name, levels in (held or {}).items():
            start = sum(block.shape[1] for block in blocks)
            blocks.append(_indicators(levels[self._is_in]))
            self._levels[name] = slice(start, start + blocks[-1].shape[1])
        self._x = x = sparse.csr_array(sparse.hstack([*blocks, np.ones((size, 1))]))
        self._gram = (x.T @ x).toarray()
        self._inverse = np.linalg.pinv(self._gram, 1e-10, hermitian=True)
        self._coefficients = self._inverse @ (x.T @ self._ratings)
        parts = (x[start : start + _ROWS_AT_ONCE] for start in range(0, size, _ROWS_AT_ONCE))
        leverage = np.concatenate([(part * (part @ self._inverse)).sum(axis=1) for part in parts])
        free = 1 - leverage.clip(max=0.99)
        residuals = self._ratings - x @ self._coefficients
        self._errors = residuals / free  # HC3: mixed reviews vary more than delighted ones
        spread = np.linalg.norm(residuals) / free.sum() ** 0.5
        self._spread = max(float(spread), 1e-6 * float(self._ratings.std()))

    def effect(self, theme: int) -> Estimate | None:
        """Return the rating gained from a complaint to praise.

        It is None if the reviews are too few, or if the theme never occurs apart from another.
        """
        good, bad = theme, self._themes + theme
        return self._between({good: 1, bad: -1}, min(self._counts[good], self._counts[bad]))

    def cost(self, theme: int) -> Estimate | None:
        """Return the rating lost from saying nothing of a theme to a complaint, or None."""
        bad = self._themes + theme
        return self._between({bad: -1}, min(self._silent(theme).sum(), self._counts[bad]))

    def naive(self, theme: int, *, against_praise: bool) -> Estimate | None:
        """Return the plain difference in mean rating that `effect` or `cost` adjusts."""
        others = self._said[:, theme] if against_praise else self._silent(theme)
        return self._difference(self._ratings, self._said[:, self._themes + theme], others)

    def themes_part(self, themes: Collection[int], first: Mask, second: Mask) -> Estimate | None:
        """Return what some themes add to the second reviews' mean rating, against the first's."""
        said = [*themes, *(self._themes + theme for theme in themes)]
        most = self._counts[said].max()
        if most < self._fewest:
            return None
        placing = sparse.csr_array(np.eye(len(self._gram))[self._place[said]])
        part = self._part(
            sparse.csr_array(self._said[:, said], dtype=float) @ placing, first, second
        )
        return part and replace(part, degrees=min(part.degrees, most - 1))

    def columns_part(self, names: Collection[str], first: Mask, second: Mask) -> Estimate | None:
        """Return what some of the columns that are held fixed add, likewise."""
        chosen = np.zeros(len(self._gram))
        for name in names:
            chosen[self._levels[name]] = 1
        return self._part(sparse.csr_array(self._x * chosen), first, second)

    def _part(self, x: Any, first: Mask, second: Mask) -> Estimate | None:
        """Return the coefficients times the change in their columns' means (Oaxaca and Blinder)."""
        first, second = first[self._is_in], second[self._is_in]
        shift = self._difference(x @ self._coefficients, first, second)
        if shift is None:
            return None
        fitted = self._contrast(x.T @ (second / second.sum() - first / first.sum()))
        return fitted and replace(shift, influence=shift.influence + fitted.influence)

    def _silent(self, theme: int) -> Mask:
        return ~(self._said[:, theme] | self._said[:, self._themes + theme])

    def _between(self, signs: Mapping[int, int], reviews: int) -> Estimate | None:
        if reviews < self._fewest or not self._own[list(signs)].all():
            return None
        contrast = np.zeros(len(self._gram))
        contrast[self._place[list(signs)]] = list(signs.values())
        found = self._contrast(contrast)
        return found and replace(found, degrees=int(reviews) - 1)

    def _contrast(self, contrast: NDArray[Any]) -> Estimate | None:
        solved = self._inverse @ contrast
        if not np.allclose(self._gram @ solved, contrast, atol=1e-6):
            return None
        weights = self._x @ solved  # the figure is weights @ ratings
        least = self._spread * float(np.linalg.norm(weights))
        value = float(weights @ self._ratings)
        return Estimate(value, self._by_review(weights * self._errors), least_error=least)

    def _difference(self, values: NDArray[Any], first: Mask, second: Mask) -> Estimate | None:
        if min(first.sum(), second.sum()) < self._fewest:
            return None
        found = difference(values, first, second)
        return replace(found, influence=self._by_review(found.influence))

    def _by_review(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return the values of the fitted reviews among zeros for the others."""
        spread = np.zeros(len(self._is_in))
        spread[self._is_in] = values
        return spread


class Fits(NamedTuple):
    """The fit on the model's reading of all reviews, and the two that correct it."""

    on_all: Fit
    on_sample: Fit | None = None
    """On the model's reading of the checked reviews."""
    truth: Fit | None = None
    """On their checked labels."""
    checked: Sequence[int] = ()
    """The themes that were checked."""

    def figure(self, of: Callable[[Fit], Estimate | None], theme: int | None) -> Estimate | None:
        """Return a figure of one theme or of all, which is corrected if the sample allows."""
        found = of(self.on_all)
        if found and self.on_sample and self.truth and theme in (None, *self.checked):
            return corrected(found, of(self.on_sample), of(self.truth))
        return found


def _indicators(levels: NDArray[Any]) -> Any:
    """Return a column for each level that is common enough."""
    counts = np.bincount(levels)
    common = np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
    table = sparse.csc_array((np.ones(len(levels)), (np.arange(len(levels)), levels)))
    return table[:, common[counts[common] >= FEWEST_TO_HOLD_FIXED]]
