"""The rows that the user gives to `debias`, and the recipe that reads them once they are sliced."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from causalnlp.data.data_options import SPLITS, Data
from causalnlp.data.sources import Source
from causalnlp.data.tasks import Task, get_task
from causalnlp.debiasing.held_out_rows import written
from causalnlp.debiasing.shortcut import Rows
from causalnlp.errors import UserError, did_you_mean
from causalnlp.recipes.layers import Layer, overlay, override_layer, rows_in_memory
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.registry import Registry
from causalnlp.runs.identity import essential
from causalnlp.runs.plan import recipe_splits


def with_source(overrides: Layer, source: Source, registry: Registry) -> Layer:
    """Return the overrides with a file or rows as `data.train`, or a dataset as `data.name`."""
    if {"name", "train"} & (overrides.get("data") or {}).keys():
        raise UserError("debias takes its training data as its first argument, and not as a key.")
    key = "train"
    if isinstance(source, str) and source in registry.names("dataset"):
        key = "name"
    elif isinstance(source, str) and source.isidentifier() and not Path(source).exists():
        hint = did_you_mean(source, registry.names("dataset"))
        raise UserError(f"'{source}' is neither a file nor a dataset. {hint}")
    return overlay(override_layer({f"data.{key}": source}), overrides)


@dataclass(frozen=True)
class GivenRows:
    """The labelled rows, with nothing held out and no slices."""

    rows: Rows
    names: dict[str, str]
    """What messages call each split."""
    data: Data
    task: Task
    dataset_slices: Sequence[str]
    """The columns that a registered dataset is sliced by."""

    @classmethod
    def read(cls, recipe: Recipe, overrides: Layer, registry: Registry) -> Self:
        data = recipe.data
        whole = data.model_copy(update={"hold_out": 0, "folds": None, "slices": []})
        splits = recipe_splits(recipe.model_copy(update={"data": whole}), registry, overrides)
        rows = {split: getattr(splits, split) for split in SPLITS}
        rows |= {f"tests.{name}": examples for name, examples in splits.tests.items()}
        files = {split: getattr(data, split) for split in SPLITS}
        files |= dict.fromkeys(rows_in_memory(overrides), "the input")
        return cls(
            {split: [e for e in own if e.label is not None] for split, own in rows.items()},
            {split: files.get(split) or str(data.name) for split in rows},
            data,
            get_task(recipe.task, registry),
            registry.get("dataset", data.name).slices if data.name else (),
        )

    def keys_for(self, rows: Rows, folder: Path) -> Layer:
        """Return the keys under `data` for `rows`, which it writes unless a dataset has them."""
        columns = list(rows["train"][0].slices)
        is_dataset = self.data.model_fields_set <= {"name", "slices"} and all(
            len(rows[split]) == len(self.rows[split])
            and all(e.slices == {c: e.columns.get(c) for c in columns} for e in rows[split])
            for split in SPLITS
        )
        if is_dataset and columns == list(self.dataset_slices):
            return {"name": self.data.name}
        keys = {"name": self.data.name} if is_dataset else written(rows, self.task, folder)
        folds = {"folds": self.data.folds} if isinstance(self.data.folds, int) else {}
        return keys | {"slices": columns} | folds


def digest(recipe: Recipe, rows: Rows) -> str:
    """Return a short hash of all that the runs depend on, apart from their seeds."""
    keys = essential(recipe.to_dict()) | {"seed": None, "folds": recipe.data.folds}
    found = hashlib.sha256(json.dumps(keys, sort_keys=True).encode())
    for split in SPLITS:
        for e in rows[split]:
            cells = [split, e.id, e.fields, e.span, e.label, e.group, e.variant, e.slices]
            found.update(json.dumps(cells).encode())
    return found.hexdigest()[:8]
