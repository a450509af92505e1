"""95% intervals. The bootstrap resamples whole groups, since a group's rows are related."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from statistics import NormalDist, variance
from typing import Any

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
_Z = NormalDist().inv_cdf(0.975)
_DRAWS_AT_ONCE = 100_000
_MOST_KEPT = 2000  # groups, whose draws then take 32 MB


def intervals(
    statistics: Callable[[NDArray[Any]], NDArray[Any]], groups: int, rows: int
) -> list[list[float]]:
    """Return the interval of each statistic of so many rows in so many groups.

    `statistics` gets how often each group was drawn, (resamples, groups), and gives (resamples,
    statistics). The draws are fixed, so the same predictions always get the same intervals.
    """
    values = [statistics(counts) for counts in _draws(groups, rows)]
    return np.nanpercentile(np.concatenate(values), [2.5, 97.5], axis=0).T.tolist()


def count_by_row(
    numbers: NDArray[Any], size: int, weights: NDArray[Any] | None = None
) -> NDArray[Any]:
    """Return `np.bincount` of each row of `numbers`, whose values are below `size`."""
    shifted = numbers + size * np.arange(len(numbers))[:, None]
    flat = None if weights is None else weights.ravel()
    return np.bincount(shifted.ravel(), flat, size * len(numbers)).reshape(-1, size)


def mean_interval(by_group: NDArray[Any]) -> list[float]:
    """Return the 95% interval of the mean of per-group values, with the draws of `intervals`."""
    groups = len(by_group)
    draws = [_kept_draws(groups)] if groups <= _MOST_KEPT else _draws(groups, groups)
    means = [counts @ by_group / groups for counts in draws]
    return np.percentile(np.concatenate(means), [2.5, 97.5]).tolist()


def with_seed_noise(mean: float, interval: list[float], *rows: Sequence[float]) -> list[float]:
    """Widen an interval over test groups, so that it covers the noise of training too.

    `mean` is a row's mean score, or a difference of rows' means, and `rows` has each row's score
    for each seed. A few seeds are too few to resample. So the variances of the test set and of the
    rows' means are added, in a t interval with the Welch-Satterthwaite degrees of freedom.
    """
    noise = [(variance(row) / len(row), len(row) - 1) for row in rows if len(row) > 1]
    if not any(part for part, _ in noise):
        return interval
    from scipy.special import stdtrit

    standard_error = (interval[1] - interval[0]) / (2 * _Z)
    total = standard_error**2 + sum(part for part, _ in noise)
    freedom = total**2 / sum(part**2 / degrees for part, degrees in noise)
    half = float(stdtrit(freedom, 0.975)) * math.sqrt(total)
    return [mean - half, mean + half]


@lru_cache(maxsize=2)
def _kept_draws(groups: int) -> NDArray[Any]:
    """Return all draws at once. A report needs them for each pair of its rows."""
    return np.concatenate(list(_draws(groups, groups)), dtype=float)


def _draws(groups: int, rows: int) -> Iterator[NDArray[Any]]:
    """Yield how often each group is drawn, in blocks of shape (resamples, groups)."""
    generator = np.random.RandomState(0)  # NumPy keeps this generator's stream the same forever
    size = max(_DRAWS_AT_ONCE // rows, 1)
    for done in range(0, RESAMPLES, size):
        drawn = generator.randint(groups, size=(min(size, RESAMPLES - done), groups))
        yield count_by_row(drawn, groups)


def wilson_interval(share: float, n: float) -> list[float]:
    """Return Wilson's 95% interval, in percent, for a share from 0 to 1 of n independent rows."""
    middle, scale = share + _Z**2 / (2 * n), 100 / (1 + _Z**2 / n)
    half = _Z * math.sqrt(share * (1 - share) / n + _Z**2 / (4 * n**2))
    return [max(scale * (middle - half), 0.0), min(scale * (middle + half), 100.0)]
