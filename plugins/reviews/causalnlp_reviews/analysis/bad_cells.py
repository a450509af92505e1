"""The cells of a column of ratings or dates, and what becomes of those that cannot be read."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from causalnlp import UserError
from causalnlp.toolkit import is_empty, printable, warn

# What exports write for a missing value, and spreadsheets for an error, as in #DIV/0! or Err:502.
_NO_VALUE = re.compile(r"[-\u2013\u2014]+|n/?a|nan|nat|null|none|\\N|#\D.*|Err:\d+", re.IGNORECASE)


class Cell(NamedTuple):
    """One cell. In a message it reads as its place and its text."""

    where: str
    text: str
    """Empty if the cell has no value."""

    @classmethod
    def of(cls, where: str, value: Any) -> "Cell":
        text = "" if is_empty(value) else " ".join(str(value).split())
        return cls(where, "" if _NO_VALUE.fullmatch(text) else text)

    def __str__(self) -> str:
        return printable(f"{self.where}: '{self.text[:60]}'")


def refuse_or_skip(unread: Sequence[Cell], kind: str, example: str, *, skip: bool) -> None:
    """Raise an error for the cells that hold no `kind`, or with `skip` count them in a warning."""
    if not unread:
        return
    problem = f"{unread[0]} is not a {kind} such as {example}"
    if not skip:
        raise UserError(
            f"{problem}. Such cells: {len(unread)}. To count their reviews without a {kind}, "
            "give data.skip_bad=true."
        )
    warn(f"reviews that count without a {kind}", f"{len(unread)}. In {problem}")
