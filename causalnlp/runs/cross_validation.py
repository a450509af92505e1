"""Joining what each fold's model says of the rows that it never saw."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from causalnlp.data.example import Example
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
