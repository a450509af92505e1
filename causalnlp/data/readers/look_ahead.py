"""Looking at the first rows of a source that can be read only once."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import TypeVar

from causalnlp.errors import UserError

T = TypeVar("T")


def peek(rows: Iterator[T], count: int) -> tuple[list[T], Iterator[T]]:
    """Return up to `count` first rows, and all rows. An error among them waits for its turn."""
    first: list[T] = []
    try:
        for row in islice(rows, count):
            first.append(row)
    except UserError as error:
        rows = _raising(error)
    return first, chain(first, rows)


def _raising(error: UserError) -> Iterator[T]:
    yield from ()
    raise error
