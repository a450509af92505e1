"""Saying whether a run has worked: its scores beside the majority class and its starting model."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from causalnlp.data.example import Example
from causalnlp.data.labels import label_key
from causalnlp.evaluation.bootstrap import wilson_interval
from causalnlp.evaluation.predictions import Evaluation
from causalnlp.evaluation.scores import TITLES, Scores, headline_scores
from causalnlp.runs.dependence import Dependence

_COMPARED = ("accuracy", "macro_f1")
_LEAST_DEPENDENCE = 25  # percent


def baseline_scores(
    own: Evaluation, start: Evaluation | None, training: Sequence[Example]
) -> dict[str, Scores]:
    """Return the scores of always giving the commonest training label, and the starting model's."""
    commonest = Counter(e.label for e in training if e.label is not None).most_common(1)[0][0]
    majority = [replace(outcome, prediction=commonest) for outcome in own.outcomes()]
    scores = {"majority": headline_scores(majority) | {"label": commonest}}
    if start:
        ours = {label_key(label): label for label in own.labels}
        respelt = replace(start, labels=[ours.get(label_key(x), x) for x in start.labels])
        scores["init"] = headline_scores(respelt.outcomes())
    return scores


def doubts(scores: Scores, baselines: Mapping[str, Any], rows: str) -> Iterator[str]:
    """Yield a sentence for each sign that the model is of no use. `rows` names what was scored."""
    majority, accuracy = baselines["majority"], scores["accuracy"]
    if scores["intervals"]["accuracy"][0] <= majority["accuracy"] or len(scores["classes"]) < 2:
        verdict = "no better" if accuracy <= majority["accuracy"] else "not clearly better"
        yield (
            f"on the {scores['examples']} {rows} rows, the model is {verdict} than always saying "
            f"'{majority['label']}': accuracy {accuracy:.1f} against {majority['accuracy']:.1f}."
        )
    if start := baselines.get("init"):
        behind = [
            f"{TITLES[name]} {scores[name]:.1f} against {start[name]:.1f}"
            for name in _COMPARED
            if scores[name] <= start[name]
        ]
        if behind:
            yield (
                f"on the {scores['examples']} {rows} rows, the model is no better than the one "
                f"that it started from: {', and '.join(behind)}."
            )
    yield from never_predicted(scores, rows)


def ignored_fields(dependence: Dependence) -> Iterator[str]:
    """Yield a sentence for each field on which the model's answers clearly depend little."""
    for field, found in dependence.items():
        share, swaps = found["changed"], found["swaps"]
        if wilson_interval(share / 100, swaps)[1] < _LEAST_DEPENDENCE:
            yield (
                f"the model {'hardly uses' if share else 'ignores'} the {field}: taking it from a "
                f"dev row with another answer changed {share:.0f}% of {swaps} answers."
            )


def never_predicted(scores: Scores, rows: str) -> Iterator[str]:
    """Yield a sentence for each true label that the model gives to no row."""
    for label, own in scores["classes"].items():
        if own["examples"] and not any(row[label] for row in scores["confusion"].values()):
            yield (
                f"the model never predicts '{label}', which is the label of {own['examples']} of "
                f"the {scores['examples']} {rows} rows."
            )
