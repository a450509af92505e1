"""Telling ARS groups from an ordinary column that happens to be named `group`."""

from causalnlp.data.cells import Cells
from causalnlp.data.reading_notes import warn

_FEWEST_VALUES = 20
_MOST_ROWS_TO_A_VALUE = 10


class GroupColumn:
    """Counts the values of `group`. ARS groups are many and small; kinds of people are not."""

    def __init__(self, source: str) -> None:
        self._source, self._column = source, ""
        self._values: set[str] = set()
        self._rows, self._declared = 0, False

    def count(self, group: str | None, cells: Cells) -> None:
        """Count a row that is kept."""
        if "variant" in cells or cells.columns.named.get("group"):
            self._declared = True
        elif group is not None and len(self._values) < _FEWEST_VALUES:
            self._column = cells.found["group"]
            self._values.add(group)
            self._rows += 1

    def check(self) -> str | None:
        """After the last row, return the column's name, with a warning, if it is ordinary."""
        values = len(self._values)
        if (
            self._declared
            or values >= _FEWEST_VALUES
            or self._rows <= _MOST_ROWS_TO_A_VALUE * values
        ):
            return None
        warn(
            self._source,
            f"the column '{self._column}' has {self._rows} rows and only {values} "
            f"{'value' if values == 1 else 'values'}, so it is read as an ordinary column. If "
            f"they are groups for ARS, give data.columns.group={self._column}",
        )
        return self._column
