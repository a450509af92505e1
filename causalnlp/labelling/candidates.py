"""Choosing predictions to label: those that are unsure and not yet labelled."""

import heapq
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

from causalnlp.data.example import Example
from causalnlp.data.holding_out import plain
from causalnlp.data.parser import Parser
from causalnlp.data.sources import Source
from causalnlp.data.tasks import Task
from causalnlp.errors import UserError
from causalnlp.inference.result_rows import Result
from causalnlp.inference.row_questions import RowQuestions
from causalnlp.registration.registry import Registry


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


def choose(candidates: Iterable[Candidate], count: int, seed: int) -> list[Candidate]:
    """Return the `count` most doubtful candidates, in that order. The seed settles ties."""
    random = Random(seed)
    return heapq.nlargest(count, candidates, key=lambda each: (each.doubt, random.random()))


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
