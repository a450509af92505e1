"""Checking a recipe and its stages as far as is possible without reading any weights."""

from dataclasses import dataclass, replace
from pathlib import Path

from causalnlp.data.holding_out import training_sets
from causalnlp.data.splits import Splits, load_splits
from causalnlp.errors import UserError
from causalnlp.model.finder import Finder
from causalnlp.model.network import Model
from causalnlp.recipes.layers import Layer, rows_in_memory
from causalnlp.recipes.loading import stage_recipe
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.registry import Registry

_MAX_DEPTH = 8


@dataclass(frozen=True)
class Plan:
    """A checked recipe, with its data and the stages that must be trained first."""

    recipe: Recipe
    splits: Splits
    stages: dict[tuple[int, str], list["Plan"]]
    """A plan for each fold, keyed by the intervention's position and the stage's name."""


def recipe_splits(recipe: Recipe, registry: Registry, overrides: Layer) -> Splits:
    """Read a recipe's data, in the form that its interventions need."""
    parts = (registry.get("intervention", part.name) for part in recipe.interventions)
    marked = any(issubclass(part, Finder) for part in parts)
    return load_splits(recipe.data, recipe.task, registry, rows_in_memory(overrides), marked=marked)


def make_plan(
    source: str | Path, preset: str | None, recipe: Recipe, splits: Splits, registry: Registry
) -> Plan:
    """Check a recipe against its data, and plan its stages.

    `source` and `preset` are what the recipe was made from, and appear only in error messages.
    """
    try:
        return _plan(recipe, splits, registry, 0)
    except UserError as error:
        setting = f" with the preset '{preset}'" if preset else ""
        raise UserError(f"{source}{setting}: {error}") from None


def _plan(recipe: Recipe, splits: Splits, registry: Registry, depth: int) -> Plan:
    select = recipe.train.select
    if select != "last" and not splits.dev:
        raise UserError(f"train.select={select} needs dev data: give a file as data.dev.")
    if select == "ars" and all(example.group is None for example in splits.dev):
        raise UserError("train.select=ars needs dev data with groups.")
    if depth > _MAX_DEPTH:
        raise UserError("the preparing stages name each other without end.")
    stages = {}
    model = Model(recipe, splits.labels, registry)
    for number, intervention in enumerate(model.get_interventions()):
        try:
            intervention.check(splits.train)
        except UserError as error:
            raise UserError(f"interventions.{recipe.interventions[number].name}: {error}") from None
        for name, layer in intervention.stages().items():
            try:
                layer = dict(layer)
                folds = layer.pop("folds", 1)
                stage = stage_recipe(recipe, layer, registry)
                stages[number, name] = [
                    _plan(stage, replace(splits, train=rows, test=[]), registry, depth + 1)
                    for rows in training_sets(splits.train, model.graph.task.document, folds)
                ]
            except UserError as error:
                raise error if depth else UserError(f"the stage '{name}': {error}") from None
    return Plan(recipe, splits, stages)
