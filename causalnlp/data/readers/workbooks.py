"""Excel workbooks."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from causalnlp.data.readers.headers import (
    HEADER_WITHIN,
    count_required,
    find_header,
    header_names,
    table_rows,
)
from causalnlp.data.readers.reader import Line, Reader, Request, Row, SheetPlace
from causalnlp.data.reading_notes import Notes
from causalnlp.errors import UserError, did_you_mean, parsing
from causalnlp.registration.components import Options


class XlsxReader(Reader):
    """A sheet with a header. A formula gives the value that was saved with it."""

    class Options(Options):
        model_config = ConfigDict(coerce_numbers_to_str=True)

        sheet: str | None = None
        """If left out, the one sheet that has the columns."""

    suffixes = (".xlsx", ".xlsm")

    def read(self, path: Path, request: Request) -> Iterator[Row]:
        with (
            parsing(path, "an xlsx workbook without a password"),
            _workbook(path, formulas=False) as values,
            _workbook(path, formulas=True) as typed,
        ):
            headers = {sheet.title: _header(sheet, request) for sheet in typed.worksheets}
            name = self._sheet(path, {title: score for title, (score, _) in headers.items()})
            for other in (title for title in headers if title != name):
                request.notes.add("ignored", "another sheet", f"sheet {other}")
            if (start := headers[name][1]) is None:
                return
            lines = _lines(values[name], typed[name], request.notes)
            for where, _ in islice(lines, start):
                request.notes.add("ignored", "above the header", where)
            yield from table_rows(path, lines, request)

    def _sheet(self, path: Path, scores: dict[str, tuple[int, bool]]) -> str:
        if (name := self.options.sheet) is not None:
            if name not in scores:
                raise UserError(f"{path} has no sheet '{name}'. {did_you_mean(name, scores)}")
            return name
        best = [title for title, score in scores.items() if score == max(scores.values())]
        if len(best) > 1 and any(scores[best[0]]):
            raise UserError(
                f"{path}: the rows could be on the sheets {', '.join(best)}. "
                "Choose with data.sheet=NAME."
            )
        return best[0]


@contextmanager
def _workbook(path: Path, *, formulas: bool) -> Iterator[Any]:
    from openpyxl import load_workbook

    # These are about styles and extensions, which have no part in the values.
    warnings.filterwarnings("ignore", module="openpyxl")
    with path.open("rb") as file:
        workbook = load_workbook(file, read_only=True, data_only=not formulas)
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # some programs write a size that is too small
        yield workbook


def _header(sheet: Any, request: Request) -> tuple[tuple[int, bool], int | None]:
    """Return how well a sheet fits, where optional columns do not count, and its header's row."""
    top = list(islice(sheet.iter_rows(values_only=True), HEADER_WITHIN))
    if not top:
        return (0, False), None
    (known, is_wide), number = find_header(top, request)
    if request.required:
        known = count_required(header_names(top[number]), request)
    return (known, is_wide and not known), number


def _lines(values: Any, typed: Any, notes: Notes) -> Iterator[Line]:
    from openpyxl.utils.escape import unescape

    for number, pair in enumerate(zip(values.iter_rows(), typed.iter_rows(), strict=True), 1):
        cells = []
        for saved, written in zip(*pair, strict=True):
            value = saved.value
            # Libraries store any text that opens with "=" as a formula, and compute nothing.
            if value is None and saved.data_type == "n" and isinstance(written.value, str):
                value = written.value
                notes.add("repaired", "a formula has no value", f"row {number}", "read as typed")
            cells.append(unescape(value) if isinstance(value, str) else value)
        yield SheetPlace(f"row {number}").at(number), cells
