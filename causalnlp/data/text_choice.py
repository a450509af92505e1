"""Settling which columns of a stream of rows are read as its text."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress

from causalnlp.data.cell_values import is_empty, is_scalar
from causalnlp.data.cells import Columns
from causalnlp.data.joined_texts import joined_text, listed_columns
from causalnlp.data.readers.look_ahead import peek
from causalnlp.data.readers.reader import Row, column_key
from causalnlp.data.readers.text_columns import cells_by_column, find_text_columns, mean_words
from causalnlp.errors import UserError, did_you_mean
from causalnlp.output.terminal import printable

log = logging.getLogger(__name__)

_ROWS_SEEN = 5000


def with_found_text(rows: Iterator[Row], columns: Columns, names: Sequence[str]) -> Iterator[Row]:
    """Yield the rows, after choosing their column of prose if none has a text under `names`.

    The first of the names is that of the task's field.
    """
    field, keys = names[0], set(map(column_key, names))
    first, rows = peek(rows, 1)
    with suppress(ValueError):
        ((name, cells),) = [c for c in cells_by_column(first).items() if column_key(c[0]) in keys]
        if column_key(name) == column_key(field) or mean_words(cells):
            yield from rows
            return
    first, rows = peek(rows, _ROWS_SEEN)
    by_column = cells_by_column(row for row in first if not row.problem)
    usual = [
        name
        for name, cells in by_column.items()
        if column_key(name) == column_key(field) or (column_key(name) in keys and mean_words(cells))
    ]
    ours = columns.keys() - columns.keys(field)
    free = {name: [] if column_key(name) in ours else cells for name, cells in by_column.items()}
    found = usual or find_text_columns(free, columns.source, f"data.columns.{field}=")
    if found and len(usual) < 2:
        columns.choose(field, " + ".join(found))
        if not usual:
            said = f"{columns.source}: the {field} is read from '{' + '.join(found)}'."
            log.info("%s", printable(said))
        if len(found) > 1:
            rows = (_joined(row, found, " + ".join(found)) for row in rows)
    yield from rows


def with_joined_text(rows: Iterator[Row], columns: Columns, field: str, name: str) -> Iterator[Row]:
    """Yield the rows, with one text made of the columns that a name such as `title,body` lists."""
    first, rows = peek(rows, _ROWS_SEEN)
    present = {column_key(column): column for row in first for column in row.values}
    parts = listed_columns(name, present)
    if len(parts) > 1 and present:
        if absent := [part for part in parts if column_key(part) not in present]:
            hint = did_you_mean(absent[0], map(str, present.values()))
            raise UserError(f"{columns.source} has no column '{absent[0]}'. {hint}")
        parts = [present[column_key(part)] for part in parts]
        columns.choose(field, " + ".join(parts))
        rows = (_joined(row, parts, " + ".join(parts)) for row in rows)
    yield from rows


def _joined(row: Row, parts: Sequence[str], name: str) -> Row:
    cells = {part: cell for part in parts if not is_empty(cell := row.values.get(part))}
    if strange := [part for part, cell in cells.items() if not is_scalar(cell)]:
        return row._replace(problem=row.problem or f"'{strange[0]}' must be text.")
    return row._replace(values={**row.values, name: joined_text(map(str, cells.values()))})
