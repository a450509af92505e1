"""The commands for plugins."""

import json
import logging
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from causalnlp.errors import UserError
from causalnlp.output.terminal import show, show_json, show_table
from causalnlp.registration.command_flags import AsJson, Plugins
from causalnlp.registration.hooks import KINDS
from causalnlp.registration.registry import Entry, Registry
from causalnlp_cli.listing_commands import description
from causalnlp_cli.new_plugin import new_plugin

log = logging.getLogger("causalnlp")

app = typer.Typer(rich_markup_mode=None)


@app.command()
def new(
    name: Annotated[str, typer.Argument(help="The method's name, such as my_idea.")],
    out: Annotated[
        Path | None, typer.Option(help="The folder to write. The default is NAME.")
    ] = None,
) -> None:
    """Write a plugin's package, with a working method, its recipe and its tests."""
    folder = (out or Path(name)).expanduser()
    show(*new_plugin(name, folder, Registry()))
    place = shlex.quote(str(folder if folder.is_absolute() else f"./{folder}"))
    show("\nWrite your method in method.py. Then check it, and install it:")
    show(f"causalnlp plugins check {place}", f"pip install -e {place}")


@app.command()
def check(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PLUGIN] [KEY=VALUE]...",
            help="A plugin's folder, file or name, or a part's name; then the parts' options.",
        ),
    ] = None,
    waive: Annotated[
        list[str] | None, typer.Option(help="CHECK=REASON, for one that cannot apply. Repeatable.")
    ] = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Run the conformance kit on a plugin's parts, and exit with 1 if one fails."""
    from causalnlp.testing import Nonconforming, check_plugin

    options = list(words or ())
    plugin = options.pop(0) if options and "=" not in options[0] else None
    waived = dict(each.partition("=")[::2] for each in waive or ())
    results = check_plugin(plugin, options, waive=waived, files=plugins or ())
    if as_json:
        show_json(results)
    for result in () if as_json else results:
        part = f"The {result['kind']} '{result['name']}'"
        show(Nonconforming(part, result["faults"]) if result["faults"] else f"{part} passes.")
    if any(result["faults"] for result in results):
        raise typer.Exit(1)


@app.callback(invoke_without_command=True)
def plugins(context: typer.Context, plugins: Plugins = None, as_json: AsJson = False) -> None:
    """List what is registered, with its options. Or write a `new` plugin, or `check` one."""
    if context.invoked_subcommand:
        return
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
        "description": description(kind, entry),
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
