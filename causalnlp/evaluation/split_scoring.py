"""Scoring a model on labelled rows, for runs and loaded models alike. Nothing here needs torch."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from causalnlp.data.example import Example
from causalnlp.data.marks import marked_texts
from causalnlp.evaluation.mention_decoding import Tagger, find_mentions
from causalnlp.evaluation.plugin_metrics import all_scores
from causalnlp.evaluation.predictions import Evaluation
from causalnlp.evaluation.scores import Scores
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
