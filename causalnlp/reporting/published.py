"""The papers' figures for shipped recipes."""

from functools import cache, lru_cache
from typing import Any

from causalnlp.recipes import yaml_text
from causalnlp.recipes.resolving import description_of
from causalnlp.recipes.shipped import shipped_recipes
from causalnlp.registration.registry import Registry
from causalnlp.runs.finished_run import Run


def published(run: Run, registry: Registry) -> dict[str, Any]:
    """Return the published figures for a run's recipe and data, or an empty dict.

    The keys are `source`, and any of `ars`, `accuracy` and `original`. The recipe is recognised by
    its description, so the run's backbone and schedule need not be the paper's.
    """
    data, name = run.recipe["data"], _names_by_description(registry).get(run.recipe["description"])
    return published_for(name, data) if name and isinstance(data, str) else {}


def published_for(recipe: str, data: str) -> dict[str, Any]:
    """Return the published figures for a recipe's and a dataset's name, as `published` does."""
    figures = _figures().get(recipe, {})
    return {"source": figures["source"], **figures[data]} if data in figures else {}


@cache
def _figures() -> dict[str, Any]:
    return yaml_text.read(shipped_recipes("published/*")["figures"])


@lru_cache(maxsize=1)
def _names_by_description(registry: Registry) -> dict[str | None, str]:
    registered = registry.names("recipe")
    return {description_of(name, registry): name for name in _figures() if name in registered}
