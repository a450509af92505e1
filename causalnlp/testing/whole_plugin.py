"""Running the conformance kit on every part of a plugin."""

import sys
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from causalnlp.errors import UserError, did_you_mean, reading
from causalnlp.output.progress import without_warnings
from causalnlp.recipes import yaml_text
from causalnlp.recipes.layers import Overrides, override_layer
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.hooks import PROJECT
from causalnlp.registration.registry import Entry, Registry
from causalnlp.testing.conformance import KINDS, Nonconforming, check, check_waivers

_OURS = "causalnlp-debias"


def check_plugin(
    plugin: str | Path | None = None,
    options: Overrides | None = None,
    *,
    waive: Mapping[str, str] | None = None,
    files: Sequence[str | Path] = (),
) -> list[dict[str, Any]]:
    """Run `check` on each backbone, intervention, fusion, task and recipe of a plugin.

    Args:
        plugin: A folder with a `pyproject.toml`, which need not be installed; a Python file; or
            the name of an installed plugin or of one part. The default is `files`, or else the
            current folder if it is a plugin's, or else every installed plugin that is not ours.
        options: The parts' options, as in `["inputs=[text]"]`, and recipe keys such as
            `data.train`. Required options otherwise come from the plugin's own recipes.
        waive: The checks to skip, each with the reason why it cannot apply.
        files: More plugins, as for `Registry`.

    Returns:
        For each part, its `kind`, its `name` and its `faults`, which are a message for each check
        that failed, by the check's name.

    Raises:
        UserError: If the plugin cannot be loaded, or has no such part.
    """
    check_waivers(waive or {})
    registry, parts = _find(plugin, files)
    given = override_layer(options)
    known = [*Recipe.model_fields, *(key for _, entry in parts for key in _fields(entry))]
    if unknown := [key for key in given if key not in known]:
        raise UserError(f"unknown option '{unknown[0]}'. {did_you_mean(unknown[0], known)}")
    overrides = {key: value for key, value in given.items() if key in Recipe.model_fields}
    results = []
    for kind, entry in parts:
        own = _required_options(entry, parts) | given
        own = {k: v for k, v in own.items() if k in _fields(entry) and k not in overrides}
        faults = {}
        try:
            with without_warnings():
                check(kind, entry.name, own, overrides=overrides, waive=waive, registry=registry)
        except Nonconforming as failure:
            faults = failure.faults
        except UserError as error:
            faults = {"setup": f"{error} Options and recipe keys can be given as KEY=VALUE."}
        results.append({"kind": kind, "name": entry.name, "faults": faults})
    return results


def _find(
    plugin: str | Path | None, files: Sequence[str | Path]
) -> tuple[Registry, list[tuple[str, Entry]]]:
    """Return a registry that has the plugin, and the parts to check, each with its kind."""
    installed = entry_points(group=PROJECT)
    others = [p.value for p in installed if not (p.dist and p.dist.name == _OURS)]
    path, more = Path(plugin or ".").expanduser(), list[object](files)
    if path.suffix == ".py":
        wanted, more = [path.name], [path, *more]
    elif plugin is None and files:
        wanted = [Path(file).name for file in files]
    elif wanted := _modules_of(path):
        more += [_imported(m) for m in wanted if m not in {point.value for point in installed}]
    elif plugin is None:
        wanted = others
    else:
        wanted = [
            point.value
            for point in installed
            if str(plugin) in (point.name, point.value, point.dist and point.dist.name)
        ]
    registry = Registry(more)
    everything = [(kind, entry) for kind in KINDS for entry in registry.entries(kind)]
    for name in registry.failures.keys() & wanted:
        raise UserError(f"the plugin '{name}' failed to load ({registry.failures[name]}).")
    parts = [
        (k, e) for k, e in everything if e.plugin in wanted or (not wanted and e.name == plugin)
    ]
    if parts:
        return registry, parts
    if wanted:
        raise UserError(f"{' and '.join(wanted)}: no part is of a kind that the kit checks.")
    if plugin is None:
        raise UserError(
            "there is no plugin to check. Name its folder, its file or one of its parts."
        )
    hint = did_you_mean(str(plugin), [*installed.names, *(entry.name for _, entry in everything)])
    raise UserError(f"'{plugin}' is no plugin's folder or name, and no part. {hint}")


def _modules_of(folder: Path) -> list[str]:
    """Return the plugin modules that a folder's project declares, and make them importable."""
    if not (file := folder / "pyproject.toml").is_file():
        return []
    with reading(file):
        try:
            project = tomllib.loads(file.read_text("utf-8")).get("project", {})
        except tomllib.TOMLDecodeError as error:
            raise UserError(f"{file}: {error}.") from None
    modules = list(project.get("entry-points", {}).get(PROJECT, {}).values())
    if not modules or project.get("name") == _OURS:
        return []
    sys.path[:0] = [str(place.resolve()) for place in (folder, folder / "src")]
    return modules


def _imported(module: str) -> object:
    try:
        return import_module(module)
    except Exception as error:
        reason = f"{type(error).__name__}: {error}"
        raise UserError(f"the plugin '{module}' failed to load ({reason}).") from error


def _fields(entry: Entry) -> Mapping[str, Any]:
    return entry.part.Options.model_fields if hasattr(entry.part, "Options") else {}


def _required_options(entry: Entry, parts: Sequence[tuple[str, Entry]]) -> dict[str, Any]:
    """Return the values that the first of the recipes to name a part gives its required options."""
    required = [key for key, field in _fields(entry).items() if field.is_required()]
    recipes = (Path(each.part) for kind, each in parts if kind == "recipe" and required)
    uses = (use for recipe in recipes for use in _uses(yaml_text.read(recipe)))
    use = next((use for use in uses if use.get("name") == entry.name), {})
    return {key: use[key] for key in required if key in use}


def _uses(recipe: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """Yield the parts that a recipe names together with options."""
    listed = recipe.get("interventions") or []
    if isinstance(listed, Mapping):
        listed = [{"name": name, **(options or {})} for name, options in listed.items()]
    parts = (recipe.get("backbone"), recipe.get("fusion"), *listed)
    return (part for part in parts if isinstance(part, Mapping))
