"""Turning logits into predictions and probabilities. Nothing here needs torch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from causalnlp.data.example import Example, Marks
from causalnlp.data.labels import LabelSet, label_names, written_label
from causalnlp.errors import UserError
from causalnlp.evaluation.scores import NO_ANSWER, Outcome

BATCH = 256

Logits = NDArray[np.floating[Any]]
"""An array of shape (examples, labels)."""


class Answer(NamedTuple):
    """The predicted label of one example, or a list of them, and the probability of each label."""

    prediction: str | list[str]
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


def as_no_or_yes(logits: Logits) -> Logits:
    """Return a row of two logits, for no and for yes, in place of each single logit."""
    return np.column_stack([np.zeros(logits.size, logits.dtype), logits.ravel()])


def single_choices(logits: Logits, gold: NDArray[np.int64]) -> tuple[Logits, NDArray[np.int64]]:
    """Return logits and true columns with one choice in a row: each yes or no gets its own."""
    return (logits, gold) if gold.ndim == 1 else (as_no_or_yes(logits), gold.ravel())


def probabilities(logits: Logits, temperature: float, *, multi_label: bool) -> NDArray[np.float64]:
    """Return the probabilities. With `multi_label`, each is its own, and they do not sum to 1."""
    if multi_label:
        return softmax(as_no_or_yes(logits), temperature)[:, 1].reshape(logits.shape)
    return softmax(logits, temperature)


def answers(
    logits: Logits, labels: Sequence[str], temperature: float, *, multi_label: bool = False
) -> list[Answer]:
    """Return each row's predicted label, or with `multi_label` its labels, and probabilities."""
    rows = probabilities(logits, temperature, multi_label=multi_label).tolist()
    if multi_label:
        return [
            Answer(list(compress(labels, yes)), dict(zip(labels, row, strict=True)))
            for yes, row in zip(logits > 0, rows, strict=True)
        ]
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
    def multi_label(self) -> bool:
        """Whether each logit is a yes or no of its own."""
        return bool(self.examples) and isinstance(self.examples[0].label, LabelSet)

    @property
    def gold(self) -> NDArray[np.int64]:
        """Each example's true label as an index into `labels`, or its 1 or 0 for each of them."""
        if self.multi_label:
            rows = [[name in label_names(e.label) for name in self.labels] for e in self.examples]
            return np.array(rows, np.int64)
        return np.array([self.labels.index(str(example.label)) for example in self.examples])

    def cross_entropy(self) -> float:
        """Return the mean cross-entropy. A true label of probability 0 counts as very unlikely."""
        logits, gold = single_choices(self.logits, self.gold)
        right = softmax(logits)[np.arange(len(gold)), gold]
        return float(-np.log(right.clip(min=np.finfo(np.float64).tiny)).sum() / len(self.examples))

    def outcomes(self, alternative: str | None = None) -> list[Outcome]:
        """Return each example's label and prediction, by the model or by a named alternative."""
        logits = self.logits if alternative is None else self.alternatives[alternative]
        said = (p for p, _ in answers(logits, self.labels, 1.0, multi_label=self.multi_label))
        predicted = (own if isinstance(own, str) else LabelSet(own) for own in said)
        return [
            Outcome(e.id, e.group, e.variant, e.label or "", prediction, e.slices)
            for e, prediction in zip(self.examples, predicted, strict=True)
        ]

    def records(self, temperature: float) -> Iterator[dict[str, Any]]:
        """Yield the lines of `predictions.jsonl`."""
        predicted = answers(self.logits, self.labels, temperature, multi_label=self.multi_label)
        for outcome, answer in zip(self.outcomes(), predicted, strict=True):
            yield outcome.record() | answer._asdict()

    def alternative_records(self) -> Iterator[dict[str, Any]]:
        """Yield the lines of `alternatives.jsonl`, with a key for each alternative's prediction."""
        others = {name: self.outcomes(name) for name in self.alternatives}
        for row, outcome in enumerate(self.outcomes()):
            said = {name: written_label(other[row].prediction) for name, other in others.items()}
            yield outcome.record() | said
