"""A survey of a source's columns, which tells those of the text and of the label."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

from causalnlp.data import input_limits
from causalnlp.data.cell_values import as_list, is_empty, is_scalar
from causalnlp.data.label_column import is_number
from causalnlp.data.label_lists import YES_OR_NO, listed, lists_several
from causalnlp.data.labels import label_key
from causalnlp.data.readers.reader import Row, column_key
from causalnlp.data.readers.text_columns import mean_words, name_in_words, text_columns
from causalnlp.data.spans import mentions
from causalnlp.errors import UserError

FIRST_ROWS = 1000

_LABEL_NAME = re.compile(
    r"\b(labels?|sentiment|polarity)$"
    r"|^(label|class|classes|targets?|y|gold|verdict|ground truth)( (id|index|name))?$"
)
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}")
_TERM_WORDS, _TERM_SHARE = 3, 0.8
_FEW_ROWS = 20  # in which no label need repeat
_NO_LABEL_NAME = re.compile(
    r"\b(source|origin|site|platform|channel|domain|department|dataset|split|fold|batch|lang"
    r"|language|country|region|city|location|author|user|username|annotator|worker|name|gender|sex"
    r"|race|age|group|variant|date|time|timestamp|year|month|created|url|index|idx|id|uid|uuid"
    r"|unnamed|column \d+|length|weight|confidence|keyword|title)s?\b"
)
"""A name with one of these words says where a row comes from, and not what it is."""


class ColumnSurvey:
    """The first cells of each column, and all its distinct cells if they are few enough for labels.

    A source that cannot be read to its end is surveyed as far as it can. Its reader will say why.
    """

    def __init__(self, source: str, rows: Iterable[Row]) -> None:
        self._source, self._rows = source, 0
        self.first: dict[str, list[Any]] = {}
        self._first_rows: list[Mapping[str, Any]] = []
        self._distinct: dict[str, Counter[Any]] = {}
        with suppress(UserError):
            for row in (row for row in rows if not row.problem):
                self._rows += 1
                if self._rows <= FIRST_ROWS:
                    self._first_rows.append(row.values)
                for name, cell in row.values.items():
                    self._add(str(name), cell)

    def _add(self, name: str, cell: Any) -> None:
        if name not in self.first:
            self.first[name], self._distinct[name] = [], Counter()
        if self._rows <= FIRST_ROWS:
            self.first[name].append(cell)
        if len(distinct := self._distinct[name]) <= input_limits.LABELS and not is_empty(cell):
            if is_scalar(cell):
                distinct[cell] += 1
            elif (items := as_list(cell)) is not None and all(map(is_scalar, items)):
                distinct[tuple(items)] += 1

    def named(self, names: Iterable[str]) -> str | None:
        """Return the column with the first of some names that any has, however it is spelt."""
        columns = {column_key(column): column for column in self.first}
        return next((columns[key] for key in map(column_key, names) if key in columns), None)

    def texts(self, taken: Collection[str | None]) -> list[str]:
        """Return the columns that may hold texts, other than the `taken` ones."""
        free = {name: cells for name, cells in self.first.items() if name not in taken}
        return [name for name in text_columns(free | {"": []}) if not _is_called_label(name)]

    def text(self, taken: Collection[str | None]) -> str | None:
        """Return the one column that holds the text, if any does. Several are an error."""
        found = self.texts(taken) or [
            name
            for name, cells in self.first.items()
            if name not in taken and mean_words(cells) >= 2 and not self._repeats(name)
        ]
        if len(found) > 1:
            raise UserError(
                f"{self._source}: several columns hold texts: {', '.join(found)}. To read them "
                f"together, give --fields {','.join(found)}. To read one, give --fields {found[0]}."
            )
        return found[0] if found else None

    def label(self, taken: Collection[str | None]) -> str | None:
        """Return the one column that holds the labels, if any does. Several are an error."""
        free = [name for name in self.first if name not in taken and not self._holds_dates(name)]
        unexplained = [name for name in free if not _NO_LABEL_NAME.search(name_in_words(name))]
        found = (
            list(filter(_is_called_label, free))
            or [
                name
                for name in unexplained
                if len(self._distinct[name]) > 1 and self._repeats(name)
            ]
            or [name for name in unexplained if self._holds_numbers(name)][:1]  # it gets a message
            or (unexplained if self._rows < _FEW_ROWS else [])
        )
        if len(found) > 1:
            raise UserError(
                f"{self._source}: several columns could hold the labels: {', '.join(found)}. "
                f"Choose one, as in data.columns.label={found[0]}.{self._other_readings(found)}"
            )
        return found[0] if found else None

    def terms_of(self, text: str, taken: Collection[str | None]) -> str | None:
        """Return a column, other than the `taken` ones, of a few words from each row's text."""
        for name in self.first:
            pairs = [(row.get(text), row.get(name)) for row in self._first_rows]
            pairs = [(whole, term) for whole, term in pairs if not is_empty(term)]
            if (
                name in taken
                or len(self._distinct[name]) < 2
                or 2 * len(pairs) < len(self.first[text])
            ):
                continue
            is_short = 0 < mean_words(self.first[name]) <= _TERM_WORDS
            if is_short and sum(_is_term(*pair) for pair in pairs) >= _TERM_SHARE * len(pairs):
                return name
        return None

    def decides_label(self, column: str, text: str, label: str) -> bool:
        """Return whether texts have different labels for different cells of a column.

        One text in fifty must, since a large file of plain texts has a few such slips too.
        """
        rows: dict[str, set[tuple[str, str]]] = {}
        for row in self._first_rows:
            own = str(row.get(column)), label_key(str(row.get(label)))
            rows.setdefault(str(row.get(text)), set()).add(own)
        differing = [
            own
            for own in rows.values()
            if len({term for term, _ in own}) > 1 and len({name for _, name in own}) > 1
        ]
        return 50 * len(differing) >= len(rows)

    def lists_labels(self, column: str, known: Collection[str]) -> bool:
        """Return whether a column gives several labels to a row. `known` cells are one label."""
        return lists_several(self._distinct[column], known)

    def longest(self, columns: Iterable[str]) -> str:
        """Return the column whose first cells have the most characters."""
        return max(columns, key=lambda name: sum(len(str(cell)) for cell in self.first[name]))

    def _repeats(self, name: str) -> bool:
        """Return whether a column has few values, as one of labels has, or lists of names."""
        distinct = self._distinct[name]
        few = len(distinct) <= min(max(self._rows // 2, 2), input_limits.LABELS)
        return few or all(listed(cell) is not None for cell in distinct)

    def _holds_dates(self, name: str) -> bool:
        """Return whether a column has nothing but dates, as an empty one has too."""
        return all(_DATE.match(str(cell)) for cell in self._distinct[name])

    def _holds_numbers(self, name: str) -> bool:
        return all(is_number(str(cell)) for cell in self._distinct[name])

    def _other_readings(self, columns: list[str]) -> str:
        keys = {name: {label_key(str(cell)) for cell in self._distinct[name]} for name in columns}
        if len(binary := [name for name in columns if keys[name] <= YES_OR_NO.keys()]) > 1:
            return f" For a yes or no for each, give data.columns.label={','.join(binary)}."
        if set.intersection(*keys.values()):
            return f" If each is an aspect, give 'data.aspects=[{','.join(columns)}]'."
        return ""


def _is_term(text: Any, term: Any) -> bool:
    if not (isinstance(text, str) and isinstance(term, str)):
        return False
    return len(term.strip()) < len(text.strip()) and bool(mentions(text, term.strip()))


def _is_called_label(name: str) -> bool:
    return bool(_LABEL_NAME.search(name_in_words(name)))
