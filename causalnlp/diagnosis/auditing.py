"""`causalnlp.audit`: how far shortcuts go in a dataset. No encoder is needed."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any

from causalnlp.data.example import Example
from causalnlp.data.holding_out import plain
from causalnlp.data.labels import label_names, spelling_of, with_labels
from causalnlp.data.parser import read_examples
from causalnlp.data.reading_notes import warn
from causalnlp.data.sources import Source, source_name
from causalnlp.data.task_finding import find_task
from causalnlp.data.tasks import TaskSpec, field_names, fixed_categories, task_title
from causalnlp.diagnosis.advice import Audit, advice, debias_command
from causalnlp.diagnosis.shortcuts import FOLDS, find_shortcuts
from causalnlp.errors import UserError, did_you_mean
from causalnlp.recipes.layers import Overrides, reading_options
from causalnlp.registration.registry import Registry

_LISTED_IDS = 5
_TINY_BELOW = 20  # rows of a label


def audit(
    source: Source,
    options: Overrides | None = None,
    *,
    against: Sequence[Source] = (),
    task: TaskSpec | None = None,
    fields: str | Sequence[str] | None = None,
    registry: Registry | None = None,
) -> dict[str, Any]:
    """Find what gives the label away in labelled data, without an encoder.

    Args:
        source: A file, rows, or the name of a dataset, whose training split is audited.
        options: How to read the files, as in `["data.columns.text=Comment"]`.
        against: Other files or sets of rows, in which each finding is checked, and which are
            searched for texts of `source`. A dataset's own dev and test splits always are.
        task: The task whose fields the rows have. By default, the columns decide.
        fields: The columns that hold the texts, in place of a task.
        registry: The plugins to use. By default, the installed ones.

    Returns:
        What `causalnlp audit --json` prints. `words`, `columns` and `fields` list what goes with
        a label beyond chance, strongest first, and `command` is the `debias` command to run. There
        are also the `length` of each field, the accuracy from each field `alone` and of the
        `majority` class, `repeated`, `contradictory` and `leaked` rows, and `advice`.

    Example:
        ```python
        report = causalnlp.audit("train.csv", against=["test.csv"])
        print([found["word"] for found in report["words"] if found["holds"] is False])
        ```
    """
    registry, reading = registry or Registry(), reading_options(options)
    against = [against] if isinstance(against, str | Path) else against
    others = {_title(other, number): other for number, other in enumerate(against, 1)}
    given = str(source) if isinstance(source, str | Path) else "FILE"
    data, flags = f"data.train={given}", _task_flags(task, fields)
    if isinstance(source, str) and source in registry.names("dataset"):
        data, flags, dataset = f"data={source}", [], registry.get("dataset", source)
        splits = {split: dataset.split(split) for split in ("dev", "test")}
        others = {split: rows for split, rows in splits.items() if rows is not None} | others
        source, task = dataset.split("train"), dataset.task
    elif isinstance(source, str) and source.isidentifier() and not Path(source).exists():
        hint = did_you_mean(source, registry.names("dataset"))
        raise UserError(f"'{source}' is neither a file nor a dataset. {hint}")
    shape, source = find_task(source, registry, reading, task=task, fields=fields)
    examples = read_examples(source, shape, registry, reading, "train")
    labels = _spellings(examples)
    examples = with_labels(examples, labels.values(), source_name(source))
    texts = _grouped_by(examples, lambda example: plain(example.fields[shape.document]))
    if len({example.label for example in examples}) < 2 or len(texts) < FOLDS:
        raise UserError(
            f"{source_name(source)}: an audit needs two labels and {FOLDS} distinct texts."
        )
    held_out = {}
    for name, other in others.items():
        rows = read_examples(other, shape, registry, reading, "test", used_label_keys=set())
        own = _spellings(rows)
        if unknown := [label for key, label in own.items() if key not in labels]:
            hint = f"If it is another name for one, give data.labels.{unknown[0]}=NAME"
            warn(name, f"'{unknown[0]}' is no label of the audited rows. {hint}")
        held_out[name] = with_labels(rows, (own | labels).values(), name)
    counts = Counter(name for example in examples for name in label_names(example.label))
    report: dict[str, Any] = {
        "examples": len(examples),
        "texts": len(texts),
        "labels": dict(counts.most_common()),
        "imbalance": max(counts.values()) / min(counts.values()),
        "tiny_labels": [label for label, count in counts.most_common() if count < _TINY_BELOW],
        **find_shortcuts(examples, shape, held_out),
        "one_label": _one_label(examples, shape.mention[0]) if shape.mention else None,
        "disagreeing": _disagreeing(texts) if shape.mention else None,
        **_duplicates(examples),
        "leaked": {
            name: _leaked(rows, examples, shape.document) for name, rows in held_out.items()
        },
    }
    options_given = reading.model_dump(exclude_defaults=True).items()
    words = [f"data.{k}={json.dumps(v, ensure_ascii=False)}" for k, v in options_given]
    categories = fixed_categories(examples, shape)
    found = Audit(report, task_title(shape.spec), shape, categories, [data, *words])
    command = debias_command([given, *words, *flags], report["proposal"])
    return report | {"advice": advice(found, registry), "command": command}


def _title(source: Source, number: int) -> str:
    return str(source) if isinstance(source, str | Path) else f"set {number}"


def _task_flags(task: TaskSpec | None, fields: str | Sequence[str] | None) -> list[str]:
    """Return the flags that give another command the task which the user gave."""
    if isinstance(task, str):
        return ["--task", task]
    names = task["fields"] if task else fields
    return ["--fields", ",".join(field_names(names))] if names else []


def _spellings(examples: Sequence[Example]) -> dict[str, str]:
    return spelling_of(name for example in examples for name in label_names(example.label))


def _grouped_by(
    examples: Iterable[Example], key: Callable[[Example], Hashable]
) -> list[list[Example]]:
    groups = defaultdict(list)
    for example in examples:
        groups[key(example)].append(example)
    return list(groups.values())


def _one_label(examples: Sequence[Example], field: str) -> dict[str, Any]:
    """Count the values that always have the same label, and those of them that occur once."""
    values = _grouped_by(examples, lambda example: plain(example.fields[field]))
    steady = [rows for rows in values if len({row.label for row in rows}) == 1]
    once = sum(len(rows) == 1 for rows in steady)
    return {"values": len(steady), "share": 100 * len(steady) / len(values), "seen_once": once}


def _disagreeing(texts: Sequence[Sequence[Example]]) -> dict[str, Any]:
    several = [rows for rows in texts if len(_grouped_by(rows, _inputs)) > 1]
    mixed = [rows for rows in several if len({row.label for row in rows}) > 1]
    return {
        "texts": len(mixed),
        "share": 100 * len(mixed) / len(texts),
        "with_several": len(several),
        "share_of_rows": 100 * sum(map(len, mixed)) / sum(map(len, texts)),
    }


def _inputs(example: Example) -> Hashable:
    """Return what a model sees of an example, without regard to letter case and spacing."""
    before = example.span and plain(example.fields[example.span.field][: example.span.start])
    return (*map(plain, example.fields.values()), before)


def _duplicates(examples: Sequence[Example]) -> dict[str, Any]:
    alike = _grouped_by(examples, _inputs)
    repeats = [
        r for rows in alike for same in _grouped_by(rows, lambda row: row.label) for r in same[1:]
    ]
    torn = [row for rows in alike if len({each.label for each in rows}) > 1 for row in rows]
    return {"repeated": _count_and_ids(repeats), "contradictory": _count_and_ids(torn)}


def _leaked(held_out: Sequence[Example], seen: Sequence[Example], field: str) -> dict[str, Any]:
    texts = {plain(example.fields[field]) for example in seen}
    return _count_and_ids(
        [example for example in held_out if plain(example.fields[field]) in texts]
    )


def _count_and_ids(rows: Sequence[Example]) -> dict[str, Any]:
    return {"examples": len(rows), "ids": [row.id for row in rows[:_LISTED_IDS]]}
