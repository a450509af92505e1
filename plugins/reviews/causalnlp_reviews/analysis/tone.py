"""Checking the ratings against how the reviews read as a whole."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from causalnlp import UserError
from causalnlp_reviews.analysis.quotes import Opinion
from causalnlp_reviews.analysis.review_sheet import Reviews

_LEVEL, _SURE = 0.01, 0.001


def tones(opinions: Iterable[Opinion], polarities: Mapping[str, str], total: int) -> NDArray[Any]:
    """Return each review's tone, from -1 if it only complains to 1 if it only praises."""
    signs = {polarities["positive"]: 1, polarities["negative"]: -1}
    sums, counts = np.zeros(total), np.zeros(total)
    for opinion in opinions:
        sums[opinion.review] += signs.get(opinion.label, 0)
        counts[opinion.review] += 1
    return sums / counts.clip(min=1)


def agreement(
    tone: NDArray[Any], ratings: NDArray[Any]
) -> Literal["agreeing", "reversed", "unrelated"]:
    """Say whether ratings rise with the tone, fall with it, or do neither beyond chance."""
    if tone.min() < tone.max() and len(tone) > 2:
        chance = stats.kendalltau(tone, ratings, alternative="greater").pvalue
        if chance < _LEVEL:
            return "agreeing"
        if chance > 1 - _SURE:
            return "reversed"
    return "unrelated"


def check_zeros(reviews: Reviews, tone: NDArray[Any]) -> None:
    """Raise `UserError` if a rating of 0 may mean that there is none.

    Stars seldom start at 0, so there the zeros must read clearly worse than the other reviews. On
    a longer scale they pass, unless they read clearly better than its lower half.
    """
    column, ratings = reviews.rating_column, np.array(reviews.ratings or (), float)
    if not (column and column.zero) or np.nanmin(ratings) < 0 or np.nanmax(ratings) <= 3:
        return
    zeros, top = tone[ratings == 0], np.nanmax(ratings)
    lower = tone[(ratings > 0) & (ratings <= top / 2)]
    doubtful = _chance_of_lower(lower, zeros) < _LEVEL
    if column.unit == "stars":
        doubtful |= _chance_of_lower(zeros, tone[ratings > 0]) > _LEVEL
    if doubtful:
        raise UserError(
            f"{column.zero.where}: the rating is 0, and the reviews with a 0 ({len(zeros)}) do not "
            f"read as the worst. Does 0 mean unrated? If so, give --scale 1-{top:g}. If it is the "
            f"worst rating, give --scale 0-{top:g}."
        )


def _chance_of_lower(some: NDArray[Any], others: NDArray[Any]) -> float:
    """Return the chance that some tones lie this far below the others, if both are alike."""
    if not (len(some) and len(others)) or np.ptp(np.r_[some, others]) == 0:
        return 1
    return float(stats.mannwhitneyu(some, others, alternative="less").pvalue)
