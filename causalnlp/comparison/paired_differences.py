"""Paired differences between two rows, with intervals over test groups and seeds."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causalnlp.evaluation import bootstrap
from causalnlp.evaluation.scores import Outcome, Tally, single_answers

Seeds = Sequence[Sequence[Outcome]]
"""The outcomes of each seed of a row, on the same examples."""


def worst_slice_difference(row: Seeds, reference: Seeds) -> dict[str, Any]:
    """Return the difference in the worst slice's accuracy. Each resample has its own worst."""
    return _slice_difference(row, reference, np.nanmin)


def mean_slice_difference(row: Seeds, reference: Seeds) -> dict[str, Any]:
    """Return the difference in the mean accuracy of the pairs of a value and a label."""
    return _slice_difference(row, reference, np.nanmean)


def accuracy_difference(row: Seeds, reference: Seeds) -> dict[str, Any]:
    """Return the difference in accuracy. Its interval resamples groups, where there are some."""
    tallies = [Tally(seed) for seed in (*row, *reference)]
    group, rights = tallies[0].group, np.array([tally.right for tally in tallies], dtype=float)

    def accuracy(draws: NDArray[Any]) -> NDArray[Any]:
        return 100 * rights @ draws[:, group].T / draws[:, group].sum(axis=1)

    return _difference(accuracy, len(row), tallies[0].groups, len(group))


def _slice_difference(
    row: Seeds, reference: Seeds, summary: Callable[..., NDArray[Any]]
) -> dict[str, Any]:
    from scipy import sparse

    seeds = [single_answers(seed) for seed in (*row, *reference)]
    tally, numbers = Tally(seeds[0]), dict[tuple[str, str, str], int]()
    pairs = np.array(
        [
            [numbers.setdefault((*s, o.label), len(numbers)) for s in o.slices.items()]
            for o in seeds[0]
        ]
    )  # (rows, columns)
    places, shape = (
        (tally.group.repeat(pairs.shape[1]), pairs.ravel()),
        (tally.groups, len(numbers)),
    )
    counted = [np.ones(len(pairs)), *(Tally(seed).right.astype(float) for seed in seeds)]
    counts = sparse.hstack(
        [sparse.csr_array((each.repeat(pairs.shape[1]), places), shape) for each in counted]
    )  # for each group: its rows in each pair, and then each seed's right ones

    def score(draws: NDArray[Any]) -> NDArray[Any]:
        totals = (draws @ counts).reshape(len(draws), len(counted), -1).swapaxes(0, 1)
        sizes, hits = totals[0], totals[1:]
        return summary(np.where(sizes > 0, 100 * hits / sizes.clip(min=1), np.nan), axis=-1)

    return _difference(score, len(row), tally.groups, pairs.size)


def _difference(
    score: Callable[[NDArray[Any]], NDArray[Any]], ours: int, groups: int, size: int
) -> dict[str, Any]:
    """Return how far the first `ours` seeds score above the others, with a 95% interval.

    `score` gets how often each group was drawn, and gives (seeds, resamples).
    """

    def difference(draws: NDArray[Any]) -> NDArray[Any]:
        row, reference = np.split(score(draws), [ours])
        return (row.mean(axis=0) - reference.mean(axis=0))[:, None]

    once = np.ones((1, groups))
    mean, seeds = difference(once).item(), score(once)[:, 0].tolist()
    (interval,) = bootstrap.intervals(difference, groups, size)
    return {
        "mean": mean,
        "interval": bootstrap.with_seed_noise(mean, interval, seeds[:ours], seeds[ours:]),
        "covers_seeds": min(ours, len(seeds) - ours) > 1,
    }


def paired_difference(row: Seeds, reference: Seeds) -> dict[str, Any]:
    """Return the difference in ARS, or without groups in accuracy, and its 95% interval.

    Each argument has the outcomes of each seed. `covers_seeds` is false if either has only one.
    """
    score = "ars" if any(outcome.group is not None for outcome in row[0]) else "accuracy"
    return {"score": score, **score_difference(group_scores(row), group_scores(reference))}


def score_difference(ours: NDArray[Any], theirs: NDArray[Any]) -> dict[str, Any]:
    """Return the difference between two rows' `group_scores`, with its 95% interval."""
    change = with_interval(ours.mean(axis=0) - theirs.mean(axis=0), ours, theirs)
    return change | {"covers_seeds": min(len(ours), len(theirs)) > 1}


def group_scores(seeds: Seeds) -> NDArray[Any]:
    """Return an array (seeds, groups) that is 100 where the whole group is right, and else 0."""
    return 100.0 * np.array([Tally(outcomes).group_right for outcomes in seeds])


def with_interval(by_group: NDArray[Any], *rows: NDArray[Any]) -> dict[str, Any]:
    """Return the mean of `by_group` and its 95% interval over test groups and seeds.

    `rows` are the `group_scores` from which `by_group` was computed.
    """
    mean, seeds = float(by_group.mean()), [scores.mean(axis=1).tolist() for scores in rows]
    interval = bootstrap.with_seed_noise(mean, bootstrap.mean_interval(by_group), *seeds)
    return {"mean": mean, "interval": interval}
