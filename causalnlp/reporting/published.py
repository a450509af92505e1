"""The papers' figures for shipped recipes."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from causalnlp.recipes import yaml_text
from causalnlp.recipes.resolving import written_recipe
from causalnlp.recipes.shipped import shipped_recipes
from causalnlp.registration.registry import Registry
from causalnlp.runs.finished_run import Run
from causalnlp.runs.identity import dotted


def published(run: Run, registry: Registry) -> dict[str, Any]:
    """Return the published figures for a run's recipe, backbone and data, or an empty dict.

    The keys are `source`, and any of `ars`, `accuracy` and `original`. A run is of a published
    recipe if it has that recipe's branches and interventions, and every setting of its backbone
    and parts. Its schedule may differ. Of several such recipes, the one that says most is taken.
    """
    data = run.recipe["data"]
    if not isinstance(data, str):
        if data.keys() - {"name", "tests"}:  # further test sets change nothing
            return {}
        data = data["name"]
    own = _network(run.recipe)
    fitting = [pair for pair in _papers(data, registry) if pair[0].items() <= own.items()]
    return max(fitting, key=lambda pair: len(pair[0]))[1] if fitting else {}


def _network(recipe: Mapping[str, Any]) -> dict[str, Any]:
    """Return the dotted keys that say what a recipe's network is."""
    given = [recipe.get("fusion", {}), *recipe.get("interventions", [])]
    fusion, *parts = ({"name": part} if isinstance(part, str) else part for part in given)
    keys = {
        "backbone": recipe["backbone"],
        "branches": recipe["branches"],
        "fusion": fusion,
        "interventions": dict(enumerate(parts)),
    }
    return dotted(keys) | {"sizes": (len(recipe["branches"]), len(parts))}


@lru_cache(maxsize=8)
def _papers(data: str, registry: Registry) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """Return the network and the figures of each recipe that was published on a dataset."""
    return [
        (_network(written_recipe(name, data, registry)), {"source": own["source"], **own[data]})
        for name, own in _figures().items()
        if data in own and name in registry.names("recipe")
    ]


@cache
def _figures() -> dict[str, Any]:
    return yaml_text.read(shipped_recipes("published/*")["figures"])
