"""Accuracy within each value of a column, and within each pair of a value and a label."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from causalnlp.evaluation.bootstrap import wilson_interval
from causalnlp.evaluation.scores import Outcome, Scores


def slice_scores(outcomes: Sequence[Outcome]) -> Scores:
    """Return `slices`, `slice_gaps` and `worst_slice`, or nothing if the rows have no slices."""
    rows: dict[str, dict[str, list[Outcome]]] = {}
    for outcome in outcomes:
        for column, value in outcome.slices.items():
            rows.setdefault(column, {}).setdefault(value, []).append(outcome)
    if not rows:
        return {}
    slices = {
        column: {value: _with_labels(values[value]) for value in sorted(values)}
        for column, values in rows.items()
    }
    pairs = [
        {"column": column, "value": value, "label": label, **scores}
        for column, values in slices.items()
        for value, own in values.items()
        for label, scores in own["labels"].items()
    ]
    worst = min(pairs, key=lambda pair: (pair["accuracy"], -pair["examples"]))
    return {
        "slices": slices,
        "slice_gaps": {column: _gap(values) for column, values in slices.items()},
        "worst_slice": worst | {"gap": _accuracy(outcomes)["accuracy"] - worst["accuracy"]},
    }


def _with_labels(rows: Sequence[Outcome]) -> Scores:
    by_label: dict[str, list[Outcome]] = {}
    for row in rows:
        by_label.setdefault(row.label, []).append(row)
    return _accuracy(rows) | {"labels": {k: _accuracy(by_label[k]) for k in sorted(by_label)}}


def _gap(values: dict[str, Scores]) -> dict[str, Any]:
    """Return a column's worst and best value, and the points of accuracy between them."""
    worst, best = (pick(values, key=lambda v: values[v]["accuracy"]) for pick in (min, max))
    gap = values[best]["accuracy"] - values[worst]["accuracy"]
    return {"worst": worst, "best": best, "gap": gap}


def _accuracy(rows: Sequence[Outcome]) -> Scores:
    """Return the accuracy with Wilson's interval, which stays wide where a few rows all agree.

    Rows of one group count for fewer: n is p(1 - p) over the variance of p between groups.
    """
    groups = [number if row.group is None else row.group for number, row in enumerate(rows)]
    sizes = Counter(groups)
    hits = Counter(g for g, row in zip(groups, rows, strict=True) if row.label == row.prediction)
    p = hits.total() / len(rows)
    variance = sum((hits[g] - p * size) ** 2 for g, size in sizes.items()) / len(rows) ** 2
    n = min(p * (1 - p) / variance, len(rows)) if variance > 1e-18 else len(sizes)
    return {"accuracy": 100 * p, "examples": len(rows), "interval": wilson_interval(p, n)}
