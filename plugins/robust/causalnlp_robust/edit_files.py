"""Reading a file of counterfactual edits, and applying them to the rows that they name."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt, TypeAdapter, ValidationError

from causalnlp import Example, Registry, Span, Task, UserError
from causalnlp.toolkit import (
    cell_text,
    column_key,
    is_empty,
    label_key,
    mentions,
    parse_literal,
    read_rows,
)

_SHIPPED = Path(__file__).with_name("edits")
_Place = tuple[NonNegativeInt, NonNegativeInt, str]
_PLACES = TypeAdapter(list[_Place])


def edits_path(file: str) -> Path:
    """Return the path of the shipped edits with that name, or else the name as a path."""
    shipped = {path.stem: path for path in _SHIPPED.glob("*.jsonl")}
    return shipped.get(file, Path(file).expanduser())


def edited_rows(
    path: Path, examples: Sequence[Example], task: Task, labels: Sequence[str]
) -> dict[str, tuple[Example, list[Example]]]:
    """Return, by id, each example that the file edits and its edited forms."""
    rows, counts = {e.id: e for e in examples}, Counter(e.id for e in examples)
    spelt = {label_key(label): label for label in labels}
    found: dict[str, tuple[Example, list[Example]]] = {}
    for row in read_rows(path, Registry()):
        cells = {column_key(str(k)): v for k, v in row.values.items() if not is_empty(v)}
        try:
            if row.problem or not cells.keys() >= {"id", "label"}:
                raise ValueError(row.problem or "an edit needs an id and a label")
            if counts[name := cell_text(cells["id"])] > 1:
                raise ValueError(f"{counts[name]} training rows have the id '{name}'")
            if (label := spelt.get(label_key(cell_text(cells["label"])))) is None:
                raise ValueError(f"the label '{cells['label']}' is none of: {', '.join(labels)}")
            if example := rows.get(name):
                edit = replace(_edited(example, cells, task), label=label)
                found.setdefault(name, (example, []))[1].append(edit)
        except ValueError as error:
            raise UserError(f"{path}, {row.where}: {error}.") from None
    if not found:
        raise UserError(f"{path} has no edit whose id is that of a training row.")
    return found


def _edited(example: Example, cells: Mapping[str, Any], task: Task) -> Example:
    """Apply one edit, which gives whole fields anew, or places in the task's main text."""
    new = {f: str(cells[column_key(f)]) for f in task.fields if column_key(f) in cells}
    places = _places(cells["edits"], example.fields[task.document]) if "edits" in cells else []
    if places:
        new[task.document] = _spliced(example.fields[task.document], places)
    if (fields := {**example.fields, **new}) == example.fields:
        raise ValueError(f"it changes nothing. Give edits, or a new {' or '.join(task.fields)}")
    if task.mention is None or (span := example.span) is None:
        return replace(example, fields=fields)
    term, text = (fields[name] for name in task.mention)
    start = span.start + sum(len(w) - (end - at) for at, end, w in places if end <= span.start)
    marked = example.fields[span.field][span.start : span.end]
    if term == example.fields[task.mention[0]] and text.startswith(marked, start):
        return replace(example, fields=fields, span=Span(span.field, start, start + len(marked)))
    if not (found := mentions(text, term)):
        raise ValueError(f"the edited text no longer has '{term}'")
    nearest = min(found, key=lambda place: abs(place[0] - start))
    return replace(example, fields=fields, span=Span(span.field, *nearest))


def _places(cell: Any, text: str) -> list[_Place]:
    try:
        places = sorted(_PLACES.validate_python(parse_literal(cell) if type(cell) is str else cell))
    except (ValidationError, ValueError):
        raise ValueError('edits must be a list such as [[4, 9, "new words"]]') from None
    ends = [0, *(end for place in places for end in place[:2]), len(text)]
    if any(after < before for before, after in pairwise(ends)):
        raise ValueError(f"its places overlap, or pass the text's {len(text)} characters")
    return places


def _spliced(text: str, places: Sequence[_Place]) -> str:
    for start, end, words in reversed(places):
        text = text[:start] + words + text[end:]
    return text
