"""The numbers that `debias` reports: each model's dev scores, and those before and after."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from causalnlp.comparison.comparison_table import Comparison
from causalnlp.comparison.paired_differences import (
    accuracy_difference,
    mean_slice_difference,
    worst_slice_difference,
)
from causalnlp.debiasing.choice import dev_score, pairs
from causalnlp.evaluation.bootstrap import with_seed_noise
from causalnlp.evaluation.scores import Scores
from causalnlp.runs.finished_run import Run

Figure = dict[str, Any]
Figures = dict[str, Any]
"""All that `debias` reports, as `debias --json` prints it."""


def dev_figures(runs: Mapping[str, Sequence[Run]]) -> list[Figure]:
    """Describe each model, with the dev scores by which it was chosen or not."""
    return [
        {"name": name, "description": own[0].recipe["description"]}
        | dict(zip(("worst_slice", "accuracy"), dev_score(own), strict=True))
        | {"runs": [str(run.folder) for run in own]}
        for name, own in runs.items()
    ]


def model_warnings(table: Comparison, name: str) -> list[str]:
    """Return each sign that a model is of no use, or that its scores are too high."""
    (row,) = (row for row in table.rows if row["name"] == name)
    return row["warnings"] + [
        f"{split} rows whose text is in the training rows too: {count}."
        for split, count in table.runs[name][0].metrics["overlap"].items()
        if count
    ]


def before_and_after(plain: Sequence[Run], chosen: Sequence[Run]) -> dict[str, Any]:
    """Return the `scores` and `slices` of both models on the test rows, with 95% intervals."""
    tests = {
        "before": [r.metrics["test"] for r in plain],
        "after": [r.metrics["test"] for r in chosen],
    }
    outcomes = [[run.outcomes for run in runs] for runs in (chosen, plain)]

    def both(pick: Callable[[Scores], Scores]) -> Figure:
        return {when: _over_seeds(list(map(pick, seeds))) for when, seeds in tests.items()}

    scores = {
        "worst_slice": both(lambda test: test["worst_slice"])
        | {"change": worst_slice_difference(*outcomes)},
        "mean_slice": both(_mean_slice) | {"change": mean_slice_difference(*outcomes)},
        "accuracy": both(lambda test: test | {"interval": test["intervals"]["accuracy"]})
        | {"change": accuracy_difference(*outcomes)},
    }
    slices = [
        dict(zip(("column", "value", "label"), key, strict=True))
        | {"examples": own["examples"], **both(partial(_one_slice, key))}
        for key, own in pairs(tests["before"][0]).items()
    ]
    return {"scores": scores, "slices": slices}


def _one_slice(key: tuple[str, str, str], test: Scores) -> Scores:
    return pairs(test)[key]


def _mean_slice(test: Scores) -> Scores:
    """Return the slices' mean accuracy. Its interval adds theirs as independent errors."""
    parts = pairs(test).values()
    mean = fmean(part["accuracy"] for part in parts)
    below, above = (
        math.hypot(*(part["interval"][end] - part["accuracy"] for part in parts)) / len(parts)
        for end in (0, 1)
    )
    return {"accuracy": mean, "interval": [mean - below, mean + above]}


def _over_seeds(seeds: Sequence[Scores]) -> Figure:
    values = [seed["accuracy"] for seed in seeds]
    interval = [fmean(seed["interval"][end] for seed in seeds) for end in (0, 1)]
    low, high = with_seed_noise(fmean(values), interval, values)
    return {"mean": fmean(values), "interval": [max(low, 0.0), min(high, 100.0)]}
