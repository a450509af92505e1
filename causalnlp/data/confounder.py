"""An observed confounder: columns of the data, ranges of numbers, or words that a row holds."""

import logging
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field, PositiveFloat, StringConstraints, field_validator

from causalnlp.data.example import Example
from causalnlp.data.labels import LabelSet, label_key
from causalnlp.data.readers.reader import column_key
from causalnlp.data.slice_columns import cell_text
from causalnlp.data.words import holding
from causalnlp.errors import UserError
from causalnlp.registration.components import Options

log = logging.getLogger(__name__)

BINS = 4
_MOST_UNBINNED = 10  # distinct numbers, so that stars and small codes stay as they are
_MOST_NAMED = 3

Value = tuple[str, ...]
"""A row's cell in each of a confounder's columns."""
Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Words(Options, coerce_numbers_to_str=True):
    """A column that says whether a row holds one of some words."""

    words: Annotated[list[Word], Field(min_length=1)]
    """Whole words or phrases. Letter case is ignored."""
    field: str | None = None
    """The field to look in. The default is all of them."""

    @field_validator("words", mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return value.split(",") if isinstance(value, str) else value

    def __str__(self) -> str:
        return f"{self.field or 'text'} holds {' or '.join(self.words)}"

    def cell(self, example: Example) -> str:
        """Return `yes` if the example holds one of the words, and otherwise `no`."""
        if self.field is not None and self.field not in example.fields:
            raise UserError(f"there is no field '{self.field}', only: {', '.join(example.fields)}.")
        texts = [example.fields[self.field]] if self.field else example.fields.values()
        return "yes" if any(map(holding(self.words), texts)) else "no"


Column = str | Words
ColumnNames = Column | Annotated[list[Column], Field(min_length=1)]


def column_cells(example: Example, columns: ColumnNames | None) -> Value:
    """Return a row's cells in some columns, or with None in those of `data.slices`.

    A column may also be a field, `label`, `group` or `variant`. Spellings are merged.
    """
    if columns is None:
        if not example.slices:
            raise UserError("name the attribute's column, with data.slices or the option column.")
        return tuple(example.slices.values())
    own = {"label": example.label, "group": example.group, "variant": example.variant}
    given = {**example.columns, **example.fields} | {k: v for k, v in own.items() if v}
    by_key = {column_key(str(name)): value for name, value in given.items()}

    def cell(column: Column) -> str:
        if isinstance(column, Words):
            return column.cell(example)
        if column_key(column) not in by_key:
            names = ", ".join(map(str, given))
            raise UserError(f"the row {example.id} has no column '{column}', only: {names}.")
        return label_key(cell_text(given.get(column, by_key[column_key(column)])))

    return tuple(map(cell, _as_list(columns)))


def columns_title(options: Mapping[str, Any], recipe: Mapping[str, Any]) -> str:
    """Name the columns that a method adjusts for, given its options and its recipe as dicts."""
    named = ConfounderOptions(column=options["column"]).column
    slices = recipe["data"].get("slices") if isinstance(recipe["data"], Mapping) else None
    return " and ".join(map(str, _as_list(named or slices or "data.slices")))


def _as_list(columns: ColumnNames) -> list[Column]:
    return columns if isinstance(columns, list) else [columns]


class Ranges:
    """Puts a column's numbers into ranges with about as many rows each. Other cells stay."""

    def __init__(self, cells: Iterable[str], bins: int | None = BINS) -> None:
        numbers = sorted(n for n in map(_number, cells) if n is not None)
        distinct = sorted(set(numbers))
        self.tops: list[float] = []
        """The highest number of each range but the last. None are needed for a few numbers."""
        if bins and len(distinct) > _MOST_UNBINNED:
            quantiles = (numbers[math.ceil(len(numbers) * n / bins) - 1] for n in range(1, bins))
            self.tops = sorted({min(top, distinct[-2]) for top in quantiles})

    def __call__(self, cell: str) -> str:
        if not self.tops or (number := _number(cell)) is None:
            return cell
        place = bisect_left(self.tops, number)
        above = [f"over {self.tops[place - 1]:.12g}"] if place else []
        below = [f"up to {self.tops[place]:.12g}"] if place < len(self.tops) else []
        return " ".join(above + below)


def _number(cell: str) -> float | None:
    try:
        return number if math.isfinite(number := float(cell)) else None
    except ValueError:
        return None


class ConfounderOptions(Options):
    """The options of a method that adjusts for an observed confounder."""

    column: ColumnNames | None = None
    """A column, `{words: [...]}`, or a list of these, which counts as their combination.

    The default is `data.slices`.
    """
    bins: Annotated[int, Field(ge=2)] | None = BINS
    """How many ranges a column with over ten distinct numbers is cut into. Null keeps each."""
    smoothing: PositiveFloat = 1.0
    """How many rows per label are added to each value's counts, in the labels' overall shares."""


def answers(label: str, labels: Sequence[str]) -> list[str]:
    """Return a row's one label or, if rows may have several, a yes or no for each of `labels`."""
    if not isinstance(label, LabelSet):
        return [label]
    return [f"{name}: {'yes' if name in label.names else 'no'}" for name in labels]


class Confounder:
    """A confounder z, and how the label y goes with it in some rows.

    Where a row may have several labels, each of them is a yes or no that is counted by itself.

    Args:
        options: Which columns it is made of, and how they are counted.
        examples: The rows to count, which are usually the training set.
        labels: The label names, in the order of the logits.

    Attributes:
        name (str): What messages call it.
        sizes (dict): How many rows have each value.
        prior (list[float]): P(y). It counts at least one row with each label, and one without.

    Raises:
        UserError: If a row lacks one of the columns.
    """

    def __init__(
        self, options: ConfounderOptions, examples: Sequence[Example], labels: Sequence[str]
    ) -> None:
        rows = [(row, row.label) for row in examples if row.label is not None]
        cells = [column_cells(row, options.column) for row, _ in rows]
        self._columns = options.column
        self._ranges = [Ranges(own, options.bins) for own in zip(*cells, strict=True)]
        columns = rows[0][0].slices if options.column is None else _as_list(options.column)
        self.name = " and ".join(f"'{column}'" for column in columns)
        values = list(map(self._binned, cells))
        self.sizes = Counter(values)
        self._counts = {value: Counter[str]() for value in self.sizes}
        for (_, label), value in zip(rows, values, strict=True):
            self._counts[value].update(answers(label, labels))
        self._totals = sum(self._counts.values(), Counter[str]())
        has_several = isinstance(rows[0][1], LabelSet)
        self._labels = answers(LabelSet(labels), labels) if has_several else list(labels)
        self._added = options.smoothing * (2 if has_several else len(labels))
        sizes = [max(min(self._totals[label], len(rows) - 1), 1) for label in self._labels]
        self.prior = [size / (max(len(rows), 2) if has_several else sum(sizes)) for size in sizes]

    def value(self, example: Example) -> Value:
        """Look up a row's value of the confounder.

        Args:
            example: A row that has the columns.

        Returns:
            Its cell in each column, with a number given as its range.
        """
        return self._binned(column_cells(example, self._columns))

    def shares(self, value: Value) -> list[float]:
        """Compute P(y | z), smoothed towards P(y).

        Args:
            value: A value z. One that no counted row has gets P(y).

        Returns:
            Each label's probability.
        """
        counts = self._counts.get(value, Counter())
        return [
            (counts[label] + self._added * prior) / (self.sizes[value] + self._added)
            for label, prior in zip(self._labels, self.prior, strict=True)
        ]

    def check(self) -> list[str]:
        """Check that the confounder can be adjusted for, and warn of values that cannot.

        Returns:
            The warning, or nothing if every value occurs with every label.

        Raises:
            UserError: If it has one value, or if no value occurs with two labels.
        """
        if len(self.sizes) == 1:
            raise UserError(
                f"{self.name} is {_shown(*self.sizes)} in every training row, so there is "
                "nothing to adjust for."
            )
        if all(min(self._counts[value].values()) == size for value, size in self.sizes.items()):
            raise UserError(
                f"{self.name} cannot be adjusted for: each of its {len(self.sizes)} values occurs "
                "with only one label, so no training row tells it apart from the label. Add rows "
                "in which a value has another label, or join values."
            )
        absent = {v: self._totals.keys() - self._counts[v] for v, _ in self.sizes.most_common()}
        if not (lacking := [value for value in absent if absent[value]]):
            return []
        said = [
            f"{_shown(value)} never occurs with the label '{min(absent[value])}'"
            for value in lacking[:_MOST_NAMED]
        ]
        if more := len(lacking) - len(said):
            said.append(f"and {more} more lack a label")
        warning = (
            f"some values of {self.name} cannot be adjusted for: {', '.join(said)}. "
            f"That concerns {sum(self.sizes[value] for value in lacking)} of the training rows."
        )
        log.warning("%s", warning)
        return [warning]

    def _binned(self, cells: Value) -> Value:
        return tuple(ranges(cell) for ranges, cell in zip(self._ranges, cells, strict=True))


def _shown(value: Value) -> str:
    return " with ".join(f"'{cell}'" for cell in value)
