"""Looking up the published figures that belong beside a run."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from causalnlp.papers.paper_file import read_paper
from causalnlp.recipes.resolving import written_recipe
from causalnlp.registration.registry import Registry
from causalnlp.runs.finished_run import Run
from causalnlp.runs.identity import dotted


def published(run: Run, registry: Registry) -> dict[str, Any]:
    """Return the published figures for a run's recipe, backbone and data, or an empty dict.

    The keys are `source`, and scores such as `ars` and `accuracy`. A run is of a published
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
    return max(fitting, key=lambda pair: tuple(map(len, pair)))[1] if fitting else {}


def _network(recipe: Mapping[str, Any]) -> dict[str, Any]:
    """Return the dotted keys that say what a recipe's network is."""
    given = [recipe.get("fusion", {}), *recipe.get("interventions", [])]
    fusion, *parts = ({"name": part} if isinstance(part, str) else part for part in given)
    keys = {
        "backbone": recipe["backbone"],
        "branches": recipe["branches"],
        "fusion": fusion if len(recipe["branches"]) > 1 else {},
        "interventions": dict(enumerate(parts)),
    }
    return dotted(keys) | {"sizes": (len(recipe["branches"]), len(parts))}


@lru_cache(maxsize=8)
def _papers(data: str, registry: Registry) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """Return the network and the figures of each recipe that was published on a dataset."""
    return [
        (_network(written_recipe(name, data, registry)), figures)
        for name, figures in figures_by_recipe(data, registry).items()
        if name in registry.names("recipe")
    ]


@lru_cache(maxsize=8)
def figures_by_recipe(data: str, registry: Registry) -> dict[str, dict[str, Any]]:
    """Return each recipe's `source` and scores on a dataset, from the paper that gives most."""
    found: dict[tuple[str, str], dict[str, Any]] = {}
    for name in registry.names("paper"):
        paper = read_paper(name, registry)
        for table, row in ((each, row) for each in paper.tables.values() for row in each.rows):
            scores = {
                column.score: figure
                for column, own, figure in table.cells(row)
                if own == data and figure is not None and not column.less
            }
            for recipe in filter(None, [row.recipe, *row.also] if scores else ()):
                source = {"source": row.source or paper.source}
                found.setdefault((recipe, name), source).update(scores)
    return {recipe: own for (recipe, _), own in sorted(found.items(), key=lambda x: len(x[1]))}
