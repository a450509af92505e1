"""Changing an example's text while its span stays on the aspect."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from causalnlp import Example, Mention, Task, UserError


class Edit(NamedTuple):
    """Put `text` in place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


def require_aspects(task: Task) -> None:
    if task.mention != ("aspect", "text"):
        raise UserError("this needs a task whose field 'text' mentions a field 'aspect'.")


def edited(example: Example, edits: Iterable[Edit], field: str = "text") -> Example:
    """Return an example with edits applied, which overlap neither each other nor its span.

    A marked mention that is taken out of the text is taken out of the marks.
    """
    text, span = example.fields[field], example.span
    pieces, done, shift, edits = [], 0, 0, sorted(edits)
    for edit in edits:
        pieces += [text[done : edit.start], edit.text]
        done = edit.end
        if span and edit.end <= span.start:
            shift += len(edit.text) - (edit.end - edit.start)
    text = "".join(pieces) + text[done:]
    span = span and span._replace(start=span.start + shift, end=span.end + shift)
    marks = example.marks
    if marks:
        kept = (m for m in marks.mentions if not any(_removes(edit, m) for edit in edits))
        marks = marks._replace(mentions=tuple(_moved(mention, edits) for mention in kept))
    return replace(example, fields={**example.fields, field: text}, span=span, marks=marks)


def _removes(edit: Edit, mention: Mention) -> bool:
    return not edit.text and edit.start < mention.end and mention.start < edit.end


def _moved(mention: Mention, edits: Sequence[Edit]) -> Mention:
    """Return where a mention is after the edits. One that starts with it puts text before it."""
    start, end = mention.start, mention.end
    for edit in edits:
        growth = len(edit.text) - (edit.end - edit.start)
        start += growth if edit.start <= mention.start else 0
        end += growth if edit.start < mention.end else 0
    return mention._replace(start=start, end=end)
