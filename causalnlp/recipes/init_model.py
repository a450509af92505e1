"""The recipe key `init`: what a recipe takes from the trained model that it starts from."""

from pathlib import Path
from typing import Any

from causalnlp.data.tasks import DEFAULT_TASK
from causalnlp.errors import UserError
from causalnlp.migrations import read_stored
from causalnlp.output.layout import DESCRIPTION, model_folder
from causalnlp.recipes.layers import Layer, overlay
from causalnlp.recipes.schema import Architecture
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry

_WEIGHT_OPTIONS = ("name", "model", "revision", "lora", "pooling")
"""The keys under `backbone` that say which weights it has."""


def starting_folder(init: str, registry: Registry) -> Path:
    """Return the folder of the model that `init` names. A user's own folder wins."""
    path = Path(init).expanduser()
    if not path.exists() and init in registry.names("model"):
        return Path(registry.get("model", init))
    try:
        return model_folder(path)
    except UserError as error:
        raise UserError(f"init: {error}") from None


def starting_description(init: str, registry: Registry) -> dict[str, Any]:
    """Return the content of that model's `model.json`."""
    return read_stored("model", starting_folder(init, registry) / DESCRIPTION, registry)


def with_start(recipe: Layer, overrides: Layer, registry: Registry) -> Layer:
    """Give a recipe the backbone of its `init`, and that model's graph if it has no branches."""
    init = overrides.get("init", recipe.get("init"))
    if not isinstance(init, str):
        return recipe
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
    if (task := overlay(recipe, overrides).get("task", DEFAULT_TASK)) != start["task"]:
        raise UserError(f"init: '{init}' is for the task '{start['task']}', not '{task}'.")
    return recipe
