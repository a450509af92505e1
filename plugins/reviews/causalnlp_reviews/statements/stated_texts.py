"""Gathering the rows that label statements into whole texts, and varying those for an epoch."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from random import Random
from typing import NamedTuple

from causalnlp import Example, Marks
from causalnlp.toolkit import is_empty

_KEY = "(statements)"
_JOINED, _UNPUNCTUATED = 0.3, 0.15  # shares of the wholly labelled texts
_MOST_CHARACTERS = 900  # of a joined text, which should fit the backbone
_SAME_FIELD = 4  # texts in a row, so that a batch has the names of few fields to encode
_PUNCTUATION = re.compile(r"[.,;:!?]+(?=\s|$)")


class Statement(NamedTuple):
    """One labelled statement. What its row does not say is None."""

    start: int
    end: int
    label: str | None
    request: bool | None
    themes: tuple[str, ...] | None


class Stated(NamedTuple):
    """The labelled statements of a text, in order."""

    statements: tuple[Statement, ...]
    is_whole: bool
    """Whether every word is in one of them, so that they show where statements start."""


def is_statement(row: Example) -> bool:
    """Return whether a row labels a statement, which then stands in the place of its aspect."""
    return bool(_yes(row.columns.get("is_statement")))


def field_of(row: Example) -> str | None:
    """Return the kind of product or business, whose reviews share a list of themes."""
    return None if is_empty(field := row.columns.get("field")) else str(field)


def themes_of(row: Example) -> tuple[str, ...] | None:
    """Return the themes of a row's statement or term, or None if it has no field to take any of."""
    if field_of(row) is None or "themes" not in row.columns:
        return None
    names = "" if is_empty(row.columns["themes"]) else str(row.columns["themes"])
    return tuple(filter(None, map(str.strip, names.split(";"))))


def stated(example: Example) -> Stated | None:
    """Return the statements of an example that `separated` has made, or None for any other."""
    return example.columns.get(_KEY)


def separated(rows: Sequence[Example], document: str) -> tuple[list[Example], Example | None]:
    """Return the rows of one text that are about aspects, and one example with its statements.

    That example has no span and no label, so the methods that rewrite aspects leave it alone.
    """
    placed = {row.span[1:]: row for row in rows if row.span and is_statement(row)}
    others = [row for row in rows if not is_statement(row)]
    if not placed:
        return others, None
    statements = [
        Statement(*place, row.label, _yes(row.columns.get("request")), themes_of(row))
        for place, row in sorted(placed.items())
    ]
    first = next(iter(placed.values()))
    text, marks = first.fields[document], first.marks or Marks(())
    marks = marks._replace(mentions=tuple(m for m in marks.mentions if m[:2] not in placed))
    edges = [0, *chain.from_iterable(each[:2] for each in statements), len(text)]
    gaps = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    is_whole = edges == sorted(edges) and not any(map(str.isalnum, gaps))
    example = Example(
        fields=dict.fromkeys(first.fields, "") | {document: text},
        id=first.id,
        columns={"field": field_of(first), _KEY: Stated(tuple(statements), is_whole)},
        marks=Marks(()),
    )
    return [replace(row, marks=marks) for row in others], example


def varied(examples: Sequence[Example], document: str, random: Random) -> list[Example]:
    """Join some texts to another of their field, and take the punctuation out of some.

    Joined texts are longer, and their mood tells nothing of a statement's. Without punctuation,
    the model has to tell from the words where a statement starts.
    """
    result: list[Example] = []
    waiting: dict[str | None, Example] = {}
    for example in random.sample(examples, len(examples)):
        own, field = stated(example), field_of(example)
        if own and own.is_whole and random.random() < _UNPUNCTUATED:
            parts = _parts(example, document)
            bare = [(_PUNCTUATION.sub("", text).lower().strip() or text, s) for text, s in parts]
            example = _of_parts(example, document, bare)
        if not (own and own.is_whole and random.random() < _JOINED):
            result.append(example)
        elif (other := waiting.pop(field, None)) is None:
            waiting[field] = example
        elif len(example.fields[document] + other.fields[document]) > _MOST_CHARACTERS:
            result += [other, example]
        else:
            parts = [*_parts(other, document), *_parts(example, document)]
            result.append(_of_parts(example, document, parts))
    return [*result, *waiting.values()]


def by_field(batches: Sequence[Sequence[Example]], random: Random) -> list[list[Example]]:
    """Deal the examples into batches of the same size, with a few texts of a field side by side."""
    runs: list[list[Example]] = []
    open_runs: dict[str | None, list[Example]] = {}
    for example in chain.from_iterable(batches):
        run = open_runs.get(field_of(example)) if stated(example) else None
        if run is None or len(run) == _SAME_FIELD:
            runs.append(run := [])
            if stated(example):
                open_runs[field_of(example)] = run
        run.append(example)
    random.shuffle(runs)
    order, size = list(chain.from_iterable(runs)), len(batches[0])
    return [order[start : start + size] for start in range(0, len(order), size)]


def _parts(example: Example, document: str) -> list[tuple[str, Statement]]:
    own = stated(example)
    assert own is not None
    return [(example.fields[document][each.start : each.end], each) for each in own.statements]


def _of_parts(example: Example, document: str, parts: Iterable[tuple[str, Statement]]) -> Example:
    def placed() -> Iterator[tuple[str, Statement]]:
        start = 0
        for text, statement in parts:
            yield text, statement._replace(start=start, end=start + len(text))
            start += len(text) + 1

    texts, statements = zip(*placed(), strict=True)
    return replace(
        example,
        fields={**example.fields, document: " ".join(texts)},
        columns={**example.columns, _KEY: Stated(statements, True)},
    )


def _yes(cell: object) -> bool | None:
    """Read a cell that says yes or no, as a reader or a spreadsheet gives it."""
    return None if is_empty(cell) else str(cell).strip().lower() in ("true", "yes", "1", "1.0")
