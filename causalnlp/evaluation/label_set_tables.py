"""Recognising a table of predictions in which a row may have several labels."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from causalnlp.data.cell_values import is_scalar
from causalnlp.data.cells import Columns
from causalnlp.data.label_lists import listed, lists_several, with_label_lists
from causalnlp.data.readers.reader import Row, column_key
from causalnlp.data.tasks import field_names


def with_label_sets(
    rows: Sequence[Row], columns: Columns, known: Collection[str]
) -> tuple[Sequence[Row], bool]:
    """Return the rows, and whether their labels and predictions are sets.

    True labels that stand in a yes-or-no column each are gathered into one list. Those columns are
    the ones that the user names, or else the labels of the predictions' probabilities. A cell that
    is one of the `known` labels lists nothing.
    """
    if not (good := [columns.of(row) for row in rows if not row.problem]):
        return rows, False
    first, named = good[0], columns.named.get("label") or ""
    if "label" not in first and "," in named:
        return list(with_label_lists(rows, named, field_names(named))), True
    if all(listed(cells.value("prediction")) is not None for cells in good):
        labels, present = probability_labels(first.row), set(map(column_key, first.row.values))
        if "label" not in first and labels and present >= set(map(column_key, labels)):
            rows = list(with_label_lists(rows, "label", labels))
        return rows, True
    values = (cells.value("label") for cells in good)
    counts = Counter(value if is_scalar(value) else _hashable(value) for value in values)
    return rows, lists_several(counts, [*known, *probability_labels(first.row)])


def _hashable(cell: Any) -> tuple[str, ...] | None:
    return None if (names := listed(cell)) is None else tuple(names)


def probability_labels(row: Row) -> list[str]:
    """Return the labels for which a row of results has probabilities."""
    if isinstance(probabilities := row.values.get("probabilities"), dict):
        return list(map(str, probabilities))
    parts = (str(column).partition("probability_") for column in row.values)
    return [label for before, _, label in parts if label and not before]
