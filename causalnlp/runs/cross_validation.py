"""Joining what each fold's model says of the rows that it never saw."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from causalnlp.devices.hardware import Hardware
from causalnlp.evaluation.answers import Evaluation
from causalnlp.evaluation.evaluator import evaluate_split
from causalnlp.model.storage import load_model
from causalnlp.output.progress import Progress
from causalnlp.registration.registry import Registry
from causalnlp.runs.plan import Plan


def out_of_fold(
    plan: Plan, models: Sequence[Path], registry: Registry, hardware: Hardware
) -> Evaluation:
    """Return the logits of the labelled training rows, in their order, from the folds' models."""
    train, parts, places = plan.splits.train, [], []
    for (_, left_out), folder in zip(plan.folds, models, strict=True):
        if labelled := [row for row in left_out if train[row].label is not None]:
            model, rows = (
                load_model(folder, registry, hardware.device),
                [train[n] for n in left_out],
            )
            parts.append(evaluate_split(model, rows, hardware, Progress(shown=False)))
            places += labelled
    logits = np.concatenate([part.logits for part in parts])[np.argsort(places)]
    texts = [text for part in parts for text in part.texts]
    return Evaluation([train[row] for row in sorted(places)], parts[0].labels, logits, texts=texts)
