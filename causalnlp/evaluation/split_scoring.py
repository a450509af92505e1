"""Scoring a model on labelled rows, for runs and loaded models alike. Nothing here needs torch."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

from causalnlp.data.example import Example, Marks, Mention
from causalnlp.data.marks import marked_texts
from causalnlp.errors import UserError
from causalnlp.evaluation.mention_decoding import Tagger, find_mentions
from causalnlp.evaluation.predictions import Evaluation, Found, probabilities
from causalnlp.evaluation.scores import Scores, full_scores, slice_scores
from causalnlp.registration.registry import Registry

log = logging.getLogger(__name__)

MADE_BY = "perturbed_by"
"""The column that marks a row whose label comes from a rule."""


def predict_split(
    examples: Sequence[Example],
    document: str,
    classify: Callable[[Sequence[Example]], Evaluation],
    tag: Tagger | None,
) -> Evaluation:
    """Classify the labelled examples and, given `tag`, find the mentions in all the texts."""
    evaluation = classify([example for example in examples if example.label is not None])
    if tag is None:
        return evaluation
    marks = marked_texts(examples, document)
    found = find_mentions(list(marks), tag)
    return replace(evaluation, texts=list(zip(marks.values(), found, strict=True)))


def score_test_set(
    evaluation: Evaluation, temperature: float, imitated: Collection[str], registry: Registry
) -> Scores:
    """Return all scores, with a warning if the labels come from perturbation rules.

    `imitated` names the rules that the model was also trained on, which make its scores optimistic.
    """
    rules = {str(rule) for e in evaluation.examples if (rule := e.columns.get(MADE_BY))}
    if shared := sorted(rules.intersection(imitated)):
        log.warning(
            "these scores flatter the model: it was trained on the same rules that made the rows "
            "and their labels (%s).",
            ", ".join(shared),
        )
    elif rules:
        log.warning("the perturbed rows' labels come from rules, and some will be wrong.")
    return all_scores(evaluation, temperature, registry)


@dataclass(frozen=True, kw_only=True)
class Predictions:
    """What a model said of a labelled set, for a registered metric to score."""

    examples: Sequence[Example]
    """The labelled examples."""
    labels: Sequence[str]
    """The label names, in the order of the probabilities."""
    predicted: Sequence[str]
    """Each example's predicted label."""
    probabilities: NDArray[Any]
    """(examples, labels), calibrated."""
    texts: Sequence[tuple[Marks, Marks]]
    """For a model that finds mentions, each text's true marks and those that it found."""


def all_scores(evaluation: Evaluation, temperature: float, registry: Registry) -> Scores:
    """Return the built-in scores, and those of the registered metrics that apply."""
    outcomes, predictions = evaluation.outcomes(), as_predictions(evaluation, temperature)
    scores = full_scores(outcomes) | slice_scores(outcomes)
    for name in dict.fromkeys(registry.names("metric")):
        if name in scores:
            raise UserError(f"a plugin's metric is called '{name}', as a built-in score is.")
        if (value := registry.get("metric", name)(predictions)) is not None:
            scores[name] = float(value)
    return scores


def as_predictions(evaluation: Evaluation, temperature: float) -> Predictions:
    """Return an evaluation in the form that metrics take."""
    return Predictions(
        examples=evaluation.examples,
        labels=evaluation.labels,
        predicted=[outcome.prediction for outcome in evaluation.outcomes()],
        probabilities=probabilities(
            evaluation.logits, temperature, multi_label=evaluation.multi_label
        ),
        texts=[(true, _as_marks(found, evaluation.labels)) for true, found in evaluation.texts],
    )


def _as_marks(found: Sequence[Found], labels: Sequence[str]) -> Marks:
    mentions, unnamed = [], []
    for start, end, logits in found:
        if start is None or end is None:
            unnamed.append(labels[int(logits.argmax())])
        else:
            mentions.append(Mention(start, end, labels[int(logits.argmax())]))
    return Marks(tuple(mentions), tuple(unnamed))
