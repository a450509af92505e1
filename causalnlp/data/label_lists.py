"""Reading several labels from one row: from a list in a cell, or from a yes-or-no column each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from causalnlp.data.cell_values import as_list, is_scalar, parse_literal, split_cell
from causalnlp.data.labels import label_key
from causalnlp.data.readers.reader import Row, column_key
from causalnlp.data.slice_columns import cell_text

YES_OR_NO = dict.fromkeys(("1", "true", "yes", "y"), True)
YES_OR_NO |= dict.fromkeys(("0", "false", "no", "n"), False)
"""What a cell means, by its `label_key`."""


def listed(cell: Any) -> list[str] | None:
    """Return the names in a list, which a text may spell as JSON or Python. Else return None."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "('", '("')):
        try:
            cell = parse_literal(cell)
        except ValueError:
            return None
    items = as_list(cell)
    if items is None or not all(map(is_scalar, items)):
        return None
    return [cell_text(item) for item in items if str(item).strip()]


def lists_several(cells: Mapping[Any, int], known: Iterable[str]) -> bool:
    """Return whether a label column, as each cell's count, gives any number of labels to a row.

    A list says so unless it has one item. `insult, threat` says so if each of its parts is in
    another cell too, since `Food, drink` may be the name of one label. Such cells in under one
    row of a hundred are more likely mistakes. A `known` cell is one label.
    """
    keys, parts = set(map(label_key, known)), []
    for cell, count in cells.items():
        if label_key(str(cell)) in keys:
            continue
        if (names := listed(cell)) is not None:
            if len(names) != 1:
                return True
        elif isinstance(cell, str):
            parts.append((set(map(label_key, split_cell(cell))), count))
    seen = Counter(name for own, _ in parts for name in own)
    # Some languages write a fraction as 4,5.
    is_number = all(len(own) <= 2 and all(map(str.isdecimal, own)) for own, _ in parts)
    lists = sum(count for own, count in parts if len(own) > 1 and all(seen[x] > 1 for x in own))
    return not is_number and 100 * lists >= max(sum(cells.values()), 1)


def with_label_lists(rows: Iterable[Row], column: str, names: Sequence[str]) -> Iterator[Row]:
    """Yield the rows with one new `column`, which lists those of the `names` that say yes.

    Those columns themselves are dropped. A row that has none of them is left as it is.
    """
    for row in rows:
        keys = {column_key(name): name for name in row.values}
        own = {name: keys.get(column_key(name)) for name in names}
        if row.problem or not any(own.values()):
            yield row
            continue
        cells = {name: cell_text(row.values[key]) for name, key in own.items() if key}
        answers = {name: YES_OR_NO.get(label_key(cell)) for name, cell in cells.items()}
        problem = None
        if unclear := next((name for name in names if answers.get(name) is None), None):
            problem = f"the column '{unclear}' is missing."
            if unclear in cells:
                problem = f"'{unclear}' must be 1 or 0, or yes or no, not '{cells[unclear][:40]}'."
        others = {name: cell for name, cell in row.values.items() if name not in own.values()}
        yield Row(
            row.where, others | {column: [name for name in names if answers.get(name)]}, problem
        )
