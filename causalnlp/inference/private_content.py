"""What of the user's a stored model holds: text of its training rows, and paths."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from textwrap import dedent, indent
from typing import Any

from causalnlp.errors import reading
from causalnlp.migrations import read_stored
from causalnlp.output.layout import CARD, DESCRIPTION
from causalnlp.recipes import yaml_text
from causalnlp.recipes.portable import portable
from causalnlp.recipes.schema import Architecture
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry

_RECIPE = re.compile(r"(?<=^## Recipe\n\n)(?:\n* {4}.*\n)+", re.MULTILINE)
_SOURCES = re.compile(r"^\| source \|.*", re.MULTILINE)
_FOLDERS_IN_A_CELL = re.compile(r"(?<=\| )(?:\\.|[^|\\])*(?:/|\\\\)")


def backbones_with_text(folder: Path, registry: Registry) -> list[str]:
    """Name the backbones that hold training text, in a trained model or in any that it holds."""
    description = read_stored("model", folder / DESCRIPTION, registry)
    registry.require(need for need in description["needs"] if need["kind"] == "backbone")
    names = []
    for model in _models(description):
        backbone = validate(Architecture, model["architecture"]).backbone
        kind = registry.get("backbone", backbone.name)
        if kind.holds_text(validate(kind.Options, backbone.options, "backbone")):
            names.append(backbone.name)
    return names


def description_without_paths(folder: Path, registry: Registry) -> bytes:
    """Return a trained model's `model.json` without paths, whichever release wrote it."""
    description = read_stored("model", folder / DESCRIPTION, registry)
    for model in _models(description):
        model["architecture"] = portable(model["architecture"], registry)
    return (json.dumps(description, indent=2, ensure_ascii=False) + "\n").encode()


def card_without_paths(folder: Path, registry: Registry) -> str:
    """Return a model's card without paths in its recipe and its table of data."""
    with reading(folder / CARD):
        card = (folder / CARD).read_text("utf-8")

    def recipe(block: re.Match[str]) -> str:
        values = yaml_text.parse(dedent(block[0]), f"the recipe in {folder / CARD}")
        if not isinstance(values, dict):  # the user's own words
            return block[0]
        return indent(yaml_text.dump(portable(values, registry)), "    ")

    return _SOURCES.sub(lambda row: _FOLDERS_IN_A_CELL.sub("", row[0]), _RECIPE.sub(recipe, card))


def _models(description: Mapping[str, Any]) -> list[Any]:
    return [description, *description["held"].values()]
