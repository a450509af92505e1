"""Scoring rows with models that never saw them: folds of the training set, and of the dev set."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from torch import Tensor

from causalnlp.data.example import Example
from causalnlp.data.holding_out import dev_folds
from causalnlp.devices.hardware import Hardware
from causalnlp.evaluation.evaluator import evaluate_split
from causalnlp.evaluation.predictions import Evaluation
from causalnlp.model.intervention import Intervention
from causalnlp.model.network import Model
from causalnlp.model.storage import load_model
from causalnlp.model.tensors import weights
from causalnlp.output.progress import Progress, without_warnings
from causalnlp.registration.registry import Registry
from causalnlp.runs.plan import Plan
from causalnlp.training.preparer import Preparer


def out_of_fold(
    plan: Plan, models: Sequence[Path], registry: Registry, hardware: Hardware
) -> Evaluation:
    """Return the logits of the labelled training rows, in their order, from the folds' models."""
    train, parts = plan.splits.train, []
    for (_, left_out), folder in zip(plan.folds, models, strict=True):
        rows = [train[row] for row in left_out]
        if any(example.label is not None for example in rows):
            model = load_model(folder, registry, hardware.device)
            parts.append((left_out, evaluate_split(model, rows, hardware, Progress(shown=False))))
    return joined(train, parts)


def joined(
    examples: Sequence[Example], parts: Sequence[tuple[list[int], Evaluation]]
) -> Evaluation:
    """Put evaluations together in the order of `examples`. Each comes with its rows' positions."""
    places = [row for rows, _ in parts for row in rows if examples[row].label is not None]
    logits = np.concatenate([part.logits for _, part in parts])[np.argsort(places)]
    texts = [text for _, part in parts for text in part.texts]
    labelled = [examples[row] for row in sorted(places)]
    return Evaluation(labelled, parts[0][1].labels, logits, texts=texts)


def finish_and_score_dev(model: Model, preparer: Preparer) -> Evaluation | None:
    """Call each intervention's `finish`, and return what the model then says of the dev rows.

    A model that was fitted on the dev rows would be flattered by them, in its ranking and in its
    calibration. So if a `finish` reads them, it is repeated without each fold of them, from the
    same weights, and that fold is scored. The model that is kept is the one fitted on all of them.
    """
    dev, hardware, progress = preparer.splits.dev, preparer.hardware, preparer.progress
    finishing = [
        number
        for number, each in enumerate(model.get_interventions())
        if type(each).finish is not Intervention.finish
    ]
    repeated: list[int] = []
    before: dict[str, Tensor] = {}
    for number in finishing:
        if dev and not repeated:
            before = _copy_of(model)
        if preparer.call_hook("finish", model, number, dev) or repeated:
            repeated.append(number)
    if not (dev and repeated):
        return evaluate_split(model, dev, hardware, progress) if dev else None
    kept, parts = _copy_of(model), []
    for fitted_on, left_out in dev_folds(dev, model.graph.task.document):
        _restore(model, before)
        with without_warnings():
            for number in repeated:
                preparer.call_hook("finish", model, number, fitted_on)
        rows = [dev[row] for row in left_out]
        if any(example.label is not None for example in rows):
            parts.append((left_out, evaluate_split(model, rows, hardware, progress)))
    _restore(model, kept)
    return joined(dev, parts)


def _copy_of(model: Model) -> dict[str, Tensor]:
    return {name: tensor.detach().clone() for name, tensor in weights(model).items()}


def _restore(model: Model, saved: Mapping[str, Tensor]) -> None:
    for name, tensor in weights(model).items():
        tensor.data = saved[name].clone()  # `finish` may have changed its size
