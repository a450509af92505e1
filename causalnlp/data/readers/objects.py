"""Rows from Python objects: dicts, texts, a DataFrame, or a Hugging Face dataset."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from causalnlp.data.cell_values import as_list, is_empty, is_scalar
from causalnlp.data.readers.reader import Row
from causalnlp.errors import UserError


def object_rows(source: Any, text_column: str = "text") -> Iterator[Row]:
    """Return the rows of a Python object. pandas and datasets are recognised without an import."""
    if hasattr(source, "column_names") and isinstance(source, Mapping):
        raise UserError(f"the input has the splits {', '.join(source)}. Give one of them.")
    if hasattr(source, "notna") and hasattr(source, "columns"):
        if not source.columns.is_unique:
            raise UserError("the input has two columns of one name.")
        source = source.astype(object).where(source.notna(), None).to_dict("records")
    elif hasattr(source, "tolist"):  # a Series or an array
        source = as_list(source)
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise UserError(f"the input must be a file or rows, not a {type(source).__name__}.")
    features = getattr(source, "features", None) or {}
    classes = {column: kind.names for column, kind in features.items() if hasattr(kind, "names")}
    rows = [source] if isinstance(source, Mapping) else source
    return numbered(({text_column: r} if is_scalar(r) or is_empty(r) else r for r in rows), classes)


def numbered(rows: Iterable[Any], classes: Mapping[str, Sequence[str]]) -> Iterator[Row]:
    """Yield numbered rows, with the class numbers in each column of `classes` turned into names."""
    for number, values in enumerate(rows, 1):
        if not isinstance(values, Mapping):
            yield Row(f"row {number}", {}, "a row must be a text, or a dict of columns and values.")
            continue
        named = {
            column: names[values[column]] if values[column] in range(len(names)) else None
            for column, names in classes.items()
            if column in values
        }
        yield Row(f"row {number}", {**values, **named})
