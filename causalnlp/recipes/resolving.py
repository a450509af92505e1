"""Building a validated recipe from a name or a path, a preset and overrides."""

import hashlib
import logging
import os
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from causalnlp.data.tasks import DEFAULT_TASK, Task, checked_spec, field_names, get_task, task_title
from causalnlp.errors import UserError, did_you_mean, prefixing_errors
from causalnlp.migrations import migrated
from causalnlp.output.layout import RECIPE, is_finished
from causalnlp.recipes import shipped, yaml_text
from causalnlp.recipes.init_model import with_init
from causalnlp.recipes.layers import Layer, overlay, override_layer
from causalnlp.recipes.recipe_tasks import TASK_KEYS, recipe_task, with_task_fields
from causalnlp.recipes.schema import SELECTIONS, Part, Recipe
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry

log = logging.getLogger(__name__)

RecipeSource = str | Path | Mapping[str, Any]
"""A registered name, a YAML file, or the keys themselves."""

Lineage = list[tuple[Path, Layer]]
"""Each file of a recipe with its keys, from the first parent on."""

_VARIANTS = {"per_task": "task", "per_data": "dataset"}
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
        lineage = _with_parents(override_layer(source), Path(recipe_title(source)), registry)
    elif isinstance(source, str | os.PathLike):
        lineage = _read_layers(find_recipe(source, registry), registry)
    else:
        raise UserError(f"a recipe is a name, a path or a dict, and not a {type(source).__name__}.")
    layer, title = _preset(preset) if preset else {}, recipe_title(source)
    with prefixing_errors(title):
        base, task = _merged(lineage, overrides, registry)
        overrides = with_task_fields(overrides, task)
    base["task"] = task.spec
    overrides = {key: value for key, value in overrides.items() if key != "task"}
    try:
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
    task = get_task(recipe.task, registry)
    layer = with_task_fields(dict(stage), task)
    values = {key: value for key, value in recipe.to_dict().items() if key not in _GRAPH}
    if "extends" in layer:
        lineage = _read_layers(Path(registry.get("recipe", layer.pop("extends"))), registry)
        parent = _merged_for(lineage, None, task)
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
    task = get_task(checked_spec(values.get("task", DEFAULT_TASK)), registry)
    recipe, title = validate(Recipe, _with_inputs(values, task)), task_title(task.spec)
    recipe.data.readers(registry)
    if (select := recipe.train.select) not in SELECTIONS + tuple(registry.names("metric")):
        hint = did_you_mean(select, [*SELECTIONS, *registry.names("metric")])
        raise UserError(f"train.select: unknown score '{select}'. {hint}")
    for name in recipe.data.pool:
        if registry.get("dataset", name).task != recipe.task:
            raise UserError(f"data.pool: the dataset '{name}' is not for the task '{title}'.")
    if recipe.data.name is not None:
        name = recipe.data.name
        if (Path(name).suffix or "/" in name) and name not in registry.names("dataset"):
            raise UserError(f"data names a registered dataset. For other data: data.train={name}")
        dataset = registry.get("dataset", recipe.data.name)
        if dataset.task != recipe.task:
            raise UserError(
                f"the dataset '{recipe.data.name}' is for the task '{task_title(dataset.task)}', "
                f"not '{title}'."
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


def _read_layers(path: Path, registry: Registry, children: tuple[Path, ...] = ()) -> Lineage:
    """Return a recipe file's keys after those of its parents."""
    if path.resolve() in children:
        raise UserError(f"{path} extends itself, directly or through other recipes.")
    layer = yaml_text.read(path)
    if path.name == RECIPE and is_finished(path.parent):  # it stands for what that run did
        layer = migrated("recipe", layer, path, registry)
    return _with_parents(layer, path, registry, children)


def _with_parents(
    layer: Layer, path: Path, registry: Registry, children: tuple[Path, ...] = ()
) -> Lineage:
    parent = layer.pop("extends", None)
    if not isinstance(parent, str | None):
        raise UserError(f"{path}: extends takes one recipe name or path.")
    parents: Lineage = []
    with prefixing_errors(path):
        if parent is not None:
            source = find_recipe(parent, registry, path.parent)
            parents = _read_layers(source, registry, (*children, path.resolve()))
        for key, kind in _VARIANTS.items():
            layer[key] = _by_name(key, layer.get(key) or {})
            if shipped.FOLDER not in path.parents:  # a shipped one may name an absent plugin's
                for name in layer[key]:
                    registry.get(kind, name)
    for _, own in parents:
        own.pop("description", None)
    return [*parents, (path, layer)]


def _by_name(key: str, layers: Any) -> dict[str, Layer]:
    """Return the layer for each name under `per_data` or `per_task`. A key may list several."""
    if not isinstance(layers, dict) or not all(isinstance(v, dict) for v in layers.values()):
        raise UserError(f"{key} takes a mapping of recipe keys for each {_VARIANTS[key]}'s name.")
    return {name: layer for names, layer in layers.items() for name in field_names(str(names))}


def _merged(lineage: Lineage, overrides: Layer, registry: Registry) -> tuple[Layer, Task]:
    """Return a recipe's keys for the dataset and the task that are in use, and that task.

    Each file's `per_data` and `per_task` apply to its own keys, so that its children win over them.
    """

    def outline(dataset: str | None) -> Layer:
        layers = [x for _, own in lineage for x in (own, own["per_data"].get(dataset, {}))]
        parts = ({k: x[k] for k in TASK_KEYS if k in x} for x in (*layers, overrides))
        return reduce(overlay, parts, {})

    data = outline(None).get("data")
    dataset = str(data.get("name")) if isinstance(data, dict) else None
    task = recipe_task(outline(dataset), registry)
    return _merged_for(lineage, dataset, task), task


def _merged_for(lineage: Lineage, dataset: str | None, task: Task) -> Layer:
    merged: Layer = {}
    for path, own in lineage:
        plain = {key: value for key, value in own.items() if key not in _VARIANTS}
        variants = own["per_task"].get(str(task.spec), {}), own["per_data"].get(dataset, {})
        for layer in (plain, *variants):
            layer = with_task_fields(layer, task)
            with prefixing_errors(path):
                merged = overlay(merged, layer)
    return merged


def written_recipe(name: str, data: str, registry: Registry) -> Layer:
    """Return the keys that a registered recipe and its parents give for a dataset, unchecked."""
    lineage = _read_layers(find_recipe(name, registry), registry)
    values, task = _merged(lineage, {"data": {"name": data}}, registry)
    return _with_inputs(values, task)


def _with_inputs(values: Layer, task: Task) -> Layer:
    """Return the keys with all of the task's fields as the inputs of a branch that names none."""
    if not isinstance(branches := values.get("branches"), dict):
        return values
    every = {"inputs": list(task.fields)}
    filled = {name: every | own if isinstance(own, dict) else own for name, own in branches.items()}
    return values | {"branches": filled}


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
