"""Comparing an export with the model that it was made from."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from causalnlp.data.example import Example
from causalnlp.evaluation.mention_decoding import find_mentions
from causalnlp.evaluation.predictions import BATCH, Logits, softmax
from causalnlp.inference.classifier import Classifier
from causalnlp.output.progress import Progress


def compare(
    trained: Classifier, exported: Classifier, examples: Sequence[Example]
) -> dict[str, Any]:
    """Return how far the two agree on some examples, and their speeds."""
    expected, torch_rate = _timed_logits(trained, examples)
    actual, onnx_rate = _timed_logits(exported, examples)
    same = (expected.argmax(axis=1) == actual.argmax(axis=1)) & ~np.isnan(actual).any(axis=1)
    agreement = float(same.mean())
    if trained.finds_mentions:
        texts = list(dict.fromkeys(e.fields[trained.task.document] for e in examples))
        ours, theirs = _mentions(trained, texts), _mentions(exported, texts)
        if ours or theirs:
            agreement = min(agreement, 2 * len(ours & theirs) / (len(ours) + len(theirs)))
    differences = softmax(expected, trained.temperature) - softmax(actual, trained.temperature)
    return {
        "examples": len(examples),
        "agreement": 100 * agreement,
        "largest_difference": float(np.abs(differences).max()),
        "rows_per_second": {"torch": torch_rate, "onnx": onnx_rate},
    }


def _mentions(classifier: Classifier, texts: list[str]) -> set[tuple[int | None, ...]]:
    """Return each mention that a model finds: its text's number, its place and its label."""
    return {
        (number, start, end, int(logits.argmax()))
        for number, found in enumerate(find_mentions(texts, classifier._tag))
        for start, end, logits in found
    }


def _timed_logits(classifier: Classifier, examples: Sequence[Example]) -> tuple[Logits, float]:
    """Return the logits and the rows per second.

    The warm-up runs on copies, so that the timing still includes tokenising the examples.
    """
    quiet = Progress(shown=False)
    classifier.logits([replace(example) for example in examples[: BATCH // 8]], quiet)
    start = time.perf_counter()
    logits = classifier.logits(examples, quiet)
    return logits, len(examples) / (time.perf_counter() - start)
