"""What delimited text and spreadsheets share: a header somewhere near the top, and rows below."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from causalnlp.data.readers.base import Request, Row, column_key
from causalnlp.errors import UserError

HEADER_WITHIN = 50  # lines

Line = tuple[str, Sequence[Any]]
"""A place, and the cells there."""


def header_score(cells: Sequence[Any], request: Request) -> tuple[int, bool]:
    """How many expected names the cells hold, and whether they could be a header at all."""
    names = {column_key(cell).strip("\"'") for cell in cells if not is_blank(cell)}
    return len(names.intersection(request.columns)), len(names) > 1


def is_blank(cell: Any) -> bool:
    return cell is None or not str(cell).strip()


def table_rows(
    path: Path, lines: Iterable[Line], request: Request, overflow: str = ""
) -> Iterator[Row]:
    """The first line is the header. With `overflow`, a row wider than it is bad, for that cause."""
    lines = iter(lines)
    where, top = next(lines)
    header = ["" if cell is None else str(cell).strip() for cell in top]
    for name, count in Counter(filter(None, header)).items():
        if count > 1:
            raise UserError(f"{path}, {where}: the column '{name}' stands twice in the header.")
    for where, cells in lines:
        if all(map(is_blank, cells)):
            request.notes.add("ignored", "an empty row", where)
            continue
        if [str(cell).strip().removeprefix("\ufeff") for cell in cells] == header:
            request.notes.add("ignored", "the header again", where)
            continue
        values = {
            name or f"column {number}": "" if cell is None else cell
            for number, (name, cell) in enumerate(zip_longest(header, cells), 1)
            if name or not is_blank(cell)
        }
        problem = None
        if overflow and not all(map(is_blank, cells[len(header) :])):
            problem = f"{len(cells)} cells under a header of {len(header)}. {overflow}"
        yield Row(where, values, problem)
