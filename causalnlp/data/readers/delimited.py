"""Delimited text."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from pathlib import Path

from causalnlp.data import input_limits
from causalnlp.data.readers.headers import HEADER_WITHIN, find_header, table_rows
from causalnlp.data.readers.reader import Line, Request, Row, SheetPlace, TextReader, unzipped_name
from causalnlp.errors import UserError

_SEPARATORS = ",\t;|"
_QUOTING = (
    'A cell that holds a separator or a quote must stand in "quotes", with its own quotes doubled.'
)
_NO_QUOTES = "If the file does not quote its cells, give data.quotes=false."
# Far above the limit for a text, so that the rows after one that is too long can still be read.
_LONGEST_CELL = 200 * input_limits.CHARACTERS


class CsvReader(TextReader):
    """A table with a header, separated by commas, tabs, semicolons or bars."""

    class Options(TextReader.Options):
        quotes: bool = True
        """If false, a quote is a character like any other."""

    is_fallback = True
    suffixes = (".csv", ".tsv", ".tab", ".txt")
    streams = True

    def read(self, path: Path, request: Request) -> Iterator[Row]:
        lines = self.lines(path)
        top = list(islice(lines, HEADER_WITHIN))
        if not any(line.strip() for line in top):
            return
        tables = {each: [_split(line, each) for line in top] for each in _SEPARATORS}
        headers = {each: find_header(table, request) for each, table in tables.items()}
        separator = max(headers, key=lambda each: (headers[each].score, -headers[each].number))
        (known, _), start = headers[separator]
        if request.columns and not known and not _is_table(path, top[start:], separator):
            opening = top[start].strip()[:60]
            raise UserError(
                f"{path}: no reader knows this format. Line {start + 1} is {opening!r}. "
                "A table needs a header, with columns such as text, aspect and label, or those "
                "named as in data.columns.text=NAME. For another format, choose one of the "
                "readers that `causalnlp plugins` lists with data.reader=NAME."
            )
        for number in range(start):
            request.notes.add("ignored", "above the header", f"line {number + 1}")
        # Only a file whose header has spaces after its separators has them between its cells too.
        spaced = f"{separator} " in top[start]
        cells = self._cells(path, chain(top[start:], lines), start, separator, spaced)
        numbers = count(_rows_in(top[:start], separator) + 1)
        numbered = ((SheetPlace(where).at(next(numbers)), each) for where, each in cells)
        yield from table_rows(path, numbered, request, _QUOTING)

    def _cells(
        self, path: Path, lines: Iterable[str], start: int, separator: str, spaced: bool
    ) -> Iterator[Line]:
        taken: list[str] = []  # the lines of the record being read

        def remembered(line: str) -> str:
            taken.append(line)
            return line

        records = csv.reader(
            map(remembered, lines),
            delimiter=separator,
            skipinitialspace=spaced,
            quoting=csv.QUOTE_MINIMAL if self.options.quotes else csv.QUOTE_NONE,
            strict=True,
        )
        # Tables with commas and semicolons are always quoted; those with tabs and bars often not.
        may_be_unquoted = separator in "\t|" and "quotes" not in self.options.model_fields_set
        where, width = f"line {start + 1}", 0
        try:
            while (cells := _next_record(records)) is not None:
                width = width or len(cells)
                if may_be_unquoted and len(taken) > 1 and _are_rows(taken, separator, width):
                    raise UserError(
                        f"{path}, {where}: a quote opens a cell that takes in the rows up to line "
                        f"{start + records.line_num}. {_NO_QUOTES} If they are one cell, give "
                        "data.quotes=true."
                    )
                yield where, cells
                where = f"line {start + records.line_num + 1}"
                taken.clear()
        except csv.Error as error:
            cause = f"a cell {input_limits.TOO_LONG}" if "field limit" in str(error) else error
            raise UserError(f"{path}, {where}: {cause}. {_QUOTING} {_NO_QUOTES}") from None


def _next_record(records: Iterator[list[str]]) -> list[str] | None:
    before = csv.field_size_limit(_LONGEST_CELL)  # it holds for the whole process
    try:
        return next(records, None)
    finally:
        csv.field_size_limit(before)


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])


def _rows_in(lines: Sequence[str], separator: str) -> int:
    """Return how many rows a spreadsheet makes of some lines. Excel hides its own `sep=;`."""
    longest = csv.field_size_limit() // HEADER_WITHIN
    shown = [line[:longest] for line in lines if not line.lstrip('"').startswith("sep=")]
    return len(list(csv.reader(shown, delimiter=separator)))


def _are_rows(lines: Sequence[str], separator: str, width: int) -> bool:
    """Return whether most lines of one record would each be a whole row, if quotes were text."""
    filled = [line for line in lines if line.strip()]
    whole = sum(line.count(separator) == width - 1 for line in filled)
    return width > 1 and len(filled) > 1 and 2 * whole > len(filled)


def _is_table(path: Path, lines: Sequence[str], separator: str) -> bool:
    """Return whether nearly all of some records have as many cells as the first."""
    longest = csv.field_size_limit() // HEADER_WITHIN
    records = csv.reader([line[:longest] for line in lines], delimiter=separator)
    width, *others = [len(cells) for cells in records if cells]
    if width == 1 and not unzipped_name(path).endswith(".csv"):
        return False
    return others.count(width) >= 0.8 * len(others)
