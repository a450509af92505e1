"""Objects inside a row, as columns such as `author.name`."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from causalnlp.data.readers.reader import Row, column_key

_LEVELS = 5
# Feeds that were XML, MongoDB and WordPress wrap a plain value in an object with one of these keys.
_WRAPPERS = {"label", "#text", "$t", "$oid", "$date", "$numberInt", "$numberLong", "rendered"}


class NestedName(str):
    """The name of a column that comes from inside the object `whole`, in the row's `column`."""

    column: Any
    whole: Any


def flattened(row: Row, wanted: Collection[str] = (), kept: Collection[str] = ()) -> Row:
    """Return a row with a column for each value inside its objects.

    `wanted` are the columns that the caller knows, and `kept` those whose objects it reads whole.
    Both are spelt as by `column_key`.
    """
    if not any(map(_has_keys, row.values.values())):
        return row
    values: dict[str, Any] = {}
    for column, cell in row.values.items():
        opens = _has_keys(cell) and column_key(column) not in kept
        leaves = dict(_leaves(str(column), cell, wanted, _LEVELS)) if opens else {}
        if not leaves or any(name != column and name in row.values for name in leaves):
            values[column] = cell
            continue
        for name, value in leaves.items():
            nested = NestedName(name)
            nested.column, nested.whole = column, cell
            values[nested] = value
    return row._replace(values=values)


def nested_again(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return a row's columns with its objects as they were before `flattened`."""
    return dict(
        (name.column, name.whole) if isinstance(name, NestedName) else (name, value)
        for name, value in values.items()
    )


def is_wrapped_value(cell: Any) -> bool:
    """Return whether a cell is an object around one value, such as `{"label": "2"}`."""
    if not isinstance(cell, dict):
        return False
    keys = cell.keys() - {"attributes"}
    return len(keys) == 1 and keys <= _WRAPPERS


def _has_keys(cell: Any) -> bool:
    """Return whether a cell is an object, or is one in parts: `[{"a": {...}}, {"b": {...}}]`."""
    if not isinstance(cell, list):
        return isinstance(cell, dict)
    keys = {
        key
        for part in cell
        if isinstance(part, dict) and len(part) == 1
        for key, value in part.items()
        if isinstance(value, dict)
    }
    return len(keys) == len(cell) > 0


def _leaves(
    name: str, cell: Any, wanted: Collection[str], levels: int
) -> Iterator[tuple[str, Any]]:
    if not (levels and _has_keys(cell)):
        yield name, cell
        return
    is_wrapped = is_wrapped_value(cell)
    for part in cell if isinstance(cell, list) else [cell]:
        for key, value in part.items():
            inner = f"{name}.{key}"
            if is_wrapped and key in _WRAPPERS and column_key(inner) not in wanted:
                inner = name
            yield from _leaves(inner, value, wanted, levels - 1)
