"""The columns that effects hold fixed, and the two sets of reviews that a comparison sets apart."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from causalnlp import UserError
from causalnlp.toolkit import did_you_mean, label_key, warn
from causalnlp_reviews.analysis import changes
from causalnlp_reviews.analysis.effects import FEWEST_TO_HOLD_FIXED
from causalnlp_reviews.analysis.estimates import Mask
from causalnlp_reviews.analysis.review_sheet import Reviews

_BANDS = 20  # into which a column of many different numbers is cut


class Sides(NamedTuple):
    """Two periods or two groups, whose ratings are compared."""

    kind: Literal["period", "group"]
    names: tuple[str, str]
    first: Mask
    second: Mask
    since: date | None = None


class Design(NamedTuple):
    """What an analysis holds fixed and what it compares."""

    held: dict[str, NDArray[Any]]
    """For `period`, `group` and each further column, the number of each review's level."""
    columns: list[str]
    """The user's names for those."""
    sides: list[Sides]

    @property
    def since(self) -> date | None:
        """The day on which the later period starts."""
        return next((each.since for each in self.sides if each.since), None)


def design_of(
    reviews: Reviews,
    *,
    by: str | None = None,
    dated_by: str | None = None,
    since: str | date | None = None,
    compare: Sequence[str] = (),
) -> Design:
    """`by` and `dated_by` are the names of the columns of groups and of dates."""
    held, columns, sides = {}, [], []
    if since is not None and not any(reviews.dates or ()):
        raise UserError("--since needs the reviews' dates. Name their column with --date.")
    if compare and not any(reviews.groups or ()):
        raise UserError("--compare needs the reviews' groups. Name their column with --by.")
    if reviews.groups and (two := _two_groups(reviews.groups, compare)):
        held["group"] = _levels(reviews.groups)
        columns.append(by or "group")
        sides.append(two)
    if reviews.dates and (two := _two_periods(reviews.dates, since)):
        held["period"] = 2 * _levels(changes.periods(reviews.dates)) + two.second
        columns.append(dated_by or "date")
        sides.insert(0, two)
    for name, cells in reviews.held.items():
        held[f"column {name}"] = levels = _levels(_in_bands(cells))
        columns.append(name)
        if (np.bincount(levels)[levels] < FEWEST_TO_HOLD_FIXED).mean() > 0.5:
            warn(f"--hold {name}", "most of its values are too rare to be held fixed")
    return Design(held, columns, sides)


def _levels(cells: Sequence[object]) -> NDArray[Any]:
    numbers = {cell: number for number, cell in enumerate(dict.fromkeys(cells))}
    return np.array([numbers[cell] for cell in cells])


def _in_bands(cells: Sequence[str | None]) -> Sequence[object]:
    """Return the band of each number, such as a price, if there are many different ones."""
    try:
        numbers = np.array([cell.replace(",", ".") if cell else "nan" for cell in cells], float)
    except ValueError:
        return cells
    known = numbers[np.isfinite(numbers)]
    counts = np.unique(known, return_counts=True)[1]
    if len(counts) <= _BANDS or counts[counts < FEWEST_TO_HOLD_FIXED].sum() < len(known) / _BANDS:
        return cells
    edges = np.quantile(known, np.arange(1, _BANDS) / _BANDS)
    return np.where(np.isfinite(numbers), np.searchsorted(edges, numbers), -1).tolist()


def _two_periods(dates: Sequence[date | None], since: str | date | None) -> Sides | None:
    try:
        day = changes.middle(dates) if since is None else date.fromisoformat(str(since)[:10])
    except ValueError:
        raise UserError(f"give --since as a date such as 2025-07-01, not as '{since}'.") from None
    if day is None:
        return None
    late = np.array([each is not None and each >= day for each in dates])
    early = np.array([each is not None for each in dates]) & ~late
    if not (early.any() and late.any()):
        days = sorted(filter(None, dates))
        raise UserError(
            f"--since {day} leaves one period empty: the reviews are from {days[0]} to {days[-1]}."
        )
    return Sides("period", (f"before {day}", f"since {day}"), early, late, day)


def _two_groups(groups: Sequence[str | None], compare: Sequence[str]) -> Sides | None:
    """Return the two groups that were named, one and all the others, or else the largest two."""
    known = {label_key(name): name for name in Counter(filter(None, groups))}
    names = []
    for name in map(str, compare):
        if (key := label_key(" ".join(name.split()))) not in known:
            raise UserError(
                f"--compare: no group is '{name}'. {did_you_mean(name, known.values())}"
            )
        names.append(known[key])
    if len(set(names)) < len(names) or len(names) > 2 or (names and len(known) < 2):
        raise UserError("--compare takes two different groups, or one to compare with the others.")
    if len(known) < 2:
        return None
    column, (*first, second) = np.array(groups, object), names or changes.largest(groups)[:2]
    if first:
        return Sides("group", (first[0], second), column == first[0], column == second)
    others = np.array([group not in (None, second) for group in groups])
    return Sides("group", ("the others", second), others, column == second)
