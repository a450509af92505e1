"""The mean rating by period and by group, and why it differs between two of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causalnlp_reviews.analysis.changes import surviving
from causalnlp_reviews.analysis.confounders import Design, Sides
from causalnlp_reviews.analysis.effects import FEWEST, Fit, Fits
from causalnlp_reviews.analysis.estimates import Estimate, difference, mean


def mean_ratings(
    ratings: NDArray[Any], keys: Sequence[str | None], names: Sequence[str]
) -> list[dict[str, Any]]:
    """Return for each name the reviews that have that key, and their mean rating. NaN is none."""
    column, found = np.array(keys, object), []
    for name in names:
        member = column == name
        own = ratings[member & ~np.isnan(ratings)]
        figures: dict[str, Any] = {"name": name, "reviews": int(member.sum()), "rated": len(own)}
        figures |= {"mean": float(own.mean()) if len(own) else None, "low": None, "high": None}
        if len(own) > 1:
            # A few ratings may agree by chance, so they are taken to vary at least as all do.
            least = np.nanstd(ratings) if len(own) < FEWEST or not own.std() else 0
            estimate = mean(own, np.ones(len(own), bool))
            error = max(estimate.error, least / len(own) ** 0.5)
            ends = replace(estimate, influence=np.array([error])).interval()
            figures["low"] = max(ends["low"], float(np.nanmin(ratings)))
            figures["high"] = min(ends["high"], float(np.nanmax(ratings)))
        found.append(figures)
    return found


def explain_difference(
    sides: Sides,
    design: Design,
    fits: Fits,
    ratings: NDArray[Any],
    themes: Mapping[str, int],
    every_theme: Sequence[int],
) -> dict[str, Any] | None:
    """Split a difference in mean rating into each theme's part, and what is left.

    A theme's part is the change in how often it is praised and complained about, times what each
    of those does to the rating. `themes` has the numbers of those that get a part of their own.
    """
    first, second = (side & ~np.isnan(ratings) for side in (sides.first, sides.second))
    if min(first.sum(), second.sum()) < FEWEST:
        return None
    total = difference(ratings, first, second)
    nothing = Estimate(0.0, np.zeros(len(ratings)))

    def part_of(numbers: Sequence[int], theme: int | None) -> Estimate | None:
        of = partial(Fit.themes_part, themes=numbers, first=first, second=second)
        return fits.figure(of, theme)

    parts = {name: part for name, n in themes.items() if (part := part_of([n], n))}
    tests = [{"theme": name, "p": part.chance(two_sided=True)} for name, part in parts.items()]
    clear = {test["theme"] for test in surviving(tests)}
    other_themes = nothing
    if of_all := part_of(every_theme, None):
        other_themes = _less(of_all, *parts.values())
    columns = [name for name in design.held if name != sides.kind]
    mix = fits.on_all.columns_part(columns, first, second) if columns else None
    ends = [
        {"name": name, "reviews": int(side.sum()), "mean": float(ratings[side].mean())}
        for name, side in zip(sides.names, (first, second), strict=True)
    ]
    return {
        "kind": sides.kind,
        "since": sides.since and sides.since.isoformat(),
        "from": ends[0],
        "to": ends[1],
        "difference": total.figures(),
        "parts": [
            {"theme": name, **part.figures(), "clear": name in clear, "corrected": part.corrected}
            for name, part in sorted(parts.items(), key=lambda item: -abs(item[1].value))
        ],
        "other_themes": other_themes.figures(),
        "mix": mix and mix.figures(),
        "unexplained": _less(total, *parts.values(), other_themes, mix or nothing).figures(),
    }


def _less(whole: Estimate, *parts: Estimate) -> Estimate:
    for part in parts:
        whole -= part
    return whole
