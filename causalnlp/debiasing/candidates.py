"""The recipes that `debias` compares: a plain one, and those that plugins offer for a shortcut."""

import logging
import math
from dataclasses import dataclass
from pathlib import Path

from causalnlp.debiasing.choice import PLAIN
from causalnlp.debiasing.shortcut import Shortcut
from causalnlp.errors import UserError
from causalnlp.output.files import atomically
from causalnlp.output.progress import without_warnings
from causalnlp.recipes import yaml_text
from causalnlp.recipes.layers import Layer, overlay, override_layer
from causalnlp.recipes.resolving import load_recipe
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.registry import Registry
from causalnlp.runs.plan import make_plan, recipe_splits

log = logging.getLogger(__name__)

_FROM_SCRATCH = {
    "backbone": {"name": "transformer", "model": "google-bert/bert-base-uncased"},
    "branches": {"fused": {}},
}
_FEWEST_STEPS = 120  # with fewer, a pretrained encoder has not yet learned the task


@dataclass(frozen=True)
class Candidates:
    """The recipes by name, with the plain one last."""

    recipes: dict[str, Recipe]
    default: str
    """The method to take where the dev rows cannot decide."""
    left_out: dict[str, str]
    """Why each of the other offered methods cannot be trained here."""

    def write(self, folder: Path) -> list[Path]:
        """Write each recipe as `NAME.yaml`, and return the files."""
        files = {name: folder / f"{name}.yaml" for name in self.recipes}
        for name, path in files.items():
            with atomically(path) as file:
                file.write_text(yaml_text.dump(self.recipes[name].to_dict()), "utf-8")
        return list(files.values())


def plain_recipe(overrides: Layer, preset: str | None, registry: Registry) -> Recipe:
    """Return the model without any method. With `init`, it has the graph of that model."""
    if preset is None:
        is_named = overrides.get("init") or "model" in (overrides.get("backbone") or ())
        preset = "short" if is_named else "small"
    start = {} if overrides.get("init") else _FROM_SCRATCH
    recipe = {"description": "It is trained with no regard to the shortcut.", **start}
    return load_recipe(recipe, overrides, preset, registry)


def with_enough_steps(recipe: Recipe, rows: int, overrides: Layer) -> Recipe:
    """Lengthen the training on a small file, unless the user has said how long it is."""
    train, given = recipe.train, overrides.get("train") or {}
    steps = train.epochs * math.ceil(rows / train.batch_size)
    if steps >= _FEWEST_STEPS or {"epochs", "min_steps"} & given.keys():
        return recipe
    longer = train.model_copy(update={"min_steps": _FEWEST_STEPS})
    return recipe.model_copy(update={"train": longer})


def find_candidates(plain: Recipe, shortcut: Shortcut, registry: Registry) -> Candidates:
    """Ask the plugins for methods, and keep those that can be trained on these rows."""
    recipes, defaults, left_out = {}, [], {}
    with without_warnings():
        splits = recipe_splits(plain, registry, {})
        make_plan("the plain model", None, plain, splits, registry)
    for name in dict.fromkeys(registry.names("debiaser")):
        if name == PLAIN or Path(name).name != name:
            raise UserError(f"a plugin's method for debias cannot be called '{name}'.")
        if (offer := registry.get("debiaser", name)(shortcut)) is None:
            continue
        keys = override_layer({"description": "", **offer})
        is_default = keys.pop("default", False)
        try:
            if changed := keys.keys() & {"data", "task", "seed"}:
                raise UserError(f"it sets {min(changed)}, which all the models must share.")
            with without_warnings():
                recipe = load_recipe(overlay(plain.to_dict(), keys), {}, None, registry)
                make_plan(name, None, recipe, splits, registry)
        except UserError as error:
            left_out[name] = str(error).removeprefix("the recipe: ").removeprefix(f"{name}: ")
            log.warning("%s is left out: %s", name, left_out[name])
            continue
        recipes[name] = recipe
        defaults += [name] if is_default else []
    if not recipes:
        raise UserError(f"no installed method can be trained against {shortcut}.")
    return Candidates(recipes | {PLAIN: plain}, [*defaults, *recipes][0], left_out)
