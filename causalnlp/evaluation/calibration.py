"""Temperature scaling (Guo et al. 2017). It changes probabilities, and never a prediction."""

import numpy as np
from numpy.typing import NDArray

from causalnlp.evaluation.predictions import Evaluation, Logits, answered, single_choices, softmax

_BINS = 15
_LOWEST, _HIGHEST = 0.01, 100.0


def fit_temperature(logits: Logits, gold: NDArray[np.int64]) -> float:
    """Return the temperature that minimises the cross-entropy, given each row's true column.

    As in Platt scaling, a true label's target is (n + 1) / (n + labels) and not 1. Otherwise a few
    rows that are all right would make the model certain of everything.
    """
    logits, gold = single_choices(logits, gold)
    if not (has_answer := answered(logits)).any():
        return 1.0
    logits = logits[has_answer].astype(np.float64)
    rows, labels = logits.shape
    targets = np.full((rows, labels), 1 / (rows + labels))
    targets[np.arange(rows), gold[has_answer]] += rows / (rows + labels)
    logits = np.maximum(logits - logits.max(axis=1, keepdims=True), -1e4)  # a head may give -inf
    low, high = _LOWEST, _HIGHEST
    for _ in range(50):  # the loss is convex in 1 / T, and this is its slope
        middle = (low * high) ** 0.5
        overconfident = ((softmax(logits, middle) - targets) * logits).sum() > 0
        low, high = (middle, high) if overconfident else (low, middle)
    return float(f"{high:.5g}")


def calibration_error(evaluation: Evaluation, temperature: float) -> float:
    """Return the expected calibration error in percent: |confidence - accuracy| over bins."""
    logits, gold = single_choices(evaluation.logits, evaluation.gold)
    confidence = softmax(logits, temperature).max(axis=1)
    right = (logits.argmax(axis=1) == gold) & answered(logits)
    bins = np.ceil(confidence * _BINS).astype(int)
    return float(100 * np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def calibration_errors(evaluation: Evaluation, temperature: float) -> dict[str, float]:
    """Return the expected calibration error before and after temperature scaling."""
    return {
        "before": calibration_error(evaluation, 1.0),
        "after": calibration_error(evaluation, temperature),
    }
