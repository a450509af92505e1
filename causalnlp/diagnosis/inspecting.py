"""`causalnlp.inspect`: what is read from a source, and what is not."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from causalnlp.data.example import Example
from causalnlp.data.label_column import warn_of_unused_keys
from causalnlp.data.labels import label_key, label_names, respelt, spelling_of, written_label
from causalnlp.data.parser import Parser
from causalnlp.data.reading_notes import Kind, Notes
from causalnlp.data.sources import Source
from causalnlp.data.task_finding import find_task
from causalnlp.data.tasks import TaskSpec
from causalnlp.recipes.layers import Overrides, reading_options
from causalnlp.registration.registry import Registry

_SHOWN = 5
_KINDS: tuple[Kind, ...] = ("skipped", "repaired", "ignored")


def inspect(
    source: Source,
    options: Overrides | None = None,
    *,
    task: TaskSpec | None = None,
    fields: str | Sequence[str] | None = None,
    registry: Registry | None = None,
) -> dict[str, Any]:
    """Read a source as `run` would, and report what was read, skipped and repaired.

    Args:
        source: A file or rows. They need no labels.
        options: How to read it, as in `["data.columns.text=Comment"]`.
        task: A registered task's name. By default, the task follows from the columns.
        fields: In place of a task, the columns that hold the texts.
        registry: The plugins to use. By default, the installed ones.

    Returns:
        What `causalnlp inspect --json` prints: the `format`, the `task`, the `columns` used and
        the `other_columns`, the number of `records` (rows, lines or sentences), of `examples` and
        of each of the `labels`, what was `skipped`, `repaired` and `ignored` (with places under
        `notes`), and the first `rows`.

    Example:
        ```python
        found = causalnlp.inspect("reviews.csv", ["data.aspects=[food,service]"])
        print(found["labels"], found["skipped"])
        ```
    """
    registry, notes = registry or Registry(), Notes(all_places=True)
    reading = reading_options(options)
    its_task, source = find_task(source, registry, reading, task=task, fields=fields)
    parser = Parser(source, its_task, registry, reading, "train", labels="if any", notes=notes)
    # The first examples are kept by label, since the last checks may drop all rows of a label.
    first: dict[str | None, list[tuple[int, str, Example]]] = {}
    other_columns: dict[str, Any] = {}
    records, read, place, examples = 0, 0, None, Counter[str | None]()
    for row, entries in parser.records():
        records, place = records + (row.where != place), row.where
        for example, _, _ in entries:
            examples[example.label] += 1
            read += 1
            other_columns |= example.columns
            if len(shown := first.setdefault(example.label, [])) < _SHOWN:
                shown.append((read, row.where, example))
    column = parser.label_column
    warn_of_unused_keys(parser.name, reading.labels, column.used_keys)
    spellings = spelling_of(column.counts)
    names = {label: spellings[label_key(label)] for label in column.counts}
    labels = Counter[str]()
    for label, count in column.counts.items():
        labels[names[label]] += count
    for label, where in column.places([label for label, name in names.items() if label != name]):
        how = (
            "in another letter case"
            if label.lower() == names[label].lower()
            else "spelt another way"
        )
        notes.add("repaired", f"a label is {how}", where, "read as one label")
    good = [label for label in examples if column.left_out.keys().isdisjoint(label_names(label))]
    kept = sorted(e for label in good for e in first[label])
    return {
        "format": notes.format,
        "task": its_task.spec,
        "columns": notes.columns,
        "other_columns": [*other_columns, *filter(None, [parser.non_ars_group_column])],
        "records": records,
        "examples": sum(examples[label] for label in good),
        "labels": dict(labels.most_common()),
        **{kind: {note.reason: note.count for note in notes.of(kind)} for kind in _KINDS},
        "notes": [vars(note) for kind in _KINDS for note in notes.of(kind)],
        "rows": [
            {
                "where": where,
                **example.fields,
                "label": example.label and written_label(respelt(example.label, spellings)),
                "span": example.span and example.span._asdict(),
            }
            for _, where, example in kept[:_SHOWN]
        ],
    }
