"""`causalnlp.inspect`: what is read from a source, and what is not."""

from collections import Counter
from typing import Any

from causalnlp.data.labels import spelling_of
from causalnlp.data.notes import Kind, Notes
from causalnlp.data.rows import Parser
from causalnlp.data.sources import Source
from causalnlp.data.tasks import DEFAULT_TASK
from causalnlp.recipes.layers import Overrides, reading_options
from causalnlp.registration.registry import Registry

_SHOWN = 5
_KINDS: tuple[Kind, ...] = ("skipped", "repaired", "ignored")


def inspect(
    source: Source,
    options: Overrides | None = None,
    *,
    task: str = DEFAULT_TASK,
    registry: Registry | None = None,
) -> dict[str, Any]:
    """Read a source as `run` would, except that it may lack labels."""
    registry, notes = registry or Registry(), Notes(all_places=True)
    shape, reading = registry.get("task", task), reading_options(options)
    found = Parser(source, shape, registry, reading, "train", "if any", notes).placed_examples()
    names = spelling_of(example.label for _, example in found if example.label)
    labels = [example.label and names[example.label.casefold()] for _, example in found]
    for (where, example), label in zip(found, labels, strict=True):
        if label != example.label:
            notes.add("repaired", "a label is in another letter case", where, "read as one label")
    return {
        "format": notes.format,
        "columns": notes.columns,
        "other_columns": list(dict.fromkeys(name for _, e in found for name in e.columns)),
        "examples": len(found),
        "labels": dict(Counter(filter(None, labels)).most_common()),
        **{kind: {note.reason: note.count for note in notes.of(kind)} for kind in _KINDS},
        "notes": [vars(note) for kind in _KINDS for note in notes.of(kind)],
        "rows": [
            {"where": where, **e.fields, "label": label, "span": e.span and e.span._asdict()}
            for (where, e), label in zip(found[:_SHOWN], labels, strict=False)
        ],
    }
