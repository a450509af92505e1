"""Writing rows as JSON Lines, CSV, xlsx or Parquet, with only a few in memory at a time."""

import csv
import json
import math
import pickle
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from causalnlp.errors import UserError
from causalnlp.output.files import atomically
from causalnlp.output.terminal import printable
from causalnlp.output.xlsx import SheetSize, write_sheet

Item = TypeVar("Item")
Record = Mapping[str, Any]
Kinds = dict[str, set[type]]
"""For each column, the types of its values."""

_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_ARROW_TYPES: Kinds = {
    "bool": {bool},
    "int64": {int},
    "double": {int, float},
    "date32": {date},
    "timestamp[us]": {datetime},
}
_EXACT = 10**15  # a spreadsheet keeps 15 digits


def is_formula(cell: str) -> bool:
    """Return whether a spreadsheet would run a cell as a formula."""
    return cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell)


def guarded(cell: str) -> str:
    """Return a CSV cell, with an apostrophe before it if a spreadsheet would run it."""
    return f"'{cell}" if is_formula(cell) else cell


def refuse_formulas(path: Path, cells: Iterable[object]) -> None:
    """Refuse to write a CSV file with a cell that a spreadsheet would run as a formula."""
    formulas = (cell for cell in cells if isinstance(cell, str) and is_formula(cell))
    if path.suffix.lower() == ".csv" and (formula := next(formulas, None)):
        raise UserError(
            f"{path}: a spreadsheet would take {formula[:30]!r} for a formula, and guarding it "
            "would change the data. Write a .jsonl, .xlsx or .parquet file."
        )


def json_line(record: Record) -> str:
    """Return a record as a line of valid JSON and valid Unicode, whatever its values are."""
    line = printable(json.dumps(_jsonable(record), ensure_ascii=False))
    return line.encode("utf-8", "backslashreplace").decode() + "\n"


def check_target(path: Path, source: object) -> None:
    """Refuse an output file whose format is unknown, or that is the input."""
    if path.suffix.lower() not in (".jsonl", *_TABLES):
        raise UserError(f"{path}: the name must end in one of .jsonl, {', '.join(_TABLES)}.")
    if isinstance(source, str | Path):
        source = Path(source).expanduser()
        if path.exists() and source.exists() and path.samefile(source):
            raise UserError(f"{path} is the input. Choose another file with --out.")


def is_table(path: Path) -> bool:
    return path.suffix.lower() in _TABLES


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def write_rows(path: Path, records: Iterable[Record]) -> None:
    """Write records in the format that the suffix names. The file appears only when it is whole."""
    with atomically(path) as partial:
        if not is_table(path):
            with partial.open("w", encoding="utf-8", newline="") as file:
                file.writelines(map(json_line, records))
            return
        kinds: Kinds = {}  # known only after the last row
        size = SheetSize() if is_workbook(path) else None

        def surveyed(record: Record) -> dict[str, Any]:
            cells = table_cells(record)
            for column, value in cells.items():
                kinds.setdefault(column, set()).add(_kind(value))
            if size:
                size.add(cells)
            return cells

        with spooled(map(surveyed, records), partial.parent) as stored:
            rows = (list(map(cells.get, kinds)) for cells in stored)
            _TABLES[path.suffix.lower()](partial, kinds, rows)


@contextmanager
def spooled(items: Iterable[Item], folder: Path | None = None) -> Iterator[Iterator[Item]]:
    """Take all the items into a temporary file, and then yield an iterator over them."""
    with tempfile.TemporaryFile(dir=folder) as spool:
        count = 0
        for item in items:
            pickle.dump(item, spool)
            count += 1
        spool.seek(0)
        yield (pickle.load(spool) for _ in range(count))


def table_cells(record: Record) -> dict[str, Any]:
    """Return a record with only such values as a table has: texts, numbers, dates and None."""
    return {_cell(str(column)): _cell(value) for column, value in record.items()}


def _kind(value: Any) -> type:
    """Return a cell's type. A time in a zone counts as text, which keeps the zone."""
    return str if getattr(value, "tzinfo", None) else type(value)


def _jsonable(value: Any) -> Any:
    if isinstance(value, str):
        return str(value)
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' missing values
        return None
    if type(value).__name__ == "datetime64":  # whose `tolist` may give a number
        return str(value)
    if hasattr(value, "tolist"):  # a Series, or NumPy's arrays and numbers
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _jsonable(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_jsonable, value))
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None if math.isnan(value) else str(value)
    return value if isinstance(value, int | None) else str(value)


def _cell(value: Any) -> Any:
    if hasattr(value, "to_pydatetime") and type(value).__name__ == "Timestamp":
        value = value.to_pydatetime(warn=False)
    if type(value) in (date, datetime, time, timedelta):
        return value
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
    write_sheet(path, chain([list(kinds)], rows))


def _parquet(path: Path, kinds: Kinds, rows: Iterator[list[Any]]) -> None:
    import pyarrow
    from pyarrow import parquet

    def arrow_type(types: set[type]) -> str:
        for name, fits in _ARROW_TYPES.items():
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
