"""The recipe key `init`: what a recipe takes from the trained model that it starts from."""

from pathlib import Path
from typing import Any

from causalnlp.data.tasks import DEFAULT_TASK
from causalnlp.errors import UserError, prefixing_errors
from causalnlp.migrations import read_stored
from causalnlp.output.layout import DESCRIPTION, model_folder
from causalnlp.output.model_files import MANIFEST
from causalnlp.recipes.layers import Layer, overlay
from causalnlp.recipes.model_names import named_folder, pinned
from causalnlp.recipes.schema import Architecture
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry

_WEIGHT_OPTIONS = ("name", "model", "revision", "lora", "pooling")
"""The keys under `backbone` that say which weights it has."""


def starting_folder(init: str, registry: Registry) -> Path:
    """Return the folder of the trained model that `init` names."""
    with prefixing_errors("init"):
        folder = named_folder(init, registry)
        if (folder / MANIFEST).is_file():
            raise UserError(f"'{init}' is an export, which cannot be trained. Name its run.")
        return model_folder(folder)


def starting_description(init: str, registry: Registry) -> dict[str, Any]:
    """Return the content of that model's `model.json`."""
    return read_stored("model", starting_folder(init, registry) / DESCRIPTION, registry)


def with_init(recipe: Layer, overrides: Layer, registry: Registry) -> Layer:
    """Apply the overrides to a recipe, after giving it the backbone of its `init`, if it has one.

    A recipe without branches also gets that model's graph. A name on the Hub is pinned to its
    commit, so that the whole run reads one version of the model.
    """
    if not isinstance(init := overrides.get("init", recipe.get("init")), str):
        return overlay(recipe, overrides)
    init = pinned(init)
    stored = validate(Architecture, starting_description(init, registry)["architecture"])
    start = stored.model_dump(mode="json")
    fixed = {key: value for key, value in start["backbone"].items() if key in _WEIGHT_OPTIONS}
    asked = overrides.get("backbone")
    for key, value in fixed.items():
        if isinstance(asked, dict) and asked.get(key, value) != value:
            raise UserError(
                f"backbone.{key} cannot change: '{init}', which init names, has {value}. "
                "To train from scratch, choose a recipe without init."
            )
    backbone = overlay({"backbone": start["backbone"]}, {"backbone": recipe.get("backbone", {})})
    if backbone["backbone"].get("name") != fixed["name"]:
        backbone = {"backbone": start["backbone"]}
    recipe = recipe | overlay(backbone, {"backbone": fixed})
    if "branches" not in recipe:
        recipe = overlay(start, recipe)
    recipe = overlay(recipe, overrides) | {"init": init}
    if (task := recipe.get("task", DEFAULT_TASK)) != start["task"]:
        raise UserError(f"init: '{init}' is for the task '{start['task']}', not '{task}'.")
    return recipe
