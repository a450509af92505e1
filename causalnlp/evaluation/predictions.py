"""Turning logits into predictions and probabilities. Nothing here needs torch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from causalnlp.data.example import Example, Marks
from causalnlp.errors import UserError
from causalnlp.evaluation.scores import NO_ANSWER, Outcome

BATCH = 256

Logits = NDArray[np.floating[Any]]
"""An array of shape (examples, labels)."""


class Answer(NamedTuple):
    """The predicted label of one example, and the probability of each label."""

    prediction: str
    probabilities: dict[str, float]


class Found(NamedTuple):
    """A mention that a model found. An unnamed one has no characters."""

    start: int | None
    end: int | None
    logits: NDArray[Any]
    """(labels,)"""


def answered(logits: Logits) -> NDArray[np.bool_]:
    """Return which rows have an answer. A row whose logits are all minus infinity has none."""
    return ~np.isneginf(logits.max(axis=1))


def softmax(logits: Logits, temperature: float = 1.0) -> NDArray[np.float64]:
    """Return the probabilities. A row without an answer gets the same one for every label."""
    logits = np.where(answered(logits)[:, None], logits, 0)
    if not np.isfinite(logits.max(axis=1)).all():
        raise UserError("the model's outputs are not finite. Train it with a lower train.lr.")
    scaled = logits.astype(np.float64) / temperature
    powers = np.exp(scaled - scaled.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def answers(logits: Logits, labels: Sequence[str], temperature: float) -> list[Answer]:
    """Return each row's predicted label and probabilities."""
    rows = softmax(logits, temperature).tolist()
    return [
        Answer(labels[best] if valid else NO_ANSWER, dict(zip(labels, row, strict=True)))
        for best, valid, row in zip(logits.argmax(axis=1), answered(logits), rows, strict=True)
    ]


@dataclass(frozen=True)
class Evaluation:
    """A model's logits for labelled examples, before temperature scaling."""

    examples: Sequence[Example]
    labels: Sequence[str]
    logits: Logits
    alternatives: Mapping[str, Logits] = field(default_factory=dict)
    texts: Sequence[tuple[Marks, Sequence[Found]]] = ()
    """For a model that finds mentions, each text's true marks and what it found."""

    @property
    def gold(self) -> NDArray[np.int64]:
        """Each example's true label, as an index into `labels`."""
        return np.array([self.labels.index(str(example.label)) for example in self.examples])

    def cross_entropy(self) -> float:
        """Return the mean cross-entropy. A true label of probability 0 counts as very unlikely."""
        right = softmax(self.logits)[np.arange(len(self.examples)), self.gold]
        return float(-np.log(right.clip(min=np.finfo(np.float64).tiny)).mean())

    def outcomes(self, alternative: str | None = None) -> list[Outcome]:
        """Return each example's label and prediction, by the model or by a named alternative."""
        logits = self.logits if alternative is None else self.alternatives[alternative]
        return [
            Outcome(e.id, e.group, e.variant, str(e.label), answer.prediction, e.slices)
            for e, answer in zip(self.examples, answers(logits, self.labels, 1.0), strict=True)
        ]

    def records(self, temperature: float) -> Iterator[dict[str, Any]]:
        """Yield the lines of `predictions.jsonl`."""
        predicted = answers(self.logits, self.labels, temperature)
        for outcome, answer in zip(self.outcomes(), predicted, strict=True):
            yield outcome.record() | answer._asdict()

    def alternative_records(self) -> Iterator[dict[str, Any]]:
        """Yield the lines of `alternatives.jsonl`, with a key for each alternative's prediction."""
        others = {name: self.outcomes(name) for name in self.alternatives}
        for row, outcome in enumerate(self.outcomes()):
            yield outcome.record() | {name: other[row].prediction for name, other in others.items()}
