"""Delimited text."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice, product
from pathlib import Path

from causalnlp.data import limits
from causalnlp.data.readers.base import Request, Row, TextReader, unzipped_name
from causalnlp.data.readers.tables import HEADER_WITHIN, Line, header_score, table_rows
from causalnlp.data.readers.three_line import has_marker
from causalnlp.errors import UserError

_SEPARATORS = ",\t;|"
_QUOTING = (
    'A cell that holds a separator or a quote must stand in "quotes", with its own quotes doubled.'
)


class CsvReader(TextReader):
    """A table with a header, separated by commas, tabs, semicolons or bars."""

    class Options(TextReader.Options):
        quotes: bool = True
        """If false, a quote is a character like any other."""

    suffixes = (".csv", ".tsv", ".tab", ".txt")
    streams = True

    def claims(self, path: Path) -> bool:
        return super().claims(path) and not (
            unzipped_name(path).endswith(".txt") and has_marker(self.lines(path))
        )

    def read(self, path: Path, request: Request) -> Iterator[Row]:
        lines = self.lines(path)
        top = list(islice(lines, HEADER_WITHIN))
        if not any(line.strip() for line in top):
            return
        start, separator = _find_header(top, request)
        for number in range(start):
            request.notes.add("ignored", "above the header", f"line {number + 1}")
        # Only a file whose header has spaces after its separators has them between its cells too.
        spaced = f"{separator} " in top[start]
        cells = self._cells(path, chain(top[start:], lines), start, separator, spaced)
        yield from table_rows(path, cells, request, _QUOTING)

    def _cells(
        self, path: Path, lines: Iterable[str], start: int, separator: str, spaced: bool
    ) -> Iterator[Line]:
        records = csv.reader(
            lines,
            delimiter=separator,
            skipinitialspace=spaced,
            quoting=csv.QUOTE_MINIMAL if self.options.quotes else csv.QUOTE_NONE,
            strict=True,
        )
        where = f"line {start + 1}"
        try:
            for cells in records:
                yield where, cells
                where = f"line {start + records.line_num + 1}"
        except csv.Error as error:
            cause = f"a cell {limits.TOO_LONG}" if "field limit" in str(error) else error
            raise UserError(
                f"{path}, {where}: {cause}. {_QUOTING} If the file does not quote its cells, give "
                "data.quotes=false."
            ) from None


def _find_header(lines: list[str], request: Request) -> tuple[int, str]:
    """The first line, and the separator, that give the most expected column names."""

    def score(candidate: tuple[int, str]) -> tuple[int, bool]:
        line = lines[candidate[0]][: csv.field_size_limit()]
        return header_score(next(csv.reader([line], delimiter=candidate[1]), []), request)

    filled = [number for number, line in enumerate(lines) if line.strip()]
    return max(product(filled, _SEPARATORS), key=score)
