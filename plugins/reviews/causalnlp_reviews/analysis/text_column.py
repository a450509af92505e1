"""Finding the column that holds the reviews, from the names and the cells of a whole file."""

from collections.abc import Mapping, Sequence
from typing import Any

from causalnlp import UserError
from causalnlp.toolkit import is_empty, text_columns


def find_text_column(columns: Mapping[str, Sequence[Any]], source: str) -> str | None:
    """Return the one column that can hold the reviews, if any. Several are an error."""
    fitting = text_columns(columns)
    if len(fitting) > 1:
        listed = ", ".join(f"'{name}' ({_example(columns[name])})" for name in fitting)
        raise UserError(
            f"{source}: several columns hold prose: {listed}. Which has the reviews? "
            "Name it with --text."
        )
    return fitting[0] if fitting else None


def _example(cells: Sequence[Any]) -> str:
    text = next(" ".join(c.split()) for c in cells if isinstance(c, str) and not is_empty(c))
    return repr(text if len(text) <= 40 else f"{text[:40]}…")
