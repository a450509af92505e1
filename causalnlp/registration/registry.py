"""The registry: which parts exist, under which names, and who provides them."""

import sys
import traceback
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from itertools import chain, count
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, Self

import pluggy

from causalnlp.errors import UserError, did_you_mean, reading
from causalnlp.registration import hooks


@dataclass(frozen=True)
class Entry:
    """One registered part."""

    name: str
    part: Any
    plugin: str
    distribution: str | None


@dataclass(frozen=True)
class PluginFile:
    """A Python file that the user names as a plugin. No recipe or model can name one.

    It holds the code, so that a process without the file can import it too.
    """

    path: Path
    code: bytes

    @classmethod
    def read(cls, path: Path) -> Self:
        if path.suffix != ".py" or not path.is_file():
            raise UserError(f"{path}: no such Python file.")
        with reading(path):
            return cls(path, path.read_bytes())

    def load(self) -> ModuleType:
        """Run the code, and return its module."""
        spec = spec_from_file_location(f"causalnlp_plugin_{self.path.stem}", self.path)
        assert spec and spec.origin
        sys.modules[spec.name] = module = module_from_spec(spec)  # pydantic looks names up there
        try:
            exec(compile(self.code, spec.origin, "exec"), vars(module))
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [f", line {frame.lineno}" for frame in frames if frame.filename == spec.origin]
            place = f"{self.path}{''.join(own[-1:])}"
            raise UserError(f"{place}: {type(error).__name__}: {error}") from error
        return module


@dataclass(frozen=True)
class _ModuleName:
    """Stands for a module in a pickle, and is unpickled as that module."""

    name: str

    def __reduce__(self) -> tuple[Any, ...]:
        return import_module, (self.name,)


class Registry:
    """The backbones, interventions, recipes and other parts that plugins provide, by name.

    Installed plugins are always included. One that fails is noted in `failures`, and stops only
    what needs it.

    A registry can be pickled, to send it to another process. That process uses its own installed
    plugins. Of the others, a file travels with its code, a module by its name, and an object as
    pickle sends it.

    Args:
        plugins: More plugins. Each is a Python file's path, or a module or object with functions
            marked `@hookimpl`.

    Attributes:
        failures (dict[str, str]): The error of each plugin that failed, by the plugin's name.

    Raises:
        UserError: If one of `plugins` cannot be imported, has no hook or an unknown one, or has the
            name of another.

    Example:
        ```python
        import causalnlp

        print(causalnlp.Registry().names("intervention"))

        registry = causalnlp.Registry(["my_idea.py"])
        causalnlp.run("my_recipe.yaml", registry=registry)
        ```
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
        self._given = [
            PluginFile.read(Path(plugin).expanduser()) if isinstance(plugin, str | Path) else plugin
            for plugin in plugins
        ]
        for plugin in self._given:
            if isinstance(plugin, PluginFile):
                self._add(plugin.load(), plugin.path.name)
            else:
                self._add(plugin, self._plugin_name(plugin))

    def __reduce__(self) -> tuple[Any, ...]:
        plugins = [
            _ModuleName(each.__name__) if isinstance(each, ModuleType) else each
            for each in self._given
        ]
        return type(self), (plugins,)

    def entries(self, kind: str) -> list[Entry]:
        """List all registered parts of one kind.

        Args:
            kind: One of `backbone`, `intervention`, `fusion`, `task`, `dataset`, `reader`,
                `perturbation`, `recipe` and `command`.

        Returns:
            The entries, sorted by name. Each has `name`, `part`, `plugin` and `distribution`.
        """
        if kind not in self._entries:
            hook = getattr(self._manager.hook, f"register_{kind}s")
            found = [entry for each in hook.get_hookimpls() for entry in self._run_hook(each)]
            self._entries[kind] = sorted(found, key=lambda entry: entry.name)
        return self._entries[kind]

    def names(self, kind: str) -> list[str]:
        """List the names of all registered parts of one kind.

        Args:
            kind: A kind of part, as for `entries`.

        Returns:
            The names, sorted.
        """
        return [entry.name for entry in self.entries(kind)]

    def entry(self, kind: str, name: str) -> Entry:
        """Look up a part together with the plugin that provides it.

        Args:
            kind: A kind of part, as for `entries`.
            name: The part's registered name.

        Returns:
            The entry, with `name`, `part`, `plugin` and `distribution`.

        Raises:
            UserError: If no plugin registers that name, or more than one does.
        """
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
            raise UserError(
                f"unknown {kind} '{name}'. {did_you_mean(name, self.names(kind))}{broken}"
            )
        return claims[0]

    def get(self, kind: str, name: str) -> Any:
        """Look up a part by its kind and name.

        Args:
            kind: A kind of part, as for `entries`.
            name: The part's registered name.

        Returns:
            What the plugin registered, such as a class, a `Task` or a recipe's path.

        Raises:
            UserError: If no plugin registers that name, or more than one does.
        """
        return self.entry(kind, name).part

    def changed_options(self, change: Literal["added", "removed"], part: str) -> dict[str, Any]:
        """Look up the options that a part has gained or lost since some release.

        Args:
            change: Whether to read `register_added_options` or `register_removed_options`.
            part: The part's kind and name, as in `intervention.nads`.

        Returns:
            What the plugins registered for each of those options, by its name.
        """
        own = (entry.part for entry in self.entries(f"{change}_option") if entry.name == part)
        return {option: value for options in own for option, value in options.items()}

    def providers(self, parts: Iterable[tuple[str, str]]) -> list[dict[str, str | None]]:
        """Describe which plugin provides each of some parts, for a saved model to record.

        Args:
            parts: Pairs of a kind and a name.

        Returns:
            A dict for each distinct part, with `kind`, `name`, `distribution` and `plugin`.
        """
        entries = {(kind, name): self.entry(kind, name) for kind, name in parts}
        return [
            {"kind": kind, "name": name, "distribution": entry.distribution, "plugin": entry.plugin}
            for (kind, name), entry in entries.items()
        ]

    def require(self, providers: Iterable[Mapping[str, Any]]) -> None:
        """Check that the parts which a saved model needs are registered.

        Args:
            providers: What `providers` returned when the model was saved.

        Raises:
            UserError: If a part is missing. The message says how to get the first such part.
        """
        for part in providers:
            if part["name"] in self.names(part["kind"]):
                continue
            advice = f"Install the distribution '{part['distribution']}'."
            if reason := self.failures.get(part["plugin"]):
                advice = f"Its plugin '{part['plugin']}' failed to load ({reason})."
            elif not part["distribution"]:
                advice = f"Give its plugin '{part['plugin']}' with --plugin, or in a Registry."
            raise UserError(f"the model needs the {part['kind']} '{part['name']}'. {advice}")

    def _plugin_name(self, plugin: object) -> str:
        """Return a plugin's name. An object is named by its class, with a number for repeats."""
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
                raise UserError(
                    f"{name}: there is no hook '{key}'. {did_you_mean(key, hooks.HOOKS)}"
                )
        if not own:
            raise UserError(f"{name} registers nothing: it has no function marked with @hookimpl.")
        if self._manager.has_plugin(name):
            raise UserError(f"two plugins are called '{name}'.")
        self._manager.register(plugin, name)

    def _run_hook(self, hook: pluggy.HookImpl) -> list[Entry]:
        plugin = hook.plugin_name
        found: list[Entry] = []

        def register(name: str, part: Any) -> None:
            found.append(Entry(name, part, plugin, self._distributions.get(plugin)))

        try:
            hook.function(register)
        except Exception as error:
            self.failures[plugin] = f"{type(error).__name__}: {error}"
        return found
