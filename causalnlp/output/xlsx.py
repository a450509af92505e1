"""Writing a table as an Excel workbook, and the limits of that format."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any

from causalnlp.errors import UserError

ROWS, COLUMNS, CHARACTERS = 1_048_576, 16_384, 32_767

_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")
_FIRST_YEAR = 1900
_NARROWEST, _WIDEST = 11, 70  # characters
_ROWS_FOR_WIDTHS = 200


class SheetSize:
    """Refuses a table as soon as it has outgrown a sheet."""

    def __init__(self) -> None:
        self._rows = 1  # the header
        self._columns: set[str] = set()

    def add(self, cells: Mapping[str, Any]) -> None:
        """Count one more row."""
        self._rows += 1
        self._columns.update(cells)
        if self._rows > ROWS:
            raise _too_large(f"{ROWS:,} rows")
        if len(self._columns) > COLUMNS:
            raise _too_large(f"{COLUMNS:,} columns")
        for value in (*cells, *cells.values()):
            if isinstance(value, str) and len(_escaped(value)) > CHARACTERS:
                raise _too_large(f"{CHARACTERS:,} characters in a cell")


def write_sheet(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    """Write a workbook of one sheet, in which texts are typed as text and dates as dates."""
    from openpyxl import Workbook

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()
    try:
        for row in rows:
            sheet.append([typed(sheet, value) for value in row])
    finally:
        workbook.save(path)  # which also removes openpyxl's temporary file


def write_tables(path: Path, tables: Mapping[str, Iterable[Mapping[str, Any]]]) -> None:
    """Write a workbook for people to read, with a sheet for each table that has rows.

    A table's rows all have the same keys. Each sheet has a fixed header with filters, and columns
    that fit. A table that is too long for one sheet goes on in further ones.
    """
    from openpyxl import Workbook

    workbook = Workbook(write_only=True)
    try:
        for title, table in tables.items():
            rows, part = iter(table), 1
            while top := list(islice(rows, min(_ROWS_FOR_WIDTHS, ROWS - 1))):
                sheet = workbook.create_sheet(title if part == 1 else f"{title} {part}")
                _fill(sheet, top, islice(rows, ROWS - 1 - len(top)))
                part += 1
    finally:
        workbook.save(path)


def _fill(sheet: Any, top: Sequence[Mapping[str, Any]], rest: Iterable[Mapping[str, Any]]) -> None:
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    header = [typed(sheet, name) for name in top[0]]
    for number, (name, cell) in enumerate(zip(top[0], header, strict=True), 1):
        cell.font = Font(bold=True)
        longest = max(len(name) + 4, _NARROWEST, *(len(str(row[name])) + 1 for row in top))
        sheet.column_dimensions[get_column_letter(number)].width = min(longest, _WIDEST)
    sheet.freeze_panes = "A2"
    sheet.append(header)
    last = 1
    for row in chain(top, rest):
        sheet.append([typed(sheet, value) for value in row.values()])
        last += 1
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{last}"


def typed(sheet: Any, value: Any) -> Any:
    """Return a value as a sheet should be given it. A text becomes a cell that is typed as text."""
    from openpyxl.cell import WriteOnlyCell

    if getattr(value, "tzinfo", None) or (isinstance(value, date) and value.year < _FIRST_YEAR):
        value = str(value)  # Excel has neither time zones nor such years
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, _escaped(value))
    cell.data_type = "s"  # and never a formula or an error code
    return cell


def highlighted(text: str, start: int, end: int) -> Any:
    """Return a text as a cell's value, with the characters `start` to `end` in bold blue."""
    from openpyxl.cell.rich_text import CellRichText, TextBlock
    from openpyxl.cell.text import InlineFont

    # What is escaped depends on the characters that follow, so the text is cut only afterwards.
    whole, escapes = _escaped(text), [match.start() for match in _ESCAPED.finditer(text)]
    start, end = (place + len("x0000_") * bisect_left(escapes, place) for place in (start, end))
    font = InlineFont(rFont="Calibri", sz=11, b=True, color="FF0B57D0")
    parts = whole[:start], TextBlock(font, whole[start:end]), whole[end:]
    return CellRichText([part for part in parts if str(part)])


def _escaped(text: str) -> str:
    return _ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _too_large(limit: str) -> UserError:
    return UserError(f"an xlsx file holds at most {limit}. Write a .csv, .jsonl or .parquet file.")
