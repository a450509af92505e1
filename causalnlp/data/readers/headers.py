"""What delimited text and spreadsheets share: a header somewhere near the top, and rows below."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from causalnlp.data.readers.reader import Line, Request, Row, column_key, is_blank
from causalnlp.data.readers.survey_headers import below_survey_headers
from causalnlp.errors import UserError

HEADER_WITHIN = 50  # lines


class Header(NamedTuple):
    score: tuple[int, bool]
    """How many expected names it holds, and whether it has more than one name at all."""
    number: int
    """Its position among the lines, from 0."""


def find_header(lines: Sequence[Sequence[Any]], request: Request) -> Header:
    """Return the first of a table's top lines that holds the most expected names."""
    names = [header_names(cells) for cells in lines]
    scores = [(len(each.intersection(request.columns)), len(each) > 1) for each in names]
    best = max(range(len(lines)), key=lambda number: (scores[number], bool(names[number])))
    known, is_wide = scores[best]
    lacks_some = count_required(names[best], request) < len(request.required)
    if known == 1 and is_wide and (lacks_some or any(map(str.isdigit, names[best]))):
        # One expected name may be a row's own word, under a header that has none.
        width = len(names[best])
        for above in range(best - 1, -1, -1):
            if not names[above]:
                break
            if len(names[above]) >= width:
                best = above
    return Header((known, is_wide), best)


def header_names(cells: Sequence[Any]) -> set[str]:
    """Return the names in a line, as `column_key` spells them."""
    return {column_key(cell).strip("\"'") for cell in cells if not is_blank(cell)}


def count_required(names: set[str], request: Request) -> int:
    """Return how many of the columns that the caller needs are among the names."""
    return sum(not names.isdisjoint(aliases) for aliases in request.required)


def table_rows(
    path: Path, lines: Iterable[Line], request: Request, overflow: str = ""
) -> Iterator[Row]:
    """Yield the rows below the header, which is the first line.

    If `overflow` is given, a row with more cells than the header is bad, and gets that advice.
    """
    lines = iter(lines)
    where, top = next(lines)
    header = ["" if cell is None else str(cell).strip() for cell in top]
    names, further, lines = below_survey_headers(header, lines, request.notes)
    names = _distinct(path, where, names, request)
    headers = [_trimmed(top), *(_trimmed(cells) for _, cells in further)]
    for where, cells in lines:
        if all(map(is_blank, cells)):
            request.notes.add("ignored", "an empty row", where)
            continue
        if _trimmed(cells) in headers:
            request.notes.add("ignored", "the header again", where)
            continue
        values = {
            name or f"column {number}": "" if cell is None else cell
            for number, (name, cell) in enumerate(zip_longest(names, cells), 1)
            if name or not is_blank(cell)
        }
        problem = None
        if overflow and not all(map(is_blank, cells[len(names) :])):
            problem = f"{len(cells)} cells under a header of {len(names)}. {overflow}"
        yield Row(where, values, problem)


def _trimmed(cells: Sequence[Any]) -> list[str]:
    return ["" if cell is None else str(cell).strip().removeprefix("\ufeff") for cell in cells]


def _distinct(path: Path, where: str, header: Sequence[str], request: Request) -> list[str]:
    """Return the names with a number after each repetition, as in `Why? (2)`.

    A form may ask one question twice. A column that the caller looks for must stand once.
    """
    names, seen, counts = [], Counter[str](), Counter(header)
    for name in header:
        seen[name] += 1
        own = f"{name} ({seen[name]})" if name and counts[name] > 1 else name
        if own != name and (column_key(name) in request.columns or own in header):
            raise UserError(
                f"{path}, {where}: the column '{name}' stands twice in the header. Rename one."
            )
        names.append(own)
    return names
