"""Accuracy, macro-F1 and ARS in percent, and accuracy within the slices of a column."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causalnlp.data.labels import NO_LABELS, LabelSet, label_names, written_label
from causalnlp.evaluation import bootstrap
from causalnlp.evaluation.bootstrap import count_by_row, wilson_interval

Scores = dict[str, Any]
HEADLINE = ("accuracy", "macro_f1", "ars")
TITLES = {
    "accuracy": "accuracy",
    "macro_f1": "macro-F1",
    "micro_f1": "micro-F1",
    "ars": "ARS",
    "worst_slice": "worst slice",
    "gap": "gap",
}
NO_ANSWER = "(no answer)"
"""The prediction of a model that rules out every label. It is wrong, and is no class."""
_VARIANT_ORDER = ("original", "revtgt", "revnon", "adddiff")


@dataclass(frozen=True)
class Outcome:
    """What a model said of one labelled row. With several labels, both sides are a `LabelSet`."""

    id: str
    group: str | None
    variant: str | None
    label: str
    prediction: str
    slices: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Its value in each column by which scores are broken down."""

    def record(self) -> dict[str, Any]:
        """Return its line in a file of predictions."""
        own = {key: value for key, value in vars(self).items() if key != "slices"}
        own |= {"label": written_label(self.label), "prediction": written_label(self.prediction)}
        return own | {column: value for column, value in self.slices.items() if column not in own}


class Tally:
    """Outcomes as arrays, from which each score follows for any weighting of the groups."""

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        sides = [o.label for o in outcomes], [o.prediction for o in outcomes]
        self.multi_label = any(isinstance(label, LabelSet) for label in sides[0][:1])
        self.labels = sorted({name for label in set().union(*sides) for name in label_names(label)})
        self.answers = np.array([label != NO_ANSWER for label in self.labels], bool)
        # Each row's label as an index, or with several labels a yes or no for each.
        if self.multi_label:
            self.gold, self.predicted = (
                np.array([[name in label_names(x) for name in self.labels] for x in side], bool)
                for side in sides
            )
            self.right = (self.gold == self.predicted).all(axis=1)
        else:
            index = {label: i for i, label in enumerate(self.labels)}
            self.gold, self.predicted = (np.array([index[x] for x in side]) for side in sides)
            self.answers[self.gold] = True
            self.right = self.gold == self.predicted
        self.grouped = any(o.group is not None for o in outcomes)
        numbers: dict[str | int, int] = {}  # a row without a group is a group of its own
        keys = (row if o.group is None else o.group for row, o in enumerate(outcomes))
        self.group = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
        self.groups = len(numbers)
        self.group_right = np.bincount(self.group, ~self.right) == 0

    def confusion(self) -> dict[str, dict[str, int]]:
        """Return the number of rows by true label and by prediction.

        With several labels, a row counts once for each pair of a true and a predicted one.
        """
        size, names = len(self.labels), self.labels
        if self.multi_label:
            gold, predicted = (
                np.column_stack([side, ~side.any(axis=1)]).astype(float)
                for side in (self.gold, self.predicted)
            )
            cells, names = gold.T @ predicted, [*names, NO_LABELS]
        else:
            cells = np.bincount(self.gold * size + self.predicted, None, size**2).reshape(size, -1)
        return {
            name: dict(zip(names, map(int, row), strict=True))
            for name, row, is_class in zip(names, cells, [*self.answers, True], strict=False)
            if is_class
        }

    def counts(self, weights: NDArray[Any]) -> list[NDArray[Any]]:
        """Return each label's right answers, true rows and predictions, for weightings of rows."""
        if self.multi_label:
            return [weights @ x for x in (self.gold & self.predicted, self.gold, self.predicted)]
        gold, predicted = (np.broadcast_to(x, weights.shape) for x in (self.gold, self.predicted))
        counted = (gold, weights * self.right), (gold, weights), (predicted, weights)
        return [count_by_row(labels, len(self.labels), own) for labels, own in counted]

    def headline(self, draws: NDArray[Any]) -> NDArray[Any]:
        """Return accuracy, macro-F1 over the labels that occur or are predicted, and ARS.

        Each row of `draws` weights the groups, and gives a row of these three scores.
        """
        weights = draws[:, self.group]
        hits, gold, predicted = self.counts(weights)
        mentions = gold + predicted
        classes = (mentions > 0) & self.answers
        f1 = np.where(classes, 2 * hits / mentions.clip(min=1), 0)
        return np.column_stack(
            [
                100 * (weights @ self.right) / weights.sum(axis=1),
                100 * (f1.sum(axis=1) / classes.sum(axis=1).clip(min=1)),
                100 * draws[:, self.group_right].sum(axis=1) / draws.sum(axis=1),
            ]
        )

    def scores(self) -> list[float]:
        """Return the three headline scores, with each group counted once."""
        return self.headline(np.ones((1, self.groups)))[0].tolist()


def headline_scores(outcomes: Sequence[Outcome]) -> Scores:
    """Return accuracy, macro-F1 and ARS, which is None where the data has no groups."""
    tally = Tally(outcomes)
    return _by_score_name(tally.scores(), tally)


def full_scores(outcomes: Sequence[Outcome]) -> Scores:
    """Return the headline scores, with intervals and the scores of each variant and class."""
    tally = Tally(outcomes)
    counts = np.concatenate(tally.counts(np.ones((1, len(outcomes)))))  # (3, labels)
    pooled = {"micro_f1": _class_scores(*counts.sum(axis=1))["f1"]} if tally.multi_label else {}
    return _by_score_name(tally.scores(), tally) | {
        **pooled,
        "examples": len(outcomes),
        "groups": tally.groups if tally.grouped else None,
        "variants": _variant_scores(outcomes),
        "intervals": _by_score_name(
            bootstrap.intervals(tally.headline, tally.groups, len(outcomes)), tally
        ),
        "classes": {
            tally.labels[i]: _class_scores(*counts[:, i]) for i in np.flatnonzero(tally.answers)
        },
        "confusion": tally.confusion(),
    }


def in_variant_order(variants: Iterable[str | None]) -> list[str]:
    """Return the distinct variants: those of ARTS first, and the others as they come."""
    found = dict.fromkeys(variant for variant in variants if variant is not None)
    return [name for name in dict.fromkeys([*_VARIANT_ORDER, *found]) if name in found]


def _by_score_name(values: Sequence[Any], tally: Tally) -> Scores:
    scores = dict(zip(HEADLINE, values, strict=True))
    return scores if tally.grouped else scores | {"ars": None}


def _variant_scores(outcomes: Sequence[Outcome]) -> Scores:
    right: dict[str, list[bool]] = {v: [] for v in in_variant_order(o.variant for o in outcomes)}
    for outcome in outcomes:
        if outcome.variant is not None:
            right[outcome.variant].append(outcome.prediction == outcome.label)
    return {
        variant: {"accuracy": _percent(sum(rows), len(rows)), "examples": len(rows)}
        for variant, rows in right.items()
    }


def _class_scores(hits: float, gold: float, predicted: float) -> Scores:
    return {
        "precision": _percent(hits, predicted),
        "recall": _percent(hits, gold),
        "f1": _percent(2 * hits, gold + predicted),
        "examples": int(gold),
    }


def _percent(part: float, whole: float) -> float:
    return float(100 * part / whole) if whole else 0.0


def _true_labels(outcomes: Sequence[Outcome]) -> list[str]:
    return sorted({name for label in {o.label for o in outcomes} for name in label_names(label)})


def single_answers(outcomes: Sequence[Outcome], names: Sequence[str] = ()) -> Sequence[Outcome]:
    """Return the outcomes, or where rows have several labels a yes or no for each of `names`.

    The default is every true label. The label of such an outcome is `insult: yes` or `insult: no`,
    and those of one row share a group.
    """
    if not (outcomes and isinstance(outcomes[0].label, LabelSet)):
        return outcomes
    names = names or _true_labels(outcomes)

    def answer(name: str, labels: str) -> str:
        return f"{name}: {'yes' if name in label_names(labels) else 'no'}"

    return [
        replace(
            outcome,
            group=f"row {row}" if outcome.group is None else outcome.group,
            label=answer(name, outcome.label),
            prediction=answer(name, outcome.prediction),
        )
        for row, outcome in enumerate(outcomes)
        for name in names
    ]


def slice_scores(outcomes: Sequence[Outcome]) -> Scores:
    """Return `slices`, `slice_gaps` and `worst_slice`, or nothing if the rows have no slices."""
    rows: dict[str, dict[str, list[Outcome]]] = {}
    for outcome in outcomes:
        for column, value in outcome.slices.items():
            rows.setdefault(column, {}).setdefault(value, []).append(outcome)
    if not rows:
        return {}
    names = _true_labels(outcomes)
    slices = {
        column: {value: _with_labels(values[value], names) for value in sorted(values)}
        for column, values in rows.items()
    }
    pairs = [
        {"column": column, "value": value, "label": label, **scores}
        for column, values in slices.items()
        for value, own in values.items()
        for label, scores in own["labels"].items()
    ]
    if not pairs:  # no row has any label
        return {}
    worst = min(pairs, key=lambda pair: (pair["accuracy"], -pair["examples"]))
    overall = _accuracy(single_answers(outcomes))["accuracy"]
    return {
        "slices": slices,
        "slice_gaps": {column: _gap(values) for column, values in slices.items()},
        "worst_slice": worst | {"gap": overall - worst["accuracy"]},
    }


def _with_labels(rows: Sequence[Outcome], names: Sequence[str]) -> Scores:
    by_label: dict[str, list[Outcome]] = {}
    for row in single_answers(rows, names):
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
