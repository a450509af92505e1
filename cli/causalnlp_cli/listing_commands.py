"""The command that lists and shows recipes."""

import inspect
from pathlib import Path
from typing import Annotated

import typer

from causalnlp.errors import UserError
from causalnlp.output.terminal import show, show_json, show_table
from causalnlp.recipes import yaml_text
from causalnlp.recipes.layers import override_layer
from causalnlp.recipes.resolving import load_recipe
from causalnlp.registration.command_flags import AsJson, Plugins
from causalnlp.registration.registry import Entry, Registry
from causalnlp_cli.training_commands import Overrides, Preset


def recipes(
    recipe: Annotated[str | None, typer.Argument(help="A name or path to show in full.")] = None,
    overrides: Overrides = None,
    preset: Preset = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """List the recipes, or show one with its parents, preset and overrides applied."""
    registry = Registry(plugins or ())
    if recipe is not None:
        resolved = load_recipe(recipe, override_layer(overrides), preset, registry).to_dict()
        if as_json:
            show_json(resolved)
        else:
            show(yaml_text.dump(resolved).removesuffix("\n"))
        return
    listed = {entry.name: description("recipe", entry) for entry in registry.entries("recipe")}
    if as_json:
        show_json(listed)
    else:
        show_table([("recipe", "description"), *listed.items()], numbers=False)


def description(kind: str, entry: Entry) -> str:
    """Return one line that says what a registered part is."""
    if kind == "model":
        return ""
    if kind != "recipe":
        text = getattr(entry.part, "description", None) or inspect.getdoc(entry.part) or ""
        return text.partition("\n")[0]
    try:
        return str(yaml_text.read(Path(entry.part)).get("description", ""))
    except UserError as error:
        return f"(broken: {error})"
