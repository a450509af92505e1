"""Scoring each epoch on the dev set, and choosing the best."""

from collections.abc import Mapping, Sequence
from typing import Any

from causalnlp.data.example import Example
from causalnlp.devices.hardware import Hardware
from causalnlp.errors import UserError
from causalnlp.evaluation.evaluator import evaluate, evaluate_split
from causalnlp.evaluation.scores import HEADLINE, Scores, full_scores, headline_scores, slice_scores
from causalnlp.evaluation.split_scoring import as_predictions
from causalnlp.model.network import Model
from causalnlp.output.progress import Progress
from causalnlp.recipes.schema import SELECTIONS
from causalnlp.registration.registry import Registry


def dev_scores(
    model: Model, dev: Sequence[Example], select: str, hardware: Hardware, registry: Registry
) -> Scores | None:
    """Return the headline scores, the loss, the worst slice's accuracy, and the score `select`."""
    if not (labelled := [example for example in dev if example.label is not None]):
        return None
    if select in SELECTIONS:
        evaluation = evaluate(model, labelled, hardware, Progress(shown=False))
    else:  # a plugin's metric may score the mentions that were found too
        evaluation = evaluate_split(model, dev, hardware, Progress(shown=False))
    outcomes = evaluation.outcomes()
    scores = headline_scores(outcomes) | {"loss": evaluation.cross_entropy()}
    if sliced := slice_scores(outcomes):
        scores["worst_slice"] = sliced["worst_slice"]["accuracy"]
    if select not in SELECTIONS:
        if (value := registry.get("metric", select)(as_predictions(evaluation, 1.0))) is None:
            raise UserError(f"train.select={select}: that score does not apply to this dev set.")
        scores[select] = float(value)
    return scores


def test_scores(model: Model, test: Sequence[Example], hardware: Hardware) -> Scores:
    """Return the headline scores and each variant's, for a record from which nothing is chosen."""
    labelled = [example for example in test if example.label is not None]
    scores = full_scores(evaluate(model, labelled, hardware, Progress(shown=False)).outcomes())
    return {name: scores[name] for name in (*HEADLINE, "variants")}


def best_epoch(history: Sequence[Mapping[str, Any]], select: str) -> int:
    """Return the epoch with the highest dev score, or the lowest if that is `loss`.

    Of epochs that tie, it is the first with the highest dev accuracy.
    """
    sign = -1 if select == "loss" else 1
    best = max(history, key=lambda entry: (sign * entry["dev"][select], entry["dev"]["accuracy"]))
    return int(best["epoch"])
