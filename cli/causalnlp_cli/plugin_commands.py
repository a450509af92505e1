"""The commands for plugins."""

import json
import logging
from typing import Any

from causalnlp.errors import UserError
from causalnlp.output.terminal import show_json, show_table
from causalnlp.registration.command_flags import AsJson, Plugins
from causalnlp.registration.hooks import KINDS
from causalnlp.registration.registry import Entry, Registry
from causalnlp_cli.listing_commands import description

log = logging.getLogger("causalnlp")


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
