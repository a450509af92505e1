"""Splitting a row that has several aspects: in a list, or in columns of their own."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, Literal, NamedTuple

from causalnlp.data.cell_values import as_list, is_empty, is_scalar, parse_literal, split_cell
from causalnlp.data.cells import PLACE, Cells, Columns, Names
from causalnlp.data.numbered_columns import NumberedColumns
from causalnlp.data.readers.reader import Category, Row, column_key
from causalnlp.data.reading_notes import BadRow
from causalnlp.data.spans import is_whole_words, marked_span
from causalnlp.errors import UserError, did_you_mean

Kind = Literal["term", "category", "unnamed"]

_LOOK_AHEAD = 1000  # rows
_NO_ASPECT = "noaspectterm"  # InstructABSA's word
_OPENS_LIST = re.compile(r"""\s*(?:[\[(]\s*['"\[{(\]]|\{\s*['"])""")
_RATING = re.compile(r"(?i)pos.*|neg.*|neu.*|conflict|mixed|none|unknown|not .*|[+-]?\d(\.0)?")
_SENTIMENT = re.compile(r"(?i)pos(itive)?|neg(ative)?|neu(tral)?|conflict|mixed")
_OF_THE_ASPECT = ("label", *PLACE)


class Part(NamedTuple):
    """One aspect of a row, as a row of its own."""

    cells: Cells
    kind: Kind
    cuts_words: bool = False
    """Whether only offsets gave the term, and they mark no whole words."""
    turn: tuple[int, int] | None = None
    """For a term that its row lists more than once: which time this is, from 0, and of how many."""


class Splitter:
    """Splits the rows of one source.

    Args:
        columns: The source's columns.
        names: Our column names, with their aliases.
        mention: The field of the aspect, and that of the text.
        categories: The columns that `data.aspects` names.
        labelled: Whether labels are read.
    """

    def __init__(
        self,
        columns: Columns,
        names: Names,
        mention: tuple[str, str],
        categories: Sequence[str],
        *,
        labelled: bool,
    ) -> None:
        self._columns, self._labelled = columns, labelled
        self._aspect, self._text = mention
        self._categories = {column_key(name): name for name in categories}
        self._seen: dict[str, str] = {}  # every column, by its key
        self._list_column: str | None = None
        self._item_names: Names = {
            self._aspect: names[self._aspect],
            "label": (*names["label"], "labels"),
            "start": (*names["start"], "start_offset", "begin"),
            "end": (*names["end"], "end_offset"),
            "ordinal": (),
            "category": ("aspect_category",),
            "quote": ("text",),
        }
        self._item_columns: dict[tuple[str, ...], Columns] = {}
        self._numbered = NumberedColumns(columns, self._aspect, _OF_THE_ASPECT)

    @property
    def found_aspects(self) -> bool:
        """Whether the source has shown a list of aspects, or the user has named their columns."""
        return bool(self._list_column or self._categories)

    def look_ahead(self, rows: Iterator[Row]) -> Iterator[Row]:
        """Yield the rows, after finding the column of lists, which the first may leave empty."""
        first: list[Row] = []
        if not self._categories and self._columns.keys(self._aspect):
            best = 0
            for row in islice(rows, _LOOK_AHEAD):
                first.append(row)
                with suppress(BadRow):
                    rank, column = self._find_list(self._columns.of(row))
                    if rank > best:
                        best, self._list_column = rank, column
                if best == 2:
                    break
            if not best:
                self._columns.advice[self._aspect] = self._advice(first)
        yield from first
        yield from rows

    def split(self, cells: Cells) -> list[Part] | None:
        """Return a part for each aspect, or None for a plain row, which has just one."""
        if self._categories:
            return self._by_category(cells)
        if sets := self._numbered.sets(cells):
            return self._by_number(cells, sets)
        if self._aspect not in cells and self._list_column is None:
            self._list_column = self._find_list(cells)[1]
        column = cells.found.get(self._aspect, self._list_column)
        if column is None:
            return [] if as_list(cells.value("label")) == [] else None
        value = cells.row.values.get(column)
        items = self._items(cells, column)
        if items is None:
            if (column == self._list_column and is_empty(value)) or _is_no_aspect(value):
                return []
            if self._aspect not in cells:
                raise cells.error(f"'{column}' must be a list, as in the other rows.")
            if self._labelled and _OPENS_LIST.match(str(cells.value("label"))):
                return self._by_name(cells, [value])
            return self._by_comma(cells)
        if all(is_scalar(item) or is_empty(item) for item in items) and self._aspect in cells:
            return self._by_name(cells, items)
        parts = (self._part(cells, [column], self._object(cells, column, item)) for item in items)
        return [part for part in parts if part]

    def applies_to(self, cells: Cells) -> bool:
        """Return whether the row has a column of aspects, or the user has named one."""
        named = self._categories or self._columns.named.get(self._aspect)
        has_column = self._list_column or self._aspect in cells or self._numbered.sets(cells)
        return bool(named or has_column)

    def check(self) -> None:
        """After the last row, refuse a name in `data.aspects` that no row had as a column."""
        absent = [name for key, name in self._categories.items() if key not in self._seen]
        if absent and self._seen and self._labelled:
            raise UserError(
                f"{self._columns.source} has no column '{absent[0]}', which data.aspects names. "
                f"{did_you_mean(absent[0], list(self._seen.values())[:30])}"
            )

    def _by_category(self, cells: Cells) -> list[Part]:
        present = {column_key(column): column for column in cells.row.values}
        self._seen |= {key: str(column) for key, column in present.items()}
        columns = [present[key] for key in self._categories if key in present]
        parts = []
        for key, name in self._categories.items():
            item: dict[str, Any] = {self._aspect: name}
            if key in present or self._labelled:
                item["label"] = cells.row.values[present[key]] if key in present else None
            joined = self._joined(cells, columns, item, {name: name for name in item})
            parts.append(Part(joined, "category"))
        return parts

    def _by_number(self, cells: Cells, sets: Sequence[Mapping[str, str]]) -> list[Part]:
        """Split a row that has several sets of columns, such as `aspect 2` with `label 2`."""
        values, parts = cells.row.values, []
        dropped = [column for columns in sets for column in columns.values()]
        has_labels = self._labelled and any("label" in columns for columns in sets)
        for columns in sets:
            if all(is_empty(values[column]) for column in columns.values()):
                continue
            if is_empty(values[columns[self._aspect]]):
                raise cells.error(f"'{columns[self._aspect]}' is empty.")
            if has_labels and "label" not in columns:
                raise cells.error(
                    f"'{columns[self._aspect]}' has no column for its label. To read only one "
                    f"column of aspects, give data.columns.{self._aspect}=NAME."
                )
            item = {name: values[column] for name, column in columns.items()}
            parts.append(Part(self._joined(cells, dropped, item, {n: n for n in item}), "term"))
        return parts

    def _by_comma(self, cells: Cells) -> list[Part] | None:
        """Split "soup, tea" if its label is "negative, positive". Return None for any other row."""
        label = cells.value("label")
        labels = split_cell(label) if isinstance(label, str) else []
        if len(labels) < 2 or not all(map(_SENTIMENT.fullmatch, labels)):
            return None
        lists = {"label": labels, self._aspect: split_cell(cells.required(self._aspect))}
        if len(lists[self._aspect]) != len(labels):
            return None
        values = {**cells.row.values, **{cells.found[name]: lists[name] for name in lists}}
        listed = Cells(Row(cells.row.where, values), cells.found, cells.columns)
        return self._by_name(listed, lists[self._aspect])

    def _by_name(self, cells: Cells, names: Sequence[Any]) -> list[Part]:
        """Split a list of names, and with it the lists of their labels and offsets."""
        aspects = cells.found[self._aspect]
        lists = {aspects: names}
        for name in _OF_THE_ASPECT if names else ():
            if name not in cells:
                continue
            column = cells.found[name]
            try:
                values = _parallel_list(cells, column, aspects, len(names))
            except BadRow:
                if name == "label" and not self._labelled:
                    continue
                raise
            if values is not None:
                lists[column] = values
        parts = []
        for index, term in enumerate(names):
            if not _is_no_aspect(term):
                own = {column: values[index] for column, values in lists.items()}
                row = Row(cells.row.where, {**cells.row.values, **own})
                parts.append(Part(Cells(row, cells.found, cells.columns), "term"))
        return parts

    def _part(self, cells: Cells, dropped: Collection[str], item: dict[str, Any]) -> Part | None:
        """Return the part for one object of a list, or None if it says that there is no aspect."""
        inside = self._inside(cells, item)
        found = {k: v for k, v in inside.found.items() if k not in ("category", "quote")}
        if (labels := as_list(inside.value("label"))) and len(labels) == 1:
            item[found["label"]] = labels[0]
        if self._aspect not in found and "quote" in inside:
            item[self._aspect] = item.pop(inside.found["quote"])
            found[self._aspect] = self._aspect
        term = (
            Cells(inside.row, found, self._columns).name(self._aspect)
            if self._aspect in found
            else None
        )
        if _is_no_aspect(term):
            return None
        kind: Kind = "category" if isinstance(inside.value(self._aspect), Category) else "term"
        cuts_words = False
        if term in (None, "NULL"):
            start, end = inside.offset("start"), inside.offset("end")
            if term is None and start is not None and end is not None:
                text = cells.required(self._text)
                if not 0 <= start < end or (span := marked_span(text, start, end)) is None:
                    raise cells.error(f"the span {start} to {end} is not inside the {self._text}.")
                item[found["start"]], item[found["end"]] = span
                term, cuts_words = text[span[0] : span[1]], not is_whole_words(text, *span)
            elif term is None and self._aspect not in found and "category" not in inside:
                raise inside.missing(self._aspect)
            else:
                term = inside.name("category")
                kind = "category" if term else "unnamed"
                found = {k: v for k, v in found.items() if k not in PLACE}
            item[found.setdefault(self._aspect, self._aspect)] = term
        return Part(self._joined(cells, dropped, item, found), kind, cuts_words)

    def _inside(self, cells: Cells, item: Mapping[str, Any]) -> Cells:
        """Return an object's cells. `data.columns` may name its keys, as it does a row's."""
        named = self._columns.named
        own = tuple(
            name
            for name, column in named.items()
            if name in self._item_names and (column is None or name not in cells)
        )
        if own not in self._item_columns:
            chosen = {name: named[name] for name in own}
            self._item_columns[own] = Columns(self._columns.source, self._item_names, chosen)
        return self._item_columns[own].of(Row(cells.row.where, item))

    def _joined(
        self,
        cells: Cells,
        dropped: Collection[str],
        item: Mapping[str, Any],
        found: Mapping[str, str],
    ) -> Cells:
        """Return the row's cells with an object's in place of the `dropped` columns."""
        values = {k: v for k, v in cells.row.values.items() if k not in dropped}
        ours = {k: v for k, v in cells.found.items() if v not in dropped and k not in PLACE}
        renamed = {}
        for key, value in item.items():
            renamed[key] = str(key)
            while renamed[key] in values:
                renamed[key] = f"{self._aspect}_{renamed[key]}"
            values[renamed[key]] = value
        for name, key in found.items():
            if not (name in ours and self._columns.named.get(name)):
                ours[name] = renamed[key]
        return Cells(Row(cells.row.where, values), ours, self._columns)

    def _items(self, cells: Cells, column: str) -> list[Any] | None:
        """Return the list in a cell, or None if the cell holds none."""
        value = cells.row.values.get(column)
        if isinstance(value, str):
            if not _OPENS_LIST.match(value) or value.strip() in str(cells.value(self._text)):
                return None
            try:
                value = parse_literal(value)
            except ValueError as error:
                if value.lstrip().startswith("(") or not re.search("['\"]", value):
                    return None
                raise cells.error(f"'{column}' {error}.") from None
        if not isinstance(value, Mapping):
            return as_list(value)
        lists = [as_list(each) for each in value.values()]
        if all(each is not None for each in lists) and len({len(x or ()) for x in lists}) == 1:
            rows = zip(*(each or () for each in lists), strict=True)  # as `datasets` stores them
            return [dict(zip(value, row, strict=True)) for row in rows]
        if "label" in self._inside(cells, value):
            return [value]
        return [{self._aspect: name, "label": label} for name, label in value.items()]

    def _object(self, cells: Cells, column: str, item: Any) -> dict[str, Any]:
        """Return an item of a list as an object. doccano writes one as [start, end, label]."""
        if isinstance(item, Mapping):
            return dict(item)
        span = as_list(item) or []
        if len(span) in (2, 3) and all(str(number).isdecimal() for number in span[:2]):
            return dict(zip(("start", "end", "label"), span, strict=False))
        raise cells.error(
            f"'{column}' must be a list of names, of objects, or of [start, end, label]."
        )

    def _find_list(self, cells: Cells) -> tuple[int, str | None]:
        """Return how sure the column of lists is (0 to 2), and its name. A plain row has none."""
        if self._aspect in cells:
            column = cells.found[self._aspect]
            if is_empty(cells.value(self._aspect)):
                return 0, None
            return 2, None if self._items(cells, column) is None else column
        ranks = {column: self._rank(cells, column) for column in cells.row.values}
        rank = max(ranks.values(), default=0)
        best = [column for column in ranks if ranks[column] == rank]
        if rank and len(best) > 1:
            raise UserError(
                f"{self._columns.source}, {cells.row.where}: both '{best[0]}' and '{best[1]}' "
                f"could list the aspects. Choose with data.columns.{self._aspect}=NAME."
            )
        return rank, best[0] if rank else None

    def _rank(self, cells: Cells, column: str) -> int:
        """Return 2 for a list of terms or labelled spans, 1 for one of categories, or else 0."""
        value = cells.row.values[column]
        if isinstance(value, Mapping) or (isinstance(value, str) and "[" not in value[:20]):
            return 0
        try:
            items = self._items(cells, column)
            inside = self._inside(cells, self._object(cells, column, items[0])) if items else None
        except BadRow:
            return 0
        if inside is None:
            return 0
        if self._aspect in inside or inside.found.keys() >= {"start", "end", "label"}:
            return 2
        return int("category" in inside and "label" in inside)

    def _advice(self, rows: Sequence[Row]) -> str:
        """Return a sentence that suggests `data.aspects`, with the columns that seem to fit."""
        values: dict[str, set[str]] = {}
        ours = self._columns.keys()
        for row in rows:
            for column, value in row.values.items():
                if not is_empty(value) and column_key(column) not in ours:
                    values.setdefault(str(column), set()).add(str(value).strip()[:40])
        rated = [name for name, cells in values.items() if all(map(_RATING.fullmatch, cells))]
        names = ",".join(rated[:30] if len(rated) > 1 else ["NAME", "NAME"])
        return f" If each {self._aspect} has a column of its own, give 'data.aspects=[{names}]'."


def _is_no_aspect(value: Any) -> bool:
    return isinstance(value, str) and value == _NO_ASPECT


def _parallel_list(cells: Cells, column: str, aspects: str, length: int) -> list[Any] | None:
    """Return the list that a cell holds beside a list of aspects, or None for a single value."""
    value = cells.row.values[column]
    if isinstance(value, str) and value.lstrip().startswith(("[", "(")):
        try:
            value = parse_literal(value)
        except ValueError as error:
            raise cells.error(f"'{column}' {error}.") from None
    values = as_list(value)
    if values is not None and len(values) != length:
        raise cells.error(
            f"the lists are of unequal length: '{aspects}' has {length}, and '{column}' has "
            f"{len(values)}."
        )
    return values
