"""Reading a recipe that an earlier version stored. Nothing here needs torch."""

from collections.abc import Mapping
from typing import Any, TypeVar

from causalnlp.recipes.schema import Architecture, Part, Recipe
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry

Stored = TypeVar("Stored", bound=Architecture)


def upgraded_recipe(stored: Mapping[str, Any], registry: Registry) -> dict[str, Any]:
    """Return a run's recipe with the keys that have been added since, set to what the run did."""
    return with_added_options(validate(Recipe, stored), registry).to_dict()


def with_added_options(stored: Stored, registry: Registry) -> Stored:
    """Return a stored recipe or architecture with the options that its parts have gained since.

    Their values come from the hook `register_added_options`, and need not be today's defaults.
    """

    def completed(kind: str, part: Part) -> Part:
        options = part.options
        for entry in registry.entries("added_option"):
            if entry.name == f"{kind}.{part.name}":
                options |= {key: value for key, value in entry.part.items() if key not in options}
        return Part(name=part.name, **options)

    parts = {
        "backbone": completed("backbone", stored.backbone),
        "fusion": completed("fusion", stored.fusion),
        "interventions": [completed("intervention", part) for part in stored.interventions],
    }
    return stored.model_copy(update=parts)
