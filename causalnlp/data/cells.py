"""Finding a row's columns by name, and reading their values."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from causalnlp.data import input_limits
from causalnlp.data.cell_values import as_list, is_empty, is_scalar
from causalnlp.data.readers.reader import Row, Unclear, column_key
from causalnlp.data.reading_notes import BadRow
from causalnlp.errors import UserError, did_you_mean

Names = Mapping[str, Sequence[str]]
"""For each of our column names, the others that may stand for it."""

COMMON: Names = {"label": ("gold_label",), "id": (), "group": (), "variant": ()}
PLACE: Names = {"start": ("from",), "end": ("to",), "ordinal": ()}

_IDENTIFIERS = ("id", "group", "variant")  # these may be objects too, such as dates and UUIDs
_NUMBER = re.compile(r"-?\d{1,9}([.,]\d{1,2}|([.,]\d+)?[eE]\+0?\d)?")  # 12, 12.0, 1.2E+01
_NO_NUMBER = ("na", "n/a", "nan", "null", "none")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Columns:
    """Finds our columns among those of a source.

    Args:
        source: The source's name, for messages.
        names: Our columns, each with its aliases.
        named: The user's choice of column for some of ours. None is for no column.
        last_resort: Further aliases, used only if nothing else fits and just one of them does.
    """

    def __init__(
        self,
        source: str,
        names: Names,
        named: Mapping[str, str | None],
        last_resort: Names | None = None,
    ) -> None:
        if unknown := [name for name in named if name not in names]:
            raise UserError(
                f"unknown key 'data.columns.{unknown[0]}'. {did_you_mean(unknown[0], names)}"
            )
        self.source, self.named = source, named
        self.advice: dict[str, str] = {}
        """For some of our columns, a sentence to add to the error that it is missing."""
        taken = {column_key(column) for column in named.values() if column is not None}
        self._keys: dict[str, list[set[str]]] = {}  # in order of preference
        for name, aliases in names.items():
            if name not in named:
                choices = [name], aliases, (last_resort or {}).get(name, ())
                self._keys[name] = [set(map(column_key, each)) - taken for each in choices]
            elif named[name] is not None:
                self._keys[name] = [{column_key(named[name])}, set(), set()]
        self._header: tuple[str, ...] = ()
        self._found: dict[str, str] = {}

    def keys(self, *names: str) -> set[str]:
        """Return every `column_key` that stands for one of the columns named, or for any."""
        choices = (self._keys.get(name, ()) for name in names or self._keys)
        return {key for each in choices for keys in each for key in keys}

    def choose(self, name: str, column: str) -> None:
        """Take a column for one of ours, in place of those that have its usual names."""
        self._keys[name], self._header = [{column_key(column)}, set(), set()], ()

    def of(self, row: Row) -> "Cells":
        """Return a row's cells, or raise `BadRow` if the reader found the row bad."""
        if row.problem:
            raise BadRow(self.source, row.where, row.problem)
        if (header := tuple(row.values)) != self._header:
            self._header, self._found = header, self._find(row)
        return Cells(row, self._found, self)

    def _find(self, row: Row) -> dict[str, str]:
        keys, columns = {column: column_key(column) for column in row.values}, {}
        for name, choices in self._keys.items():
            own, aliased, last = ([c for c, key in keys.items() if key in each] for each in choices)
            found = [column for column in keys if column == self.named.get(name)] or own or aliased
            if len(found) > 1:
                raise UserError(
                    f"{self.source}, {row.where}: both '{found[0]}' and '{found[1]}' could be the "
                    f"column '{name}'. Choose with data.columns.{name}=NAME."
                )
            if found or len(last) == 1:
                columns[name] = (found or last)[0]
        return columns


@dataclass(slots=True)
class Cells:
    """The values of one row under our own column names. Any fault raises `BadRow`."""

    row: Row
    found: Mapping[str, str]
    """The row's column for each of ours that it has."""
    columns: Columns

    def __contains__(self, name: str) -> bool:
        return name in self.found

    def error(self, problem: str) -> BadRow:
        return BadRow(self.columns.source, self.row.where, problem)

    def value(self, name: str) -> Any:
        """Return a cell as the reader gave it, or None if the column is absent."""
        return self.row.values[self.found[name]] if name in self.found else None

    def text(self, name: str) -> str | None:
        """Return a cell as it was typed, or None if it is absent or blank."""
        if name not in self.found:
            if self.columns.named.get(name):
                raise self.missing(name)
            return None
        column = self.found[name]
        value = self.row.values[column]
        if isinstance(value, Unclear):
            raise self.error(value.problem)
        if is_empty(value):
            return None
        if not isinstance(value, str):
            if not (is_scalar(value) or (name in _IDENTIFIERS and not _is_container(value))):
                raise self.error(f"'{column}' must be text, not a {type(value).__name__}.")
            if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
                value = int(value)  # one missing value makes a DataFrame's whole numbers floats
        text = str(value).lower() if isinstance(value, bool) else str(value)
        if len(text) > input_limits.CHARACTERS:
            raise self.error(f"'{column}' {input_limits.TOO_LONG}.")
        if not text.isascii() and _SURROGATE.search(text):
            raise self.error(f"'{column}' holds half of a character, which is not valid Unicode.")
        return text

    def name(self, name: str) -> str | None:
        """Return a cell without the white space around it."""
        text = self.text(name)
        return text and text.strip()

    def required(self, name: str) -> str:
        """Return a cell that must be there and must not be blank."""
        text = self.text(name)
        if text is not None:
            return text
        if name in self.found:
            raise self.error(f"'{self.found[name]}' is empty.")
        raise self.missing(name)

    def offset(self, name: str) -> int | None:
        """Return a cell as a whole number, or None if it is absent or blank."""
        text = self.name(name)
        if text is None or text.casefold() in _NO_NUMBER:
            return None
        if not (_NUMBER.fullmatch(text) and (value := float(text.replace(",", "."))).is_integer()):
            raise self.error(
                f"'{self.found[name]}' must be a whole number, not '{text[:40]}'. If the column "
                f"is not about the aspect's place, give data.columns.{name}=null."
            )
        return int(value)

    def others(self) -> dict[str, Any]:
        """Return the columns that are not ours."""
        used = self.found.values()
        return {column: value for column, value in self.row.values.items() if column not in used}

    def missing(self, name: str) -> BadRow:
        """Return the error for a column that the row lacks."""
        present = ", ".join(str(column)[:40] for column in list(self.row.values)[:30]) or "none"
        cause = "labels are missing: " if name == "label" else ""
        return self.error(
            f"{cause}the column '{self.columns.named.get(name) or name}' is missing. The columns "
            f"are: {present}. If one of them is the {name}, give data.columns.{name}=NAME."
            f"{self.columns.advice.get(name, '')}"
        )


def _is_container(value: Any) -> bool:
    return isinstance(value, Mapping | bytes) or as_list(value) is not None


def without_clashes(ours: Container[str], theirs: Mapping[str, Any]) -> dict[str, Any]:
    """Return the user's columns, with `input_` before any name that one of ours will take."""
    kept = {}
    for column, value in theirs.items():
        name = column
        while name in ours or name in kept or (name != column and name in theirs):
            name = f"input_{name}"
        kept[name] = value
    return kept
