"""Paired differences between two rows, with intervals over test groups and seeds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causalnlp.evaluation import bootstrap
from causalnlp.evaluation.bootstrap import count_by_row
from causalnlp.evaluation.scores import Outcome, Tally


def worst_slice_difference(
    row: Sequence[Sequence[Outcome]], reference: Sequence[Sequence[Outcome]]
) -> dict[str, Any]:
    """Return the difference in the worst slice's accuracy. Each resample has its own worst."""
    tally, numbers = Tally(row[0]), dict[tuple[str, str, str], int]()
    pairs = np.array(
        [
            [numbers.setdefault((*s, o.label), len(numbers)) for s in o.slices.items()]
            for o in row[0]
        ]
    )  # (rows, columns)
    rights = [Tally(seed).right.repeat(pairs.shape[1]) for seed in (*row, *reference)]

    def worst(draws: NDArray[Any]) -> NDArray[Any]:
        """Return each seed's lowest accuracy in each resample, (seeds, resamples)."""
        weights = draws[:, tally.group].repeat(pairs.shape[1], axis=1)
        places = np.broadcast_to(pairs.ravel(), weights.shape)
        sizes = count_by_row(places, len(numbers), weights)
        hits = np.array([count_by_row(places, len(numbers), weights * each) for each in rights])
        return np.where(sizes > 0, 100 * hits / sizes.clip(min=1), np.inf).min(axis=-1)

    def difference(draws: NDArray[Any]) -> NDArray[Any]:
        ours, theirs = np.split(worst(draws), [len(row)])
        return (ours.mean(axis=0) - theirs.mean(axis=0))[:, None]

    once = np.ones((1, tally.groups))
    mean, seeds = difference(once).item(), worst(once)[:, 0].tolist()
    (interval,) = bootstrap.intervals(difference, tally.groups, pairs.size)
    return {
        "mean": mean,
        "interval": bootstrap.with_seed_noise(mean, interval, seeds[: len(row)], seeds[len(row) :]),
        "covers_seeds": min(len(row), len(reference)) > 1,
    }


def paired_difference(
    row: Sequence[Sequence[Outcome]], reference: Sequence[Sequence[Outcome]]
) -> dict[str, Any]:
    """Return the difference in ARS, or without groups in accuracy, and its 95% interval.

    Each argument has the outcomes of each seed. `covers_seeds` is false if either has only one.
    """
    ours, theirs = group_scores(row), group_scores(reference)
    by_group = ours.mean(axis=0) - theirs.mean(axis=0)
    return {
        "score": "ars" if any(outcome.group is not None for outcome in row[0]) else "accuracy",
        **with_interval(by_group, ours, theirs),
        "covers_seeds": min(len(row), len(reference)) > 1,
    }


def group_scores(seeds: Sequence[Sequence[Outcome]]) -> NDArray[Any]:
    """Return an array (seeds, groups) that is 100 where the whole group is right, and else 0."""
    return 100.0 * np.array([Tally(outcomes).group_right for outcomes in seeds])


def with_interval(by_group: NDArray[Any], *rows: NDArray[Any]) -> dict[str, Any]:
    """Return the mean of `by_group` and its 95% interval over test groups and seeds.

    `rows` are the `group_scores` from which `by_group` was computed.
    """
    mean, seeds = float(by_group.mean()), [scores.mean(axis=1).tolist() for scores in rows]
    interval = bootstrap.with_seed_noise(mean, bootstrap.mean_interval(by_group), *seeds)
    return {"mean": mean, "interval": interval}
