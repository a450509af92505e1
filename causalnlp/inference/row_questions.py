"""Turning rows into questions for a model. Every way of predicting reads its rows here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal, NamedTuple

from causalnlp.data.cell_values import as_list, is_empty, is_scalar
from causalnlp.data.cells import PLACE, without_clashes
from causalnlp.data.example import Example, Span
from causalnlp.data.parser import WITHOUT_ASPECTS, Entry, Parser
from causalnlp.data.readers.reader import Row
from causalnlp.data.reading_notes import BadRow, warn
from causalnlp.data.sources import Source
from causalnlp.data.spans import locate, mentions
from causalnlp.data.tasks import Task
from causalnlp.errors import UserError, did_you_mean
from causalnlp.evaluation.predictions import BATCH
from causalnlp.inference.text_readings import Passage

ASPECT_NOT_IN_TEXT = "aspect_not_in_text"
TEXT_CUT = "text_cut"
OTHER_LANGUAGE = "other_language"

WARNINGS = {
    ASPECT_NOT_IN_TEXT: "An aspect is not in the text, so its prediction may be about another one.",
    TEXT_CUT: "The text is longer than the model's limit, and only a part of it was read.",
    OTHER_LANGUAGE: "The text does not look English, and this model reads English only.",
}
"""The reasons for which a result may be in doubt. Programs may rely on the codes."""


class Question(NamedTuple):
    """One thing that a row asks of a model."""

    kind: Literal["classify", "find", "statements", "error"]
    """To classify the example, to find its text's mentions or statements, or to report an error."""
    number: int
    """The row's number in its source, counted from 1."""
    columns: Mapping[str, Any]
    """The columns that are copied to its results."""
    example: Example | None = None
    error: str | None = None
    warnings: tuple[str, ...] = ()
    """Keys of `WARNINGS`."""
    statement: Mapping[str, Any] | None = None
    """If it is about a statement that was found: its text, its place and its flags."""

    @property
    def input_hash(self) -> int:
        """The hash by which a backbone records that it has truncated the example."""
        return hash(self.example and tuple(self.example.fields.values()))

    def warned(self, code: str) -> "Question":
        return self._replace(warnings=(*self.warnings, code))

    def about_mention(self, task: Task, start: int | None, end: int | None) -> "Question":
        """Return the question about a mention found in this text. An unnamed one has no place."""
        assert task.mention and self.example
        inner, outer = task.mention
        span = None if start is None or end is None else Span(outer, start, end)
        term = self.example.fields[outer][start:end] if span else None
        own = {"row": self.number, inner: term, "start": start, "end": end}
        example = Example(fields={**self.example.fields, inner: term or ""}, span=span)
        columns = without_clashes(own, self.columns) | own
        return self._replace(kind="classify", columns=columns, example=example)

    def about_statement(self, task: Task, found: Passage, flags: Sequence[str]) -> "Question":
        """Return the question about a statement found in this text, by a model with those flags."""
        assert self.example
        said = self.example.fields[task.document][found.start : found.end]
        statement = {"statement": said, "start": found.start, "end": found.end}
        statement |= {flag: flag in found.flags for flag in flags}
        own = {"row": self.number, **statement}
        return self._replace(columns=without_clashes(own, self.columns) | own, statement=statement)

    def mention(self, task: Task) -> dict[str, Any]:
        """Return the statement, or else the aspect with its `start` and `end`, or None for each."""
        if self.statement:
            return dict(self.statement)
        if not (task.mention and self.example):
            return {}
        inner = task.mention[0]
        _, start, end = self.example.span or (None, None, None)
        return {inner: self.example.fields[inner] or None, "start": start, "end": end}


@dataclass
class RowQuestions:
    """The questions that a source's rows ask. Iterating reads the source, once.

    Attributes:
        parser: Reads the source.
        finds: Whether the model finds the aspects of a row that names none.
        categories: The fixed aspects that the model answers for such a row.
        wanted: Terms to look for in each text, in place of the row's own aspects. A term that is
            one of the `categories` is asked of every row, mentioned or not.
        keep_going: Whether a bad row gives a question of the kind `error`, and does not raise.
        all_may_be_bad: Whether that also holds for a source in which every row is bad.
        statements: Whether each row asks for the statements of its text, whatever else it has.
    """

    parser: Parser
    finds: bool
    categories: Sequence[str] = ()
    wanted: Sequence[str] = ()
    keep_going: bool = False
    all_may_be_bad: bool = False
    statements: bool = False

    def __post_init__(self) -> None:
        self._aspect, self._text = self.parser.task.mention or ("", "")
        spelling = {category.casefold(): category for category in self.categories}
        keys = dict.fromkeys(map(str.casefold, self.wanted))
        self._wanted_categories = [spelling[key] for key in keys if key in spelling]
        self._wanted_terms = [term for term in self.wanted if term.casefold() not in spelling]

    def __iter__(self) -> Iterator[Question]:
        parser, number, bad, first = self.parser, 0, 0, None
        for number, row in enumerate(parser.rows(find_text=True), 1):
            try:
                yield from self.of_row(row, number)
            except BadRow as error:
                if not self.keep_going:
                    advice = " To give bad rows an error entry, use --keep-going."
                    raise UserError(f"{error}{advice if number > 1 else ''}") from None
                bad, first = bad + 1, first or error
                yield Question("error", number, row.values, error=f"{error.where}: {error.problem}")
        if first and bad == number and not self.all_may_be_bad:
            raise UserError(f"{first} No row could be read.")
        if not number and parser.notes.format:
            raise UserError(f"{parser.name}: there are no rows.")
        if first:
            warn("bad rows, which have an error entry", f"{bad}. The first is {first}".rstrip("."))
        if count := parser.notes.count(WITHOUT_ASPECTS):
            warn(parser.name, f"texts without aspects, which get no result: {count}")
        parser.notes.warn(parser.name)

    def of_row(self, row: Row, number: int) -> list[Question]:
        """Return one row's questions, or raise `BadRow`."""
        if self.statements:
            text = self.parser.columns.of(row).required(self._text)
            example = Example(fields={self._text: text, self._aspect: ""})
            return [Question("statements", number, row.values, example)]
        if not self.wanted and (
            not (self.finds or self.categories) or self.parser.names_aspects(row)
        ):
            return [self._about_entry(entry, number) for entry in self.parser.entries(row, number)]
        cells, names = self.parser.columns.of(row), self.parser.task.fields
        fields = {name: cells.required(name) for name in names if name != self._aspect}
        if not (self.wanted or self.categories):
            example = Example(fields=fields | {self._aspect: ""})
            return [Question("find", number, row.values, example)]
        asked = []
        for own, place in self._aspects_in(fields[self._text], number):
            span = Span(self._text, *place) if place else None
            example = Example(fields=fields | {self._aspect: own[self._aspect]}, span=span)
            columns = without_clashes(own, row.values) | own
            asked.append(Question("classify", number, columns, example))
        if not asked:
            problem = f"no {self._aspect} of the list is mentioned"
            self.parser.notes.add("skipped", problem, row.where, "no result")
        return asked

    def _about_entry(self, entry: Entry, number: int) -> Question:
        """Return the question about an aspect that a row names."""
        question = Question("classify", number, entry.cells.row.values, entry.example)
        if self._aspect and not entry.example.span and entry.kind == "term":
            aspect = entry.example.fields[self._aspect]
            if aspect.casefold() not in map(str.casefold, self.categories):
                return question.warned(ASPECT_NOT_IN_TEXT)
        return question

    def _aspects_in(
        self, text: str, number: int
    ) -> Iterator[tuple[dict[str, Any], tuple[int, int] | None]]:
        """Yield the new columns and the place of each category, then of each wanted mention."""
        for category in self._wanted_categories if self.wanted else self.categories:
            place, _ = locate(text, category, None, None, None)  # as in training
            yield {"row": number, self._aspect: category}, place
        terms = reversed(self._wanted_terms)
        places = {place: term for term in terms for place in mentions(text, term)}
        for (start, end), term in sorted(places.items()):
            yield {self._aspect: term, "start": start, "end": end}, (start, end)


def rows_and_terms(
    source: Source | None, fields: Mapping[str, Any], task: Task, required: Sequence[str]
) -> tuple[Source, list[str]]:
    """Interpret the arguments of `predict`: return the rows, and any terms to look for in them."""
    if unknown := [name for name in fields if name not in (*task.fields, *PLACE)]:
        raise UserError(f"unknown field '{unknown[0]}'. {did_you_mean(unknown[0], task.fields)}")
    lists = [[given] if (own := as_list(given)) is None else own for given in fields.values()]
    if source is None and fields.keys() >= set(required):
        return [dict(zip(fields, values, strict=True)) for values in product(*lists)], []
    if source is not None and not fields:
        return source, []
    if source is None or not task.mention or list(fields) != [task.mention[0]]:
        raise UserError(f"give either rows or the fields {' and '.join(task.fields)}.")
    if strange := [x for x in lists[0] if not (is_scalar(x) or is_empty(x))]:
        raise UserError(f"'{task.mention[0]}' must be text, not a {type(strange[0]).__name__}.")
    wanted = ["" if is_empty(x) else str(x).strip() for x in lists[0]]
    if not (wanted and all(wanted)):
        raise UserError(f"the {task.mention[0]} to look for is empty.")
    return source, wanted


def batches(asked: Iterable[Question]) -> Iterator[list[Question]]:
    """Yield the questions in batches. Those before a bad row are yielded before its error."""
    batch = []
    try:
        for question in asked:
            batch.append(question)
            if len(batch) == BATCH:
                yield batch
                batch = []
    except UserError:
        yield batch
        raise
    yield batch
