"""The commands that show what is registered."""

import inspect
import json
import logging
from pathlib import Path
from typing import Annotated, Any

import typer

from causalnlp.errors import UserError
from causalnlp.output.terminal import show, show_json, show_table
from causalnlp.recipes import yaml_text
from causalnlp.recipes.layers import override_layer
from causalnlp.recipes.resolving import load_recipe
from causalnlp.registration.command_flags import AsJson, Plugins
from causalnlp.registration.hooks import KINDS
from causalnlp.registration.registry import Entry, Registry
from causalnlp_cli.training_commands import Overrides, Preset

log = logging.getLogger("causalnlp")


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
    listed = {entry.name: _description("recipe", entry) for entry in registry.entries("recipe")}
    if as_json:
        show_json(listed)
    else:
        show_table([("recipe", "description"), *listed.items()], numbers=False)


def plugins(plugins: Plugins = None, as_json: AsJson = False) -> None:
    """List what is registered, by which distribution, with its options."""
    registry = Registry(plugins or ())
    parts = {kind: [_summary(kind, entry) for entry in registry.entries(kind)] for kind in KINDS}
    for plugin, reason in registry.failures.items():
        log.warning("the plugin '%s' failed to load (%s).", plugin, reason)
    for kind in KINDS:
        for name in dict.fromkeys(registry.names(kind)):
            try:
                registry.entry(kind, name)
            except UserError as clash:
                log.warning("%s", clash)
    if as_json:
        show_json({f"{kind}s": parts[kind] for kind in KINDS} | {"failures": registry.failures})
        return
    cells = [["kind", "name", "distribution", "plugin", "options"]]
    for kind in KINDS:
        for part in parts[kind]:
            options = "\n".join(
                f"{name} (required)"
                if option["required"]
                else f"{name}={json.dumps(option['default'])}"
                for name, option in part["options"].items()
            )
            cells.append([kind, part["name"], part["distribution"] or "-", part["plugin"], options])
    show_table(cells, numbers=False)


def _summary(kind: str, entry: Entry) -> dict[str, Any]:
    schema = entry.part.Options.model_json_schema() if hasattr(entry.part, "Options") else {}
    return {
        "name": entry.name,
        "description": _description(kind, entry),
        "distribution": entry.distribution,
        "plugin": entry.plugin,
        "options": {
            name: {
                "description": field.get("description"),
                "required": name in schema.get("required", ()),
                "default": field.get("default"),
            }
            for name, field in schema.get("properties", {}).items()
        },
    }


def _description(kind: str, entry: Entry) -> str:
    if kind == "model":
        return ""
    if kind != "recipe":
        text = getattr(entry.part, "description", None) or inspect.getdoc(entry.part) or ""
        return text.partition("\n")[0]
    try:
        return str(yaml_text.read(Path(entry.part)).get("description", ""))
    except UserError as error:
        return f"(broken: {error})"
