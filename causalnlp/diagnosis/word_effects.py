"""Explaining a prediction by its words, for any model. Nothing here needs torch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causalnlp.data.example import Example, Span
from causalnlp.data.tasks import Task
from causalnlp.diagnosis import shapley
from causalnlp.diagnosis.removable_words import parts, removable_words, with_space_before, without
from causalnlp.evaluation.predictions import BATCH, Logits, answered, answers

_MOST_VARIANTS = 512  # of a text, for its Shapley values
_WORDS_READ, _FEWEST_PAIRS = 16_000, 3  # bounds on the word orders sampled for a long text
CERTAIN = 50.0  # the log-odds that stand for a probability of exactly 1


@dataclass(frozen=True)
class WordEffects:
    """Asks a model, through its `logits`, about a text without some of its words."""

    logits: Callable[[Sequence[Example]], Logits]
    task: Task
    labels: Sequence[str]
    temperature: float

    def explain(self, example: Example) -> dict[str, Any]:
        """Return the prediction and each word's effect on the likeliest label."""
        logits = self.logits([example])
        words, label = removable_words(example, self.task), int(logits.argmax())
        return {
            **example.fields,
            "span": example.span and example.span._asdict(),
            **self.said(logits),
            "branches": {},
            "effects": {},
            "interventions": [],
            "words": self.occlusion(example, words, label),
            "branch_inputs": {},
            "shapley": self.shapley(example, words, label),
        }

    def said(self, logits: Logits) -> dict[str, Any]:
        """Return the prediction and the probabilities in one example's logits."""
        (answer,) = answers(
            logits, self.labels, self.temperature, multi_label=self.task.multi_label
        )
        return answer._asdict()

    def occlusion(
        self, example: Example, words: Sequence[Span], label: int
    ) -> list[dict[str, Any]]:
        """Return how far a label's log-odds fall when each word is left out."""
        variants = chain([example], (without(example, [word]) for word in words))
        whole, *others = self._log_odds(variants, label)
        return [
            _described(example, word)
            | {"effect": float(whole - rest), "probability": float(_sigmoid(rest))}
            for word, rest in zip(words, others, strict=True)
        ]

    def shapley(self, example: Example, words: Sequence[Span], label: int) -> dict[str, Any]:
        """Return each word's share of a label's probability.

        Leaving out one word hides a cue that the text repeats. A Shapley value is the word's mean
        gain over all the orders in which the text could be built up, so it credits each such cue.
        """
        players = parts(words, example.span)
        cuts = [with_space_before(example, part) for part in players]

        def probabilities(coalitions: Sequence[shapley.Coalition]) -> list[float]:
            variants = (
                without(example, (cut for number, cut in enumerate(cuts) if number not in kept))
                for kept in coalitions
            )
            return _sigmoid(self._log_odds(variants, label)).tolist()

        is_exact = 2 ** len(players) <= _MOST_VARIANTS
        if is_exact:
            shares = shapley.exact(len(players), probabilities)
        else:
            # A pair of orders makes two variants for each player, with half the words on average.
            pairs = min(_MOST_VARIANTS // 2, _WORDS_READ // len(words)) // len(players)
            shares = shapley.sampled(
                len(players), probabilities, max(pairs, _FEWEST_PAIRS), Random(0)
            )
        return {
            "exact": is_exact,
            "baseline": shares.baseline,
            "parts": [
                _described(example, part) | {"value": value, "error": error}
                for part, value, error in zip(players, shares.values, shares.errors, strict=True)
            ],
        }

    def _log_odds(self, examples: Iterator[Example], label: int) -> NDArray[np.float64]:
        batches = iter(lambda: list(islice(examples, BATCH)), [])
        logits = np.concatenate([self.logits(batch) for batch in batches]).astype(np.float64)
        if self.task.multi_label:
            return logits[:, label] / self.temperature
        scores = np.where(answered(logits)[:, None], logits, 0) / self.temperature
        odds = scores[:, label] - np.logaddexp.reduce(np.delete(scores, label, axis=1), axis=1)
        return np.nan_to_num(odds, posinf=CERTAIN, neginf=-CERTAIN)


def _sigmoid(odds: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.exp(-np.logaddexp(0, -odds))


def _described(example: Example, part: Span) -> dict[str, Any]:
    return part._asdict() | {"word": example.fields[part.field][part.start : part.end]}
