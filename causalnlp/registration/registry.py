"""The registry: which parts exist, under which names, and who provides them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import entry_points
from itertools import chain, count
from pathlib import Path
from typing import Any

import pluggy

from causalnlp.errors import UserError, suggest
from causalnlp.registration import hooks
from causalnlp.registration.plugin_files import import_file


@dataclass(frozen=True)
class Entry:
    """One registered part."""

    name: str
    part: Any
    plugin: str
    distribution: str | None


class Registry:
    """The parts of all installed plugins, and of the modules, objects or files in `plugins`.

    A plugin that fails is noted in `failures`, and stops only what needs it.
    """

    def __init__(self, plugins: Iterable[object] = ()) -> None:
        self.failures: dict[str, str] = {}
        self._manager = pluggy.PluginManager(hooks.PROJECT)
        self._manager.add_hookspecs(hooks)
        self._distributions: dict[str, str] = {}
        self._entries: dict[str, list[Entry]] = {}
        # pluggy's own loader skips a repeated name silently and lets import errors through.
        for point in entry_points(group=hooks.PROJECT):
            try:
                self._add(point.load(), point.value)
            except Exception as error:
                self.failures[point.value] = f"{type(error).__name__}: {error}"
            if point.dist is not None:
                self._distributions[point.value] = point.dist.name
        for plugin in plugins:
            if isinstance(plugin, str | Path):
                self._add(import_file(Path(plugin).expanduser()), Path(plugin).name)
            else:
                self._add(plugin, self._name(plugin))

    def entries(self, kind: str) -> list[Entry]:
        """All parts of one kind (`backbone`, `recipe`, ...), sorted by name."""
        if kind not in self._entries:
            hook = getattr(self._manager.hook, f"register_{kind}s")
            found = [entry for each in hook.get_hookimpls() for entry in self._call(each)]
            self._entries[kind] = sorted(found, key=lambda entry: entry.name)
        return self._entries[kind]

    def names(self, kind: str) -> list[str]:
        """The names registered for one kind."""
        return [entry.name for entry in self.entries(kind)]

    def entry(self, kind: str, name: str) -> Entry:
        """The one entry of that kind and name."""
        claims = [entry for entry in self.entries(kind) if entry.name == name]
        if len(claims) > 1:
            owners = " and ".join(f"'{entry.plugin}'" for entry in claims)
            raise UserError(
                f"the plugins {owners} each register the {kind} '{name}'. "
                "Uninstall one, or leave out its --plugin."
            )
        if not claims:
            broken = "".join(
                f" The plugin '{plugin}' failed to load ({reason})."
                for plugin, reason in self.failures.items()
            )
            raise UserError(f"unknown {kind} '{name}'. {suggest(name, self.names(kind))}{broken}")
        return claims[0]

    def get(self, kind: str, name: str) -> Any:
        """The part registered under that kind and name."""
        return self.entry(kind, name).part

    def providers(self, parts: Iterable[tuple[str, str]]) -> list[dict[str, str | None]]:
        """Where each kind and name comes from, for a saved model to keep."""
        return [
            {"kind": kind, "name": name, "distribution": entry.distribution, "plugin": entry.plugin}
            for kind, name in dict.fromkeys(parts)
            for entry in [self.entry(kind, name)]
        ]

    def require(self, providers: Iterable[Mapping[str, Any]]) -> None:
        """Say how to get the first of these `providers`' parts that is missing."""
        for part in providers:
            if part["name"] in self.names(part["kind"]):
                continue
            advice = f"Install the distribution '{part['distribution']}'."
            if reason := self.failures.get(part["plugin"]):
                advice = f"Its plugin '{part['plugin']}' failed to load ({reason})."
            elif not part["distribution"]:
                advice = f"Give its plugin '{part['plugin']}' with --plugin, or in a Registry."
            raise UserError(f"the model needs the {part['kind']} '{part['name']}'. {advice}")

    def _name(self, plugin: object) -> str:
        """An object goes by its class, numbered from the second on."""
        if name := self._manager.get_name(plugin) or getattr(plugin, "__name__", None):
            return str(name)
        kind = type(plugin).__name__
        names = chain([kind], (f"{kind} {number}" for number in count(2)))
        return next(name for name in names if not self._manager.has_plugin(name))

    def _add(self, plugin: object, name: str) -> None:
        marks = {key: self._manager.parse_hookimpl_opts(plugin, key) for key in dir(plugin)}
        own = [mark["specname"] or key for key, mark in marks.items() if mark is not None]
        for key in own:
            if key not in hooks.HOOKS:
                raise UserError(f"{name}: there is no hook '{key}'. {suggest(key, hooks.HOOKS)}")
        if not own:
            raise UserError(f"{name} registers nothing: it has no function marked with @hookimpl.")
        if self._manager.has_plugin(name):
            raise UserError(f"two plugins are called '{name}'.")
        self._manager.register(plugin, name)

    def _call(self, hook: pluggy.HookImpl) -> list[Entry]:
        plugin = hook.plugin_name
        found: list[Entry] = []

        def register(name: str, part: Any) -> None:
            found.append(Entry(name, part, plugin, self._distributions.get(plugin)))

        try:
            hook.function(register)
        except Exception as error:
            self.failures[plugin] = f"{type(error).__name__}: {error}"
        return found
