"""Changing an example's text while its span stays on the aspect."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from causalnlp import Example, Task, UserError


class Edit(NamedTuple):
    """Put `text` in place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


def require_aspects(task: Task) -> None:
    if task.mention != ("aspect", "text"):
        raise UserError("this needs a task whose field 'text' mentions a field 'aspect'.")


def edited(example: Example, edits: Iterable[Edit]) -> Example:
    """Return an example with edits applied, which overlap neither each other nor its span."""
    text, span = example.fields["text"], example.span
    pieces, done, shift = [], 0, 0
    for edit in sorted(edits):
        pieces += [text[done : edit.start], edit.text]
        done = edit.end
        if span and edit.end <= span.start:
            shift += len(edit.text) - (edit.end - edit.start)
    text = "".join(pieces) + text[done:]
    span = span and span._replace(start=span.start + shift, end=span.end + shift)
    return replace(example, fields={**example.fields, "text": text}, span=span)
