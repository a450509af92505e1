"""Finding the further aspects of a row in numbered columns, such as `aspect 2` and `label 2`."""

import re
from collections.abc import Sequence

from causalnlp.data.cells import Cells, Columns
from causalnlp.data.readers.reader import column_key

# As `column_key` spells "Aspect 2", "aspect_2", "Aspect (2)", "Aspect #2" and pandas' "aspect.1".
_NUMBERED = re.compile(r"(.+?)[.#(]?(\d{1,3})\)?")


class NumberedColumns:
    """Groups a source's columns by their number.

    Args:
        columns: The source's columns.
        aspect: The field of the aspect.
        others: The columns that belong to an aspect, such as its label.
    """

    def __init__(self, columns: Columns, aspect: str, others: Sequence[str]) -> None:
        self._aspect = aspect
        self._names = {key: name for name in (aspect, *others) for key in columns.keys(name)}
        self._is_chosen = aspect in columns.named  # the user has said which one column it is
        self._header: tuple[str, ...] = ()
        self._sets: list[dict[str, str]] = []

    def sets(self, cells: Cells) -> list[dict[str, str]]:
        """Return each aspect's columns by our names, or nothing if no such column has a number."""
        if not self._is_chosen and (header := tuple(cells.row.values)) != self._header:
            self._header, self._sets = header, self._find(cells)
        return self._sets

    def _find(self, cells: Cells) -> list[dict[str, str]]:
        by_number: dict[int, dict[str, str]] = {}
        for column in cells.row.values:
            match = _NUMBERED.fullmatch(column_key(column))
            if match and match[1] in self._names:
                by_number.setdefault(int(match[2]), {})[self._names[match[1]]] = column
        numbered = [own for _, own in sorted(by_number.items()) if self._aspect in own]
        if not numbered or self._aspect not in cells:
            return numbered
        names = self._names.values()
        return [{name: cells.found[name] for name in names if name in cells}, *numbered]
