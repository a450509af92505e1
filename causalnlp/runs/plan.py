"""Checking a recipe and its stages as far as is possible without reading any weights."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from causalnlp.data.holding_out import split_into_folds
from causalnlp.data.splits import Splits, load_splits
from causalnlp.data.tasks import get_task
from causalnlp.errors import UserError, prefixing_errors
from causalnlp.model.continuing import new_model
from causalnlp.model.finder import Finder
from causalnlp.recipes.init_model import check_starting_labels, starting_description, starting_hash
from causalnlp.recipes.layers import Layer, rows_in_memory
from causalnlp.recipes.resolving import RecipeSource, recipe_title, stage_recipe
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.registry import Registry
from causalnlp.runs.plugin_code import code_hashes
from causalnlp.training.callbacks import check_trackers

log = logging.getLogger(__name__)

_MAX_DEPTH = 8


@dataclass(frozen=True)
class Plan:
    """A checked recipe, with its data and the stages that must be trained first."""

    recipe: Recipe
    splits: Splits
    stages: dict[tuple[int, str], list["Plan"]]
    """A plan for each fold, keyed by the intervention's position and the stage's name."""
    code: dict[str, str]
    """The hashes of the plugins' code."""
    start: str | None = None
    """The hash of the weights that `init` names."""
    folds: Sequence[tuple["Plan", list[int]]] = ()
    """For cross-validation, each fold's plan, and the positions of the rows that it leaves out."""

    @property
    def hashes(self) -> dict[str, str | None]:
        return input_hashes(self.splits, self.start)


def input_hashes(splits: Splits, start: str | None) -> dict[str, str | None]:
    """Return a hash of each split, and of the starting model if there is one."""
    return splits.hashes | ({"init": start} if start else {})


def start_hash(recipe: Recipe, registry: Registry) -> str | None:
    """Return the hash of the weights that the recipe's `init` names, or None."""
    return recipe.init and starting_hash(recipe.init, registry)


def finds_mentions(recipe: Recipe, registry: Registry) -> bool:
    parts = (registry.get("intervention", part.name) for part in recipe.interventions)
    return any(issubclass(part, Finder) for part in parts)


def recipe_splits(recipe: Recipe, registry: Registry, overrides: Layer) -> Splits:
    """Read a recipe's data, in the form that its interventions need."""
    known = starting_description(recipe.init, registry)["labels"] if recipe.init else []
    splits = load_splits(
        recipe.data,
        recipe.task,
        registry,
        rows_in_memory(overrides),
        marked=finds_mentions(recipe, registry),
        known_labels=known,
    )
    if recipe.init:
        check_starting_labels(recipe.init, splits.labels, registry)
    return splits


def make_plan(
    source: RecipeSource, preset: str | None, recipe: Recipe, splits: Splits, registry: Registry
) -> Plan:
    """Check a recipe against its data, and plan its stages and folds.

    `source` and `preset` are what the recipe was made from, and appear only in error messages.
    """
    title = recipe_title(source)
    if recipe.train.patience and recipe.train.select == "last":
        log.warning("%s: train.patience has no effect until train.select names a score.", title)
    with prefixing_errors(f"{title} with the preset '{preset}'" if preset else title):
        if recipe.train.log_to:
            check_trackers(recipe.train.log_to)
        start = start_hash(recipe, registry)
        plan = _plan(recipe, splits, registry, start, 0)
        return replace(plan, folds=_folds(plan, registry)) if splits.folds else plan


def _folds(plan: Plan, registry: Registry) -> list[tuple[Plan, list[int]]]:
    splits, field = plan.splits, get_task(plan.recipe.task, registry).document
    own = len(splits.train) - splits.pooled
    folds = []
    for rows, left_out in split_into_folds(splits.train[:own], field, splits.folds):
        pooled = splits.for_training(rows + splits.train[own:])
        folds.append((_plan(plan.recipe, pooled, registry, plan.start, 0), left_out))
    return folds


def _plan(
    recipe: Recipe, splits: Splits, registry: Registry, start: str | None, depth: int
) -> Plan:
    select = recipe.train.select
    if select != "last" and not splits.dev:
        raise UserError(f"train.select={select} needs dev data: give a file as data.dev.")
    if select == "ars" and all(example.group is None for example in splits.dev):
        raise UserError("train.select=ars needs dev data with groups.")
    if select == "worst_slice" and not any(example.slices for example in splits.dev):
        raise UserError("train.select=worst_slice needs data.slices to name a dev column.")
    if depth > _MAX_DEPTH:
        raise UserError("the preparing stages name each other without end.")
    stages = {}
    model = new_model(recipe, splits.labels, registry)
    for number, intervention in enumerate(model.get_interventions()):
        with prefixing_errors(f"interventions.{recipe.interventions[number].name}"):
            intervention.check(splits.train)
            intervention.check_dev([e for e in splits.dev if e.label is not None])
        for name, layer in intervention.stages().items():
            try:
                layer = dict(layer)
                folds = layer.pop("folds", 1)
                stage = stage_recipe(recipe, layer, registry)
                field = stage.field_if_read(model.graph.task.document)
                sets = [rows for rows, _ in split_into_folds(splits.train, field, folds)]
                stages[number, name] = [
                    _plan(stage, splits.for_training(rows), registry, start, depth + 1)
                    for rows in ([splits.train] if folds == 1 else sets)
                ]
            except UserError as error:
                raise error if depth else UserError(f"the stage '{name}': {error}") from None
    return Plan(recipe, splits, stages, code_hashes(recipe, registry), start)
