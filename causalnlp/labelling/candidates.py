"""Choosing, among a model's predictions, some that are unsure and unlike each other."""

import heapq
import re
from collections.abc import Iterable
from random import Random
from typing import NamedTuple

import numpy as np

from causalnlp.data.example import Example
from causalnlp.data.tasks import Task
from causalnlp.inference.result_rows import Result

# Scripts without spaces are read a character at a time.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u9fff]+")
_WORDS_EACH_SIDE, _CHARACTERS_EACH_SIDE = 8, 400
_ASPECT_WEIGHT = 3
_SHORTLIST_PER_ROW, _LEAST_SHORTLIST = 10, 5000
_LEAST_DISTANCE = 1e-6  # so that doubt decides among rows with the same words


class Candidate(NamedTuple):
    """One row to label."""

    example: Example
    result: Result
    """What `Classifier.predict` gives for it."""

    @property
    def doubt(self) -> float:
        """1 if the two likeliest labels are equally likely, and 0 if one is certain."""
        first, second = heapq.nlargest(2, [*self.result["probabilities"].values(), 0.0])
        return float(1 - (first - second))


def choose(candidates: Iterable[Candidate], task: Task, count: int, seed: int) -> list[Candidate]:
    """Return up to `count` candidates, the most useful first.

    Each has the largest doubt * distance², where the distance is the cosine distance of its words'
    TF-IDF to the nearest candidate chosen before it. Only a shortlist of the most doubtful is kept
    in memory and compared. The seed settles ties.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer

    random, size = Random(seed), max(_SHORTLIST_PER_ROW * count, _LEAST_SHORTLIST)
    shortlist = heapq.nlargest(size, candidates, key=lambda each: (each.doubt, random.random()))
    if not shortlist:
        return []
    vectors = TfidfVectorizer(analyzer=lambda each: _words(each, task)).fit_transform(shortlist)
    by_word = vectors.T.tocsr()
    doubts, distances = np.array([each.doubt for each in shortlist]), np.ones(len(shortlist))
    chosen = []
    for _ in range(min(count, len(shortlist))):
        best = int(np.argmax(doubts * distances**2))
        chosen.append(shortlist[best])
        doubts[best] = -1
        similarities = (vectors[best] @ by_word).toarray()[0]
        distances = np.minimum(distances, np.maximum(1 - similarities, _LEAST_DISTANCE))
    return chosen


def _words(candidate: Candidate, task: Task) -> list[str]:
    """Return what a row is compared by: its aspect and the words near it, or else all its words."""
    span, words = candidate.example.span, []
    for field, text in candidate.example.fields.items():
        if span and span.field == field:
            before = _WORD.findall(text[max(span.start - _CHARACTERS_EACH_SIDE, 0) : span.start])
            after = _WORD.findall(text[span.end : span.end + _CHARACTERS_EACH_SIDE])
            own = before[-_WORDS_EACH_SIDE:] + after[:_WORDS_EACH_SIDE]
        elif task.mention and field == task.mention[0]:
            own = _ASPECT_WEIGHT * _WORD.findall(text)
        else:
            own = _WORD.findall(text)
        words += [f"{field}:{word.casefold()}" for word in own]
    return words or ["no words"]
