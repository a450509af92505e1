"""What the rows of a source ask a model: one question for each result to be given."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from causalnlp.data.bad_rows import BadRow
from causalnlp.data.cells import without_clashes
from causalnlp.data.example import Example, Span
from causalnlp.data.parser import WITHOUT_ASPECTS, Parser
from causalnlp.data.readers.reader import Row
from causalnlp.data.reading_notes import warn
from causalnlp.data.spans import locate, mentions
from causalnlp.data.tasks import Task
from causalnlp.errors import UserError
from causalnlp.evaluation.predictions import BATCH
from causalnlp.inference.warning_codes import ASPECT_NOT_IN_TEXT


class Question(NamedTuple):
    """One result to be given: an example to predict, or the error of a bad row."""

    columns: Mapping[str, Any]
    """What its result carries through."""
    example: Example | None
    error: str | None = None
    """In place of an example, for a bad row."""
    row: int | None = None
    """For a text whose mentions are still to be found, its row's number."""
    number: int = 0
    """Which of the source's rows asks it, counted from 1."""
    warnings: tuple[str, ...] = ()
    """Why its answer is in doubt, as codes from `warning_codes`."""

    def warned(self, code: str) -> "Question":
        return self._replace(warnings=(*self.warnings, code))

    def mention(self, task: Task) -> dict[str, Any]:
        """Return the aspect with its `start` and `end`, each None if it has none."""
        if not (task.mention and self.example):
            return {}
        inner = task.mention[0]
        _, start, end = self.example.span or (None, None, None)
        return {inner: self.example.fields[inner] or None, "start": start, "end": end}


def questions(
    parser: Parser,
    wanted: Sequence[str],
    *,
    keep_going: bool,
    finds: bool,
    categories: Sequence[str],
    all_may_be_bad: bool = False,
) -> Iterator[Question]:
    """Yield a question for each aspect of each row, or for each mention of a `wanted` term.

    A row that names no aspect is asked about as a whole, if the model `finds` aspects or has fixed
    `categories`. A `wanted` term that is one of those is asked of every row, mentioned or not.
    """
    spelling = {category.casefold(): category for category in categories}
    fixed = list(
        dict.fromkeys(spelling[key] for key in map(str.casefold, wanted) if key in spelling)
    )
    terms = [term for term in wanted if term.casefold() not in spelling]
    number, bad, first = 0, 0, None
    for number, row in enumerate(parser.rows(), 1):
        try:
            if wanted:
                asked = about_text(parser, row, number, fixed) if fixed else []
                asked += _about_mentions(parser, row, terms)
                if not asked:
                    assert parser.task.mention
                    problem = f"no {parser.task.mention[0]} of the list is mentioned"
                    parser.notes.add("skipped", problem, row.where, "no result")
            elif (finds or categories) and not parser.names_aspects(row):
                asked = about_text(parser, row, number, categories)
            else:
                asked = about_aspects(parser, row, number, categories)
        except BadRow as error:
            if not keep_going:
                advice = " To give bad rows an error entry, use --keep-going." if number > 1 else ""
                raise UserError(f"{error}{advice}") from None
            bad, first = bad + 1, first or error
            asked = [Question(row.values, None, f"{error.where}: {error.problem}")]
        yield from (question._replace(number=number) for question in asked)
    if first and bad == number and not all_may_be_bad:
        raise UserError(f"{first} No row could be read.")
    if not number and parser.notes.format:
        raise UserError(f"{parser.name}: there are no rows.")
    if first:
        warn("bad rows, which have an error entry", f"{bad}. The first is {first}".rstrip("."))
    if count := parser.notes.count(WITHOUT_ASPECTS):
        warn(parser.name, f"texts without aspects, which get no result: {count}")
    parser.notes.warn(parser.name)


def about_aspects(
    parser: Parser, row: Row, number: int, categories: Sequence[str]
) -> list[Question]:
    """Return a question for each aspect of a row. Only a category need not stand in the text."""
    asked = []
    for entry in parser.entries(row, number):
        question = Question(entry.cells.row.values, entry.example)
        if parser.task.mention and not entry.example.span and entry.kind == "term":
            aspect = entry.example.fields[parser.task.mention[0]]
            if aspect.casefold() not in map(str.casefold, categories):
                question = question.warned(ASPECT_NOT_IN_TEXT)
        asked.append(question)
    return asked


def about_text(parser: Parser, row: Row, number: int, categories: Sequence[str]) -> list[Question]:
    """Return a question for each category, or else one that asks to find the text's mentions."""
    assert parser.task.mention
    inner, outer = parser.task.mention
    cells = parser.columns.of(row)
    fields = {name: cells.required(name) for name in parser.task.fields if name != inner}
    if not categories:
        return [Question(row.values, Example(fields={**fields, inner: ""}), row=number)]
    asked = []
    for category in categories:
        own = {"row": number, inner: category}
        place, _ = locate(fields[outer], category, None, None, None)  # as in training
        example = Example(fields={**fields, inner: category}, span=place and Span(outer, *place))
        asked.append(Question(without_clashes(own, row.values) | own, example))
    return asked


def _about_mentions(parser: Parser, row: Row, wanted: Sequence[str]) -> list[Question]:
    assert parser.task.mention
    inner, outer = parser.task.mention
    cells = parser.columns.of(row)
    fields = {name: cells.required(name) for name in parser.task.fields if name != inner}
    places = {place: term for term in reversed(wanted) for place in mentions(fields[outer], term)}
    asked = []
    for (start, end), term in sorted(places.items()):
        own = {inner: term, "start": start, "end": end}
        example = Example(fields={**fields, inner: term}, span=Span(outer, start, end))
        asked.append(Question(without_clashes(own, row.values) | own, example))
    return asked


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
