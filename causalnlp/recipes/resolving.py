"""Building a validated recipe from a name or a path, a preset and overrides."""

import hashlib
import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from causalnlp.errors import UserError, did_you_mean, prefixing_errors
from causalnlp.migrations import migrated
from causalnlp.output.layout import RECIPE, is_finished
from causalnlp.recipes import shipped, yaml_text
from causalnlp.recipes.init_model import with_init
from causalnlp.recipes.layers import Layer, overlay, override_layer
from causalnlp.recipes.schema import SELECTIONS, Part, Recipe
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry

log = logging.getLogger(__name__)

RecipeSource = str | Path | Mapping[str, Any]
"""A registered name, a YAML file, or the keys themselves."""

_SUFFIXES = (".yaml", ".yml")
_GRAPH = ("branches", "fusion", "interventions")


def find_recipe(source: str | Path, registry: Registry, beside: Path = Path()) -> Path:
    """Return the file of a registered recipe's name, or of a path relative to `beside`."""
    path = beside / Path(source).expanduser()
    names = registry.names("recipe")
    if source not in names and path.is_file():
        return path
    written = Path(source)
    if written.suffix in _SUFFIXES and written.parent == Path("recipes"):
        return Path(registry.get("recipe", written.stem))  # also works outside a checkout
    if written.suffix in _SUFFIXES or len(written.parts) > 1:
        hint = f" Did you mean '{written.stem}'?" if written.stem in names else ""
        raise UserError(f"{path}: no such recipe file.{hint}")
    return Path(registry.get("recipe", str(source)))


def recipe_name(source: RecipeSource, registry: Registry) -> str:
    """Return the name that a recipe has in tables and folder names."""
    if isinstance(source, Mapping):
        digest = hashlib.sha256(repr(override_layer(source)).encode()).hexdigest()
        return f"{Path(str(source.get('extends', 'recipe'))).stem}-{digest[:6]}"
    return str(source) if source in registry.names("recipe") else Path(source).stem


def load_recipe(
    source: RecipeSource, overrides: Layer, preset: str | None, registry: Registry
) -> Recipe:
    """Load a recipe, apply its parents, the preset and the overrides, and fill in defaults."""
    if isinstance(source, Mapping):
        base = _with_parents(override_layer(source), Path(recipe_title(source)), registry)
    elif isinstance(source, str | os.PathLike):
        path = find_recipe(source, registry)
        base = _read_with_parents(path, registry)
    else:
        raise UserError(f"a recipe is a name, a path or a dict, and not a {type(source).__name__}.")
    layer, title = _preset(preset) if preset else {}, recipe_title(source)
    try:
        base = _apply_per_data(base, overrides, registry)
        return resolve(with_init(overlay(base, layer), overrides, registry), registry)
    except UserError as error:
        if preset and _is_valid(base, overrides, registry):
            raise UserError(f"the preset '{preset}' cannot apply to {title}: {error}") from None
        raise UserError(f"{title}: {error}") from None


def recipe_title(source: RecipeSource) -> str:
    """Return what error messages call a recipe."""
    return "the recipe" if isinstance(source, Mapping) else str(source)


def stage_recipe(recipe: Recipe, stage: Mapping[str, Any], registry: Registry) -> Recipe:
    """Build a stage's recipe from its own branches, fusion and interventions.

    The other keys come from `recipe`, unless the stage sets them.
    """
    layer = dict(stage)
    values = {key: value for key, value in recipe.to_dict().items() if key not in _GRAPH}
    if "extends" in layer:
        parent = _read_with_parents(Path(registry.get("recipe", layer.pop("extends"))), registry)
        values |= {key: parent[key] for key in _GRAPH if key in parent}
    if "data" in layer or "task" in layer:
        raise UserError("a preparing stage trains on the run's own data, and cannot name other.")
    values = overlay(values, layer)
    for name, branch in values.get("branches", {}).items():
        if name in recipe.branches and isinstance(branch, dict):
            values["branches"][name] = {"dropout": recipe.branches[name].dropout} | branch
    return resolve(values, registry)


def resolve(values: Layer, registry: Registry) -> Recipe:
    """Check every name and option, and fill in the components' defaults."""
    recipe = validate(Recipe, values)
    task = registry.get("task", recipe.task)
    recipe.data.readers(registry)
    if (select := recipe.train.select) not in SELECTIONS + tuple(registry.names("metric")):
        hint = did_you_mean(select, [*SELECTIONS, *registry.names("metric")])
        raise UserError(f"train.select: unknown score '{select}'. {hint}")
    for name in recipe.data.pool:
        if registry.get("dataset", name).task != recipe.task:
            raise UserError(f"data.pool: the dataset '{name}' is not for the task '{recipe.task}'.")
    if recipe.data.name is not None:
        name = recipe.data.name
        if (Path(name).suffix or "/" in name) and name not in registry.names("dataset"):
            raise UserError(f"data names a registered dataset. For other data: data.train={name}")
        dataset = registry.get("dataset", recipe.data.name)
        if dataset.task != recipe.task:
            raise UserError(
                f"the dataset '{recipe.data.name}' is for the task '{dataset.task}', "
                f"not '{recipe.task}'."
            )
    for name, branch in recipe.branches.items():
        for field in branch.inputs:
            if field not in task.fields:
                raise UserError(
                    f"branches.{name}.inputs: unknown field '{field}'. "
                    f"{did_you_mean(field, task.fields)}"
                )

    def filled(kind: str, part: Part, key: str) -> Part:
        given = part.options
        for option, now in registry.changed_options("removed", f"{kind}.{part.name}").items():
            if option in given:
                del given[option]
                log.warning("%s.%s is no longer an option, and is ignored. %s", key, option, now)
        options = validate(registry.get(kind, part.name).Options, given, key)
        return Part(name=part.name, **options.model_dump(mode="json"))

    return recipe.model_copy(
        update={
            "backbone": filled("backbone", recipe.backbone, "backbone"),
            "fusion": filled("fusion", recipe.fusion, "fusion"),
            "interventions": [
                filled("intervention", part, f"interventions.{part.name}")
                for part in recipe.interventions
            ],
        }
    )


def _read_with_parents(path: Path, registry: Registry, children: tuple[Path, ...] = ()) -> Layer:
    if path.resolve() in children:
        raise UserError(f"{path} extends itself, directly or through other recipes.")
    layer = yaml_text.read(path)
    if path.name == RECIPE and is_finished(path.parent):  # it stands for what that run did
        layer = migrated("recipe", layer, path, registry)
    return _with_parents(layer, path, registry, children)


def _with_parents(
    layer: Layer, path: Path, registry: Registry, children: tuple[Path, ...] = ()
) -> Layer:
    parent = layer.pop("extends", None)
    if not isinstance(parent, str | None):
        raise UserError(f"{path}: extends takes one recipe name or path.")
    with prefixing_errors(path):
        base: Layer = {}
        if parent is not None:
            source = find_recipe(parent, registry, path.parent)
            base = _read_with_parents(source, registry, (*children, path.resolve()))
            base.pop("description", None)
        return overlay(base, layer)


def _apply_per_data(recipe: Layer, overrides: Layer, registry: Registry) -> Layer:
    """Return the recipe with its `per_data` keys applied for the dataset that is in use."""
    base = {key: value for key, value in recipe.items() if key != "per_data"}
    layers = recipe.get("per_data") or {}
    if not isinstance(layers, dict) or not all(isinstance(v, dict) for v in layers.values()):
        raise UserError("per_data takes a mapping of recipe keys for each dataset's name.")
    for name in layers:
        registry.get("dataset", name)
    data = overlay(base, overrides).get("data")
    return overlay(base, layers.get(str(data.get("name")), {})) if isinstance(data, dict) else base


def written_recipe(name: str, data: str, registry: Registry) -> Layer:
    """Return the keys that a registered recipe and its parents give for a dataset, unchecked."""
    layer = _read_with_parents(find_recipe(name, registry), registry)
    return _apply_per_data(layer, {"data": {"name": data}}, registry)


def _preset(name: str) -> Layer:
    presets = shipped.shipped_recipes("presets/*")
    if name not in presets:
        raise UserError(f"unknown preset '{name}'. {did_you_mean(name, presets)}")
    return yaml_text.read(presets[name])


def _is_valid(base: Layer, overrides: Layer, registry: Registry) -> bool:
    try:
        resolve(with_init(base, overrides, registry), registry)
    except UserError:
        return False
    return True
