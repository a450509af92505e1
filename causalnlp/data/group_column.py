"""Telling whether a column `group` ties each row to its rewrites, as the score ARS needs."""

from causalnlp.data.cells import Cells
from causalnlp.data.reading_notes import warn

_FEWEST_VALUES = 20
_LARGEST_MEAN_SIZE = 10


class GroupColumn:
    """Counts its values. ARS groups are many and small, unlike groups such as women and men."""

    def __init__(self, source: str) -> None:
        self._source, self._column = source, ""
        self._values: set[str] = set()
        self._rows, self._declared = 0, False

    def count(self, group: str | None, cells: Cells) -> None:
        """Count a row that is kept."""
        if "variant" in cells or cells.columns.named.get("group"):  # the user has named it
            self._declared = True
        elif group is not None and len(self._values) < _FEWEST_VALUES:
            self._column = cells.found["group"]  # as the file spells it
            self._values.add(group)
            self._rows += 1

    def name_if_not_ars(self) -> str | None:
        """At the end, return the column's name, with a warning, unless it holds ARS groups."""
        values = len(self._values)
        if self._declared or values >= _FEWEST_VALUES or self._rows <= _LARGEST_MEAN_SIZE * values:
            return None
        warn(
            self._source,
            f"the column '{self._column}' has {self._rows} rows and only {values} "
            f"{'value' if values == 1 else 'values'}, so it is read as an ordinary column. If "
            f"they are groups for ARS, give data.columns.group={self._column}",
        )
        return self._column
