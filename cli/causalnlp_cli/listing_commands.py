"""The command that lists and shows recipes."""

import inspect
import sys
from pathlib import Path
from typing import Annotated

import typer

from causalnlp.errors import UserError
from causalnlp.output.files import atomically
from causalnlp.output.terminal import show, show_json, show_table
from causalnlp.recipes import yaml_text
from causalnlp.recipes.layers import override_layer
from causalnlp.recipes.resolving import load_recipe
from causalnlp.registration.command_flags import AsJson, Plugins
from causalnlp.registration.registry import Entry, Registry
from causalnlp.reporting.causal_graph import causal_graph
from causalnlp_cli.training_commands import Overrides, Preset


def recipes(
    recipe: Annotated[str | None, typer.Argument(help="A name or path to show in full.")] = None,
    overrides: Overrides = None,
    preset: Preset = None,
    graph: Annotated[
        Path | None, typer.Option(help="An .svg file in which to draw the recipe's causal graph.")
    ] = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """List the recipes, or show one with its parents, preset and overrides applied."""
    registry = Registry(plugins or ())
    if graph and (recipe is None or graph.suffix.lower() != ".svg"):
        raise UserError("--graph takes a recipe and an .svg file: recipes diner --graph diner.svg")
    if recipe is not None:
        resolved = load_recipe(recipe, override_layer(overrides), preset, registry).to_dict()
        if graph:
            with atomically(graph.expanduser()) as file:
                file.write_text(causal_graph(resolved, registry), "utf-8")
            show(f"The graph is in {graph}", file=sys.stderr)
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
    if kind not in ("recipe", "paper"):
        text = getattr(entry.part, "description", None) or inspect.getdoc(entry.part) or ""
        return text.partition("\n")[0]
    try:
        return str(yaml_text.read(Path(entry.part)).get("description", ""))
    except UserError as error:
        return f"(broken: {error})"
