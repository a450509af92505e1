"""Setting rows of every slice aside, and writing the rows that `debias` trains and scores on."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from causalnlp.data.data_options import Data
from causalnlp.data.example import Example
from causalnlp.data.holding_out import hold_out
from causalnlp.data.labels import CONFLICT, written_label
from causalnlp.data.tasks import Task
from causalnlp.debiasing.choice import ENOUGH_ROWS
from causalnlp.debiasing.shortcut import Rows
from causalnlp.errors import UserError
from causalnlp.output.writers import write_rows
from causalnlp.recipes.layers import Layer

_SHARES = (0.1, 0.2)  # the least and the most that each of dev and test takes


def with_held_out(rows: Rows, data: Data, task: Task, name: str) -> Rows:
    """Take dev and test rows from the training rows, where there are none, evenly by slice."""
    wanted = [split for split in ("dev", "test") if not rows[split]]
    if isinstance(data.folds, int) and "dev" in wanted:
        wanted.remove("dev")  # the folds stand for it
    if not wanted:
        return rows
    train = rows["train"]
    kinds = [repr((example.label, *example.slices.values())) for example in train]
    share = min(max(ENOUGH_ROWS / min(Counter(kinds).values()), _SHARES[0]), _SHARES[1])
    if "hold_out" in data.model_fields_set:
        share = data.hold_out
    by_kind = [
        replace(e, label=k, id=str(n)) for n, (e, k) in enumerate(zip(train, kinds, strict=True))
    ]
    parts = hold_out(by_kind, task.document, wanted, share, data.hold_out_seed)
    if empty := [split for split in wanted if not parts[split]]:
        raise UserError(
            f"{name} has too few rows, or too few distinct texts, to hold some of each slice out. "
            f"Give a file as data.{empty[0]}."
        )
    return rows | {split: [train[int(e.id)] for e in own] for split, own in parts.items()}


def written(rows: Rows, task: Task, folder: Path) -> Layer:
    """Write each split with its slices as columns. Return the keys under `data` that read them."""
    every = [example for examples in rows.values() for example in examples]
    has_groups = any(example.group for example in every)  # often only the test rows have some
    data: Layer = {}
    for split, examples in rows.items():
        if examples:
            records = ({"group": None} | _record(e) if has_groups else _record(e) for e in examples)
            write_rows(folder / f"{split}.jsonl", records)
            owner = data.setdefault("tests", {}) if split.startswith("tests.") else data
            owner[split.removeprefix("tests.")] = str(folder / f"{split}.jsonl")
    columns: dict[str, str | None] = {name: name for name in (*task.fields, "label")}
    columns["group"] = "group" if has_groups else None
    has_conflict = any(str(example.label).casefold() == CONFLICT for example in every)
    return data | {"columns": columns} | ({"keep_conflict": True} if has_conflict else {})


def _record(example: Example) -> dict[str, Any]:
    own = {key: getattr(example, key) for key in ("id", "group", "variant")}
    own["label"] = written_label(example.label or "")
    if example.span:
        own |= {"start": example.span.start, "end": example.span.end}
    return {**example.slices, **example.fields} | {k: v for k, v in own.items() if v is not None}
