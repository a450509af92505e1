"""One row of data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple


class Span(NamedTuple):
    """A run of characters in one of an example's fields.

    Attributes:
        field: The field's name.
        start: The first character, counted from 0.
        end: The character after the last.
    """

    field: str
    start: int
    end: int


class Mention(NamedTuple):
    """The characters `start` to `end` (exclusive) of a text that name something, and its label."""

    start: int
    end: int
    label: str | None
    """None if it is unknown or in conflict."""


class Marks(NamedTuple):
    """Everything that is marked in one text, such as all of a review's aspects."""

    mentions: tuple[Mention, ...]
    """In the text's order."""
    unnamed: tuple[str, ...] | None = None
    """The labels of opinions that name nothing, or None if the source does not mark such."""


@dataclass(frozen=True, kw_only=True)
class Example:
    """One input to classify. It is frozen: make a changed copy with `dataclasses.replace`.

    Attributes:
        fields: The text of each field that the task declares.
        label: The true label's name, or None if it is not known.
        id: The row's id, or else its number.
        group: What an original row and its variants share.
        variant: Which rewrite of the original this is.
        span: Where the aspect stands in the text, if the task has one and it was found.
        columns: The row's other columns.
        twin: A rewrite of this example, for a loss to compare it with.
        marks: All mentions in its text, for a `Finder`. A rewrite must move them with the span.
        slices: Its value in each column of `data.slices`. Empty if its file has no such column.
        hashed_span: What stands for `span` in the hash that identifies a run's data, if it differs.
    """

    fields: Mapping[str, str]
    label: str | None = None
    id: str = ""
    group: str | None = None
    variant: str | None = None
    span: Span | None = None
    columns: Mapping[str, Any] = field(default_factory=dict)
    twin: "Example | None" = None
    marks: Marks | None = None
    slices: Mapping[str, str] = field(default_factory=dict)
    hashed_span: Span | None = field(default=None, compare=False, repr=False)

    def __hash__(self) -> int:
        return hash((self.id, *self.fields.values()))

    @cached_property
    def blind(self) -> "Example":
        """A copy with only the fields and the span, so that nothing gives the label away."""
        return Example(fields=self.fields, span=self.span)
