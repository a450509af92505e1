"""Deciding whether two runs are the same, and giving those that differ different folders."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from causalnlp.data.data_options import SPLITS, Data
from causalnlp.errors import UserError
from causalnlp.recipes.layers import Layer, rows_in_memory
from causalnlp.recipes.resolving import resolve
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.registry import Registry
from causalnlp.runs.finished_run import Run

_IGNORED_KEYS = (
    "description",
    "data",
    "device",
    "train.micro_batch",
    "train.checkpoint_minutes",
    "train.log_to",
)


def dotted(values: Any, prefix: str = "") -> dict[str, Any]:
    """Flatten nested mappings, and lists of them, into one mapping with dotted keys."""
    if isinstance(values, list) and any(isinstance(value, Mapping) for value in values):
        values = dict(enumerate(values))
    if not isinstance(values, Mapping):
        return {prefix: values}
    return {
        key: leaf
        for name, value in values.items()
        for key, leaf in dotted(value, f"{prefix}.{name}" if prefix else name).items()
    }


def essential(recipe: Mapping[str, Any]) -> dict[str, Any]:
    """Return the dotted keys of a recipe or layer that affect the result, apart from the data."""
    return {
        key: value
        for key, value in dotted(recipe).items()
        if key not in _IGNORED_KEYS and key.partition(".")[0] not in _IGNORED_KEYS
    }


def recipe_as_run(run: Run) -> dict[str, Any]:
    """Return a finished run's recipe, with the precision that it used."""
    train = run.recipe["train"] | {"precision": run.metrics["device"]["precision"]}
    return run.recipe | {"train": train}


def differences(
    stored: Mapping[str, Any],
    old_hashes: Mapping[str, str | None],
    recipe: Recipe,
    new_hashes: Mapping[str, str | None],
    registry: Registry,
) -> list[str]:
    """List how a recipe, and the splits in `new_hashes`, differ from those that a run stored."""
    try:
        old = resolve(dict(stored), registry).to_dict()
    except UserError as error:
        return [f"its recipe cannot be read here ({error})"]
    new = recipe.to_dict()
    was, now = (
        essential(each) | {"branches": list(each["branches"])} | _training_keys(each["data"])
        for each in (old, new)
    )
    return [
        f"{key} was {was.get(key, 'not set')} and is now {now.get(key, 'not set')}"
        for key in was | now
        if was.get(key) != now.get(key)
    ] + [
        "the model that init names has changed"
        if split == "init"
        else f"the {split} data has changed"
        for split, digest in new_hashes.items()
        if old_hashes.get(split) != digest
    ]


def _training_keys(data: str | Mapping[str, Any]) -> dict[str, Any]:
    """Return the keys under `data` that change a run without changing its rows."""
    given = {} if isinstance(data, str) else data
    return {f"data.{key}": given[key] for key in ("slices", "folds") if given.get(key)}


def default_root(data: Data) -> Path:
    """Return the folder `runs/<data>`."""
    return Path("runs", _safe_name(data.name or Path(str(data.train)).stem))


def sweep_root(data: Data, name: str) -> Path:
    """Return the folder `runs/<data>/sweep-<recipe>`."""
    return default_root(data) / f"sweep-{_safe_name(name)}"


def run_folder(
    root: Path,
    name: str,
    preset: str | None,
    overrides: Layer,
    seed: int,
    hashes: Mapping[str, str | None] | None = None,
) -> Path:
    """Return the folder `<root>/<recipe>[-<preset>][-<a hash of the overrides>]/seed-<n>`.

    Rows in memory have no name to tell them apart, so their `hashes` count among the overrides.
    """
    changed = {key: value for key, value in essential(overrides).items() if key != "seed"}
    data = overrides.get("data")
    if isinstance(data, dict):
        changed |= {f"data.{k}": file for k, file in data.items() if k not in ("name", "tests")}
    if hashes:
        changed |= {f"data.{s}": hashes[s] for s in rows_in_memory(overrides).keys() & SPLITS}
    digest = hashlib.sha256(json.dumps(changed, sort_keys=True, default=str).encode())
    parts = (_safe_name(name), preset, digest.hexdigest()[:6] if changed else None)
    return root / "-".join(filter(None, parts)) / f"seed-{seed}"


def _safe_name(name: str) -> str:
    return re.sub(r"[^\w.+-]", "_", name)
