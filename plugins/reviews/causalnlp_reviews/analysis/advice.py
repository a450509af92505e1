"""What each theme's complaints cost, which to fix first, and how much they explain."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causalnlp_reviews.analysis.changes import POLARITIES, Indicators, surviving
from causalnlp_reviews.analysis.checking import Sample
from causalnlp_reviews.analysis.effects import FEWEST, FEWEST_TO_HOLD_FIXED, Fit, Fits
from causalnlp_reviews.analysis.estimates import Estimate
from causalnlp_reviews.analysis.ratings import Ratings
from causalnlp_reviews.analysis.tone import agreement

MOST_FITTED = 100
"""Themes. The others are pooled, which keeps the fit's memory small."""
_UNHAPPY = 0.3  # the worst part of the scale: 1 and 2 of 5 stars, or 0 to 3 of 10 points


def fit_ratings(sample: Sample, ratings: NDArray[Any], held: Mapping[str, NDArray[Any]]) -> Fits:
    """Fit the ratings to the themes. General verdicts stay out: they are the rating in words."""
    most = min(sample.read["reviews"].shape[1] - 1, MOST_FITTED)

    def fit(said: Indicators, values: NDArray[Any], fewest: int) -> Fit:
        praise, complaint = (
            np.column_stack([said[kind][:, :most], said[kind][:, most:].any(axis=1)])
            for kind in POLARITIES
        )
        return Fit(praise, complaint, values, held, fewest)

    on_all, checked = (
        fit(sample.read, ratings, FEWEST),
        np.where(sample.is_checked, ratings, np.nan),
    )
    if np.isfinite(checked).sum() < FEWEST:
        return Fits(on_all)
    on_sample, truth = (fit(s, checked, FEWEST_TO_HOLD_FIXED) for s in (sample.read, sample.truth))
    return Fits(on_all, on_sample, truth, sample.themes)


def add_costs(
    themes: Sequence[dict[str, Any]],
    sample: Sample,
    fits: Fits,
    ratings: NDArray[Any],
    tone: NDArray[Any],
    sign: int,
) -> tuple[list[int], str | None]:
    """Add each theme's `effect` and `gain`, and its `cost` and `loss`.

    `sign` is -1 if a lower rating is better, and `tone` is how well each review reads.

    Returns:
        The numbers of the themes whose complaints, as the model reads them, surely cost something,
        with the greatest loss first. If there are none, also the reason.
    """
    rated, tests = ~np.isnan(ratings), list[dict[str, Any]]()
    for number, theme in enumerate(themes[:MOST_FITTED]):
        complaining = sample.share("negative", [number], rated)["percent"] / 100
        if effect := _figures(fits, number, sign, against_praise=True):
            theme |= {"effect": effect, "gain": effect["adjusted"] * complaining}
        # Where nearly every review mentions a theme, only praise is left to compare with.
        read, against = fits.on_all.cost(number), "silence"
        if read is None:
            read, against = fits.on_all.effect(number), "praise"
        if read and (cost := _figures(fits, number, sign, against_praise=against == "praise")):
            theme |= {"cost": cost | {"against": against}, "loss": cost["adjusted"] * complaining}
            read = read.times(sign)
            loss = read.value * float(sample.read["negative"][rated, number].mean())
            is_sure = read.interval()["low"] > 0
            tests.append({"theme": number, "p": read.chance(), "loss": loss, "is_sure": is_sure})
    agrees = agreement(tone[rated], sign * ratings[rated])
    # Where the ratings do not follow the texts as a whole, one theme needs far more evidence.
    level = 0.05 if agrees == "agreeing" else 0.005
    sure = [test for test in surviving(tests, level) if test["is_sure"]]
    if agrees == "reversed" or not sure:
        telling = agrees == "reversed" or (agrees == "unrelated" and tests)
        return [], agrees if telling else "too_few"
    return [test["theme"] for test in sorted(sure, key=lambda test: -test["loss"])], None


def explained(
    sample: Sample, themes: Sequence[int], ratings: NDArray[Any], column: Ratings
) -> dict[str, Any] | None:
    """Return how many of the unhappy reviews have a complaint under some themes."""
    known = np.unique(ratings[~np.isnan(ratings)])
    worst, best = column.scale[:2] if column.scale else (min(known[0], 1), known[-1])
    if not column.scale and column.unit == "stars":
        best = 5 if best > 4 else 4
    limit = worst + _UNHAPPY * (best - worst)
    if (known == known.round()).all():
        limit = np.ceil(limit) if column.lower_is_better else np.floor(limit)
    unhappy = ratings >= limit if column.lower_is_better else ratings <= limit
    if not unhappy.any() or worst == best:
        return None
    count = int(sample.read["negative"][:, themes][unhappy].any(axis=1).sum())
    figures = {"reviews": int(unhappy.sum()), "explained": count, "limit": round(float(limit), 6)}
    return figures | sample.share("negative", themes, unhappy)


def _figures(fits: Fits, theme: int, sign: int, *, against_praise: bool) -> dict[str, Any] | None:
    """Return a theme's effect, or its cost against saying nothing of it."""

    def of(figure: Any, **options: bool) -> Estimate | None:
        found = fits.figure(partial(figure, theme=theme, **options), theme)
        return found and found.times(sign)

    adjusted = of(Fit.effect if against_praise else Fit.cost)
    if not (adjusted and (naive := of(Fit.naive, against_praise=against_praise))):
        return None
    figures = {"adjusted": adjusted.value, "naive": naive.value, **adjusted.interval()}
    return figures | {"corrected": adjusted.corrected}
