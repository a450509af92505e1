"""Finding a row's columns by name, and reading their values."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from causalnlp.data import limits
from causalnlp.data.readers.base import Row, Unclear, column_key
from causalnlp.errors import UserError, suggest

Names = Mapping[str, Sequence[str]]
"""For each of our column names, the others that may stand for it."""

COMMON: Names = {"label": ("gold_label",), "id": (), "group": (), "variant": ()}

_NUMBER = re.compile(r"-?\d{1,9}([.,]\d{1,2}|[.,]\d+[eE]\+0?\d)?")  # 12, 12.0, 1.2E+01
_NO_NUMBER = ("na", "n/a", "nan", "null", "none")
_SURROGATE = re.compile("[\ud800-\udfff]")


class BadRow(UserError):
    """A fault of one row, after which the next can still be read."""

    def __init__(self, source: str, where: str, problem: str) -> None:
        super().__init__(f"{source}, {where}: {problem}")
        self.where, self.problem = where, problem


class Columns:
    """Which of a source's columns are ours. In `named`, the user says so; None is for none."""

    def __init__(self, source: str, names: Names, named: Mapping[str, str | None]) -> None:
        for name in named.keys() - names.keys():
            raise UserError(f"unknown key 'data.columns.{name}'. {suggest(name, names)}")
        self.source, self.named = source, named
        taken = {column_key(column) for column in named.values() if column is not None}
        # For each of ours: the keys that are looked for first, and those that do otherwise.
        self._keys: dict[str, tuple[set[str], set[str]]] = {
            name: ({column_key(name)} - taken, set(map(column_key, others)) - taken)
            for name, others in names.items()
            if name not in named
        } | {name: ({column_key(to)}, set()) for name, to in named.items() if to is not None}
        self._header: tuple[str, ...] = ()
        self.found: dict[str, str] = {}
        """In the last row."""

    def keys(self) -> set[str]:
        return {key for first, others in self._keys.values() for key in first | others}

    def of(self, row: Row) -> "Cells":
        """Raises `BadRow` if the reader found the row bad."""
        if row.problem:
            raise BadRow(self.source, row.where, row.problem)
        if tuple(row.values) != self._header:
            self._header, self.found = tuple(row.values), self._find(row)
        return Cells(row, self)

    def _find(self, row: Row) -> dict[str, str]:
        keys, columns = {column: column_key(column) for column in row.values}, {}
        for name, (first, others) in self._keys.items():
            found = [column for column in keys if column == self.named.get(name)]
            found = found or [column for column, key in keys.items() if key in first]
            found = found or [column for column, key in keys.items() if key in others]
            if len(found) > 1:
                raise UserError(
                    f"{self.source}, {row.where}: both '{found[0]}' and '{found[1]}' could be the "
                    f"column '{name}'. Choose with data.columns.{name}=NAME."
                )
            if found:
                columns[name] = found[0]
        return columns


class Cells:
    """The values of one row under our own column names. Any fault raises `BadRow`."""

    def __init__(self, row: Row, columns: Columns) -> None:
        self._row, self._source, self._columns = row, columns.source, columns.found
        self._named = columns.named

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def error(self, problem: str) -> BadRow:
        return BadRow(self._source, self._row.where, problem)

    def text(self, name: str) -> str | None:
        """The cell as it was typed, or None if it is absent or blank."""
        if name not in self._columns:
            if self._named.get(name):
                raise self._missing(name)
            return None
        column = self._columns[name]
        value = self._row.values[column]
        if isinstance(value, Unclear):
            raise self.error(value.problem)
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return None
        if isinstance(value, list | tuple | dict | bytes):
            raise self.error(f"'{column}' must be text, not a {type(value).__name__}.")
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
            value = int(value)  # one missing value turns a DataFrame's whole numbers into floats
        text = str(value).lower() if isinstance(value, bool) else str(value)
        if len(text) > limits.CHARACTERS:
            raise self.error(f"'{column}' {limits.TOO_LONG}.")
        if _SURROGATE.search(text):
            raise self.error(f"'{column}' holds half of a character, which is not valid Unicode.")
        return text if text.strip() else None

    def name(self, name: str) -> str | None:
        """The cell without the white space around it."""
        text = self.text(name)
        return text and text.strip()

    def required(self, name: str) -> str:
        text = self.text(name)
        if text is not None:
            return text
        if name in self._columns:
            raise self.error(f"'{self._columns[name]}' is empty.")
        raise self._missing(name)

    def offset(self, name: str) -> int | None:
        text = self.name(name)
        if text is None or text.casefold() in _NO_NUMBER:
            return None
        if not (_NUMBER.fullmatch(text) and (value := float(text.replace(",", "."))).is_integer()):
            raise self.error(
                f"'{self._columns[name]}' must be a whole number, not '{text[:40]}'. If the column "
                f"is not about the aspect's place, give data.columns.{name}=null."
            )
        return int(value)

    def others(self) -> dict[str, Any]:
        """The columns that are not ours."""
        used = self._columns.values()
        return {column: value for column, value in self._row.values.items() if column not in used}

    def _missing(self, name: str) -> BadRow:
        present = ", ".join(str(column)[:40] for column in list(self._row.values)[:30]) or "none"
        cause = "labels are missing: " if name == "label" else ""
        return self.error(
            f"{cause}the column '{self._named.get(name) or name}' is missing. The columns are: "
            f"{present}. If one of them is the {name}, give data.columns.{name}=NAME."
        )


def beside(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> dict[str, Any]:
    """The user's columns, with `input_` before any name that one of ours is about to take."""
    kept = {}
    for column, value in theirs.items():
        name = column
        while name in ours or name in kept or (name != column and name in theirs):
            name = f"input_{name}"
        kept[name] = value
    return kept
