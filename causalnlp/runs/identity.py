"""Deciding whether two runs are the same, by their data and the keys that affect the result."""

from collections.abc import Mapping
from typing import Any

from causalnlp.errors import UserError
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
    "train.record_test",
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
        if was.get(key) != now.get(key) and not (key == "init" and "init" in new_hashes)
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
