"""Choosing predictions to label: those that are unsure, unlike each other and not yet labelled."""

import heapq
import re
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from causalnlp.data.example import Example
from causalnlp.data.holding_out import plain
from causalnlp.data.parser import Parser
from causalnlp.data.sources import Source
from causalnlp.data.tasks import Task
from causalnlp.errors import UserError
from causalnlp.inference.result_rows import Result
from causalnlp.inference.row_questions import RowQuestions
from causalnlp.registration.registry import Registry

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


class _Aspect(NamedTuple):
    """A row's aspect, in a form that ignores letter case and spacing."""

    name: str
    """Empty for the text as a whole."""
    characters: range
    """Where it stands, counted without white space. Empty if it is not in the text."""

    def covers(self, other: "_Aspect") -> bool:
        if self.characters and other.characters:
            mine, theirs = self.characters, other.characters
            return mine.start < theirs.stop and theirs.start < mine.stop
        return self.name in ("", other.name)


class Exclusion:
    """The rows not to suggest. An aspect counts as labelled if it overlaps a labelled one."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._labelled: dict[tuple[str, ...], list[_Aspect]] = {}
        self.left_out = 0
        """How many candidates `new` has found to be labelled."""

    def add(self, source: Source, registry: Registry) -> None:
        """Exclude a source's rows. One that gives no aspect excludes its whole text."""
        parser = Parser(source, self._task, registry, labels="unread")
        try:
            for question in RowQuestions(parser, finds=True):
                assert question.example
                text, aspect = self._parts(question.example)
                self._labelled.setdefault(text, []).append(aspect)
        except UserError as error:
            raise UserError(
                f"{error} Note that options and --keep-going do not apply to rows to exclude: "
                "correct the file, or rename its columns."
            ) from None

    def new(self, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        """Yield the candidates that are neither excluded nor a repeat of an earlier one."""
        seen = set()
        for candidate in candidates:
            text, aspect = self._parts(candidate.example)
            if any(known.covers(aspect) for known in self._labelled.get(text, ())):
                self.left_out += 1
            elif (key := hash((text, aspect))) not in seen:
                seen.add(key)
                yield candidate

    def _parts(self, example: Example) -> tuple[tuple[str, ...], _Aspect]:
        inner = self._task.mention and self._task.mention[0]
        text = tuple(plain(example.fields[name]) for name in self._task.fields if name != inner)
        characters = range(0)
        if span := example.span:
            starts = (example.fields[span.field][:place] for place in (span.start, span.end))
            characters = range(*(len("".join(each.split())) for each in starts))
        return text, _Aspect(plain(example.fields[inner]) if inner else "", characters)
