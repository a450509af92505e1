"""Estimates that can be added up, and corrected by a checked sample, with their intervals."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from causalnlp.toolkit import wilson_interval

Mask = NDArray[np.bool_]
_Z = 1.959964


@dataclass(frozen=True)
class Estimate:
    """A figure, and how far each review moves it. Those squares add up to its variance."""

    value: float
    influence: NDArray[Any]
    degrees: float = math.inf
    """Of freedom, for Student's t."""
    least_error: float = 0.0
    """A test takes no smaller standard error, since a few reviews may agree by chance."""
    corrected: bool = False

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.influence - other.influence, self.degrees)

    def times(self, sign: int) -> "Estimate":
        return replace(self, value=sign * self.value, influence=sign * self.influence)

    @property
    def error(self) -> float:
        return float(np.linalg.norm(self.influence))

    def interval(self) -> dict[str, float]:
        """Return the ends of its 95% interval."""
        half = float(stdtrit(max(self.degrees, 1), 0.975)) * self.error
        return {"low": self.value - half, "high": self.value + half}

    def figures(self) -> dict[str, float]:
        return {"estimate": self.value, **self.interval()}

    def chance(self, *, two_sided: bool = False) -> float:
        """Return the chance of so large a figure, if the truth were zero."""
        size = self.value / max(self.error, self.least_error, 1e-9)
        degrees = max(self.degrees, 1)
        return float(2 * stdtr(degrees, -abs(size)) if two_sided else stdtr(degrees, -size))


def mean(values: NDArray[Any], among: Mask) -> Estimate:
    """Return the mean of at least two of the values."""
    count, value = int(among.sum()), float(values[among].mean())
    influence = np.where(among, values - value, 0) / math.sqrt(count * (count - 1))
    return Estimate(value, influence, count - 1)


def difference(values: NDArray[Any], first: Mask, second: Mask) -> Estimate:
    """Return the mean of the second reviews' values, less that of the first reviews'."""
    before, after = mean(values, first), mean(values, second)
    return replace(after - before, degrees=min(before.degrees, after.degrees))


def corrected(on_all: Estimate, on_sample: Estimate | None, truth: Estimate | None) -> Estimate:
    """Correct a figure from the model's labels, by what checking did to it on a random sample.

    This is predict-then-debias: truth + w (on_all - on_sample), with the w from 0 to 1 that gives
    the least variance. Without a `truth`, the figure stays as it is.
    """
    if truth is None:
        return on_all
    if on_sample is None:
        return replace(truth, corrected=True)
    shift = on_all - on_sample
    weight = -(truth.influence @ shift.influence) / max(shift.error**2, 1e-18)
    weight = min(max(float(weight), 0), 1)
    influence = truth.influence + weight * shift.influence
    return Estimate(truth.value + weight * shift.value, influence, truth.degrees, corrected=True)


def share(count: int, total: int) -> dict[str, float]:
    """Return a percentage, with Wilson's 95% interval."""
    low, high = wilson_interval(count / total, total)
    return {"percent": 100 * count / total, "low": low, "high": high}


def corrected_share(read: Mask, truth: Mask, is_checked: Mask) -> dict[str, float]:
    """Return the percentage of reviews that truly say something, with its 95% interval.

    For a share, predict-then-debias comes to this: take the true share among the checked reviews in
    which the model read it, and among those in which it did not, and weigh the two by all reviews.
    Their Wilson intervals are combined, so a sample without a mistake still allows for a few.
    """
    parts, weights = [], np.array([read.mean(), 1 - read.mean()])
    for answer in (True, False):
        own = truth[is_checked & (read == answer)]
        unknown = {"percent": 100.0 * answer, "low": 0.0, "high": 100.0}
        parts.append(share(int(own.sum()), len(own)) if len(own) else unknown)
    middle, low, high = (np.array([part[key] for part in parts]) for key in parts[0])
    percent = float(weights @ middle)
    of_weights = _Z * (middle[0] - middle[1]) * math.sqrt(weights.prod() / len(read))
    below, above = (math.hypot(*(weights * (end - middle)), of_weights) for end in (low, high))
    return {"percent": percent, "low": max(percent - below, 0), "high": min(percent + above, 100)}
