"""Reading the columns by which scores are broken down, such as a writer's gender."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from causalnlp.data.cell_values import is_empty
from causalnlp.data.example import Example
from causalnlp.data.labels import label_key, spelling_of
from causalnlp.data.readers.reader import column_key
from causalnlp.errors import UserError, did_you_mean

EMPTY = "(empty)"
MAX_VALUES = 1000
_RESERVED = ("label", "prediction", "probabilities")


def slice_columns(given: str | Sequence[str] | None) -> list[str]:
    """Return the columns of a list, or of names with commas between them, each once."""
    names = given.split(",") if isinstance(given, str) else map(str, given or ())
    columns = list(dict.fromkeys(name.strip() for name in names))
    for column in columns:
        if not column or column_key(column) in _RESERVED:
            raise UserError(f"'{column}' cannot be a slice. Each slice is split by label already.")
    return columns


def with_slices(
    examples: Sequence[Example], columns: Sequence[str], source: str, *, required: bool = True
) -> list[Example]:
    """Return the examples with their `slices`. A column may also be a field, `group` or `variant`.

    Unless they are `required`, columns that the source lacks are passed over.
    """
    if not columns:
        return list(examples)
    rows = [
        {key: getattr(e, key) for key in ("id", "group", "variant") if getattr(e, key)}
        | {**e.columns, **e.fields}
        for e in examples
    ]
    values = slice_values(rows, columns, source, required=required)
    return [replace(example, slices=own) for example, own in zip(examples, values, strict=True)]


def slice_values(
    rows: Sequence[Mapping[str, Any]], columns: Sequence[str], source: str, *, required: bool = True
) -> list[dict[str, str]]:
    """Return each row's value in each column. Spellings are merged as those of labels are."""
    headers = list(dict.fromkeys(name for row in rows for name in row))
    found: list[dict[str, str]] = [{} for _ in rows]
    for column in columns:
        names = [name for name in headers if name == column] or [
            name for name in headers if column_key(name) == column_key(column)
        ]
        if not names and required and rows:
            hint = did_you_mean(column, map(str, headers))
            raise UserError(f"{source} has no column '{column}' to slice by. {hint}")
        if not names:
            continue
        cells = [
            cell_text(next((row[name] for name in names if name in row), None)) for row in rows
        ]
        if len(spelling := spelling_of(cells)) > MAX_VALUES:
            raise UserError(
                f"{source}: the column '{column}' has {len(spelling)} values, and one to slice by "
                f"may have {MAX_VALUES}. Put its values into ranges or kinds first."
            )
        for own, cell in zip(found, cells, strict=True):
            own[column] = spelling[label_key(cell)]
    return found


def cell_text(cell: Any) -> str:
    """Return a cell as the name of a slice."""
    if is_empty(cell):
        return EMPTY
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell).lower() if isinstance(cell, bool) else " ".join(str(cell).split())
