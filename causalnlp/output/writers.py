"""Writing rows as JSON Lines, CSV, xlsx or Parquet, with only a few in memory at a time."""

import csv
import json
import math
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

from causalnlp.errors import UserError
from causalnlp.output.files import atomically

Record = Mapping[str, Any]
Kinds = dict[str, set[type]]
"""For each column, the types of its values."""

_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_XLSX_ROWS, _XLSX_CHARACTERS = 1_048_576, 32_767
_XLSX_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")
_EXACT = 10**15  # a spreadsheet keeps 15 digits


def is_formula(cell: str) -> bool:
    """Whether a spreadsheet would run the cell."""
    return cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell)


def guarded(cell: str) -> str:
    """For a CSV file: an apostrophe keeps a spreadsheet from running the cell."""
    return f"'{cell}" if is_formula(cell) else cell


def json_line(record: Record) -> str:
    """Valid JSON and valid Unicode, whatever the user's other columns hold."""
    line = json.dumps(_jsonable(record), ensure_ascii=False)
    return line.encode("utf-8", "backslashreplace").decode() + "\n"


def check_target(path: Path, source: object) -> None:
    if path.suffix.lower() not in (".jsonl", *_TABLES):
        raise UserError(f"{path}: the name must end in one of .jsonl, {', '.join(_TABLES)}.")
    if isinstance(source, str | Path):
        source = Path(source).expanduser()
        if path.exists() and source.exists() and path.samefile(source):
            raise UserError(f"{path} is the input. Choose another file with --out.")


def is_table(path: Path) -> bool:
    return path.suffix.lower() in _TABLES


def write_rows(path: Path, records: Iterable[Record]) -> None:
    """The file appears only when it is whole."""
    with atomically(path) as partial:
        if not is_table(path):
            with partial.open("w", encoding="utf-8", newline="") as file:
                file.writelines(map(json_line, records))
            return
        # A table's columns and their types are known only after its last row.
        with tempfile.TemporaryFile("w+", encoding="utf-8", dir=path.parent) as spool:
            kinds: Kinds = {}
            for record in records:
                cells = {_cell(str(column)): _cell(value) for column, value in record.items()}
                for column, value in cells.items():
                    kinds.setdefault(column, set()).add(type(value))
                spool.write(json.dumps(cells) + "\n")
            spool.seek(0)
            rows = (list(map(json.loads(line).get, kinds)) for line in spool)
            _TABLES[path.suffix.lower()](partial, kinds, rows)


def _jsonable(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _jsonable(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_jsonable, value))
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None if math.isnan(value) else str(value)
    return value if isinstance(value, int | None) else str(value)


def _cell(value: Any) -> Any:
    value = _jsonable(value)
    if isinstance(value, dict | list) or (isinstance(value, int) and abs(value) >= _EXACT):
        value = json.dumps(value, ensure_ascii=False)
    return value.encode("utf-8", "backslashreplace").decode() if isinstance(value, str) else value


def _csv(path: Path, kinds: Kinds, rows: Iterator[list[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        # Quotes also keep a text whole in a spreadsheet that separates by semicolons.
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(
            [guarded(cell) if isinstance(cell, str) else cell for cell in row]
            for row in chain([list(kinds)], rows)
        )


def _xlsx(path: Path, kinds: Kinds, rows: Iterator[list[Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def text(value: str) -> Any:
        value = _XLSX_ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        if len(value) > _XLSX_CHARACTERS:
            raise _too_large(f"{_XLSX_CHARACTERS:,} characters in a cell")
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"  # and never a formula or an error code
        return cell

    try:
        for number, row in enumerate(chain([list(kinds)], rows)):
            if number == _XLSX_ROWS:
                raise _too_large(f"{_XLSX_ROWS:,} rows")
            sheet.append([text(cell) if isinstance(cell, str) else cell for cell in row])
    finally:
        workbook.save(path)  # which also removes openpyxl's temporary file


def _too_large(limit: str) -> UserError:
    return UserError(f"an xlsx file holds at most {limit}. Write a .csv, .jsonl or .parquet file.")


def _parquet(path: Path, kinds: Kinds, rows: Iterator[list[Any]]) -> None:
    import pyarrow
    from pyarrow import parquet

    def arrow_type(types: set[type]) -> str:
        for name, fits in (("bool", {bool}), ("int64", {int}), ("double", {int, float})):
            if types and types <= fits:
                return name
        return "string"

    types = {column: arrow_type(found - {type(None)}) for column, found in kinds.items()}
    with parquet.ParquetWriter(path, pyarrow.schema(types)) as writer:
        while batch := list(islice(rows, 4096)):
            columns = [
                [c if c is None or kind != "string" else str(c) for c in cells]
                for kind, cells in zip(types.values(), zip(*batch, strict=True), strict=True)
            ]
            writer.write_table(pyarrow.table(columns, schema=writer.schema))


_TABLES: dict[str, Callable[[Path, Kinds, Iterator[list[Any]]], None]] = {
    ".csv": _csv,
    ".xlsx": _xlsx,
    ".parquet": _parquet,
}
