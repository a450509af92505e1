"""Merging recipes. A parent, a preset and the overrides are each a layer of recipe keys."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from causalnlp.data.data_options import SPLITS
from causalnlp.data.sources import Reading, Source
from causalnlp.data.task_finding import NAME_OR_FIELDS
from causalnlp.data.tasks import field_names
from causalnlp.errors import UserError
from causalnlp.recipes import yaml_text
from causalnlp.registration.components import validate

Layer = dict[str, Any]
Overrides = Sequence[str] | Mapping[str, Any]

_PARTS = ("data", "backbone", "fusion")
_LITERAL = re.compile(
    r"init|backbone\.(model|revision)|data\.(train|dev|test|sheet|(columns|labels|tests)\..+)"
)


class _InMemory(str):
    """A placeholder in a recipe for rows that were given as a Python object."""

    rows: Source


def override_pairs(overrides: Overrides | None) -> Iterable[tuple[str, Any]]:
    """Return each override's dotted key and value."""
    if isinstance(overrides, Mapping):
        return overrides.items()
    return map(_parse_override, [overrides] if isinstance(overrides, str) else overrides or ())


def override_layer(overrides: Overrides | None) -> Layer:
    """Turn `["train.epochs=3"]` or `{"train.epochs": 3}` into a nested layer."""
    layer: Layer = {}
    for key, value in override_pairs(overrides):
        # A label may hold a dot, as in data.labels.4.5=positive.
        for step in reversed(key.split(".", 2 if key.startswith("data.labels.") else -1)):
            value = {step: value}
        own = _expand_names(_to_builtins(value))
        listed, changes = layer.get("interventions"), own.get("interventions")
        if isinstance(listed, list) and isinstance(changes, dict):
            own["interventions"] = _merge_interventions(listed, changes)
        layer = _deep_merge(layer, own)
    for _, owner, key in _sources(layer):
        if not isinstance(rows := owner[key], str | None):
            owner[key] = _InMemory("in-memory")
            owner[key].rows = list(rows) if isinstance(rows, Iterator) else rows
    return layer


def with_fields(overrides: Layer, fields: str | Sequence[str] | None) -> Layer:
    """Return the overrides with the task that `--fields` declares, if it is given."""
    if not fields:
        return overrides
    if isinstance(overrides.get("task"), str):
        raise UserError(NAME_OR_FIELDS)
    return overlay(overrides, {"task": {"fields": field_names(fields)}})


def rows_in_memory(layer: Layer) -> dict[str, Source]:
    """Return the splits, and as `tests.NAME` the test sets, that are given as Python objects."""
    given = {name: owner[key] for name, owner, key in _sources(layer)}
    return {name: value.rows for name, value in given.items() if isinstance(value, _InMemory)}


def with_rows_of(recipe: object, overrides: Layer) -> Layer:
    """Return the overrides on top of the `data` of a dict of recipe keys, if that holds rows."""
    own = override_layer(recipe) if isinstance(recipe, Mapping) else {}
    return overlay({"data": own["data"]}, overrides) if rows_in_memory(own) else overrides


def _sources(layer: Layer) -> Iterator[tuple[str, Layer, str]]:
    """Yield the name of each source of rows, the mapping that holds it, and its key there."""
    if isinstance(data := layer.get("data"), dict):
        yield from ((split, data, split) for split in SPLITS if split in data)
        if isinstance(tests := data.get("tests"), dict):
            yield from ((f"tests.{name}", tests, name) for name in tests)


def reading_options(options: Overrides | None) -> Reading:
    """Parse `data.KEY=VALUE` overrides, as `run` takes them, for a command that reads a file."""
    layer = override_layer(options)
    if unknown := layer.keys() - {"data"}:
        key = unknown.pop()
        raise UserError(f"unknown key '{key}'. Options for reading are written data.KEY=VALUE.")
    return validate(Reading, layer.get("data", {}), "data")


def overlay(base: Layer, layer: Layer) -> Layer:
    """Merge `layer` into a copy of `base`: mappings merge, and any other value replaces."""
    merged = _expand_names(base)
    for key, value in _expand_names(layer).items():
        old = merged.get(key)
        if not isinstance(value, dict):
            merged[key] = value
        elif key == "interventions":
            merged[key] = _merge_interventions(old if isinstance(old, list) else [], value)
        elif key == "branches":
            merged[key] = {n: b for n, b in _deep_merge(old, value).items() if b is not None}
        elif key == "data" and isinstance(old, dict):
            merged[key] = _merge_data(old, value)
        elif key in _PARTS:
            merged[key] = _merge_part(old, value)
        else:
            merged[key] = _deep_merge(old, value)
    return merged


def _parse_override(override: str) -> tuple[str, Any]:
    key, equals, text = override.partition("=")
    if not equals or not all(key.split(".")):
        raise UserError(f"'{override}' is not an override. Write KEY=VALUE, as in train.epochs=3.")
    if _LITERAL.fullmatch(key) and text != "null":  # such a name may hold '#', ': ' or only digits
        return key, text
    return key, yaml_text.parse(text, f"the override '{override}'")


def _to_builtins(value: Any) -> Any:
    if isinstance(value, Mapping) and not hasattr(value, "column_names"):  # not a DatasetDict
        return {str(key): _to_builtins(inner) for key, inner in value.items()}
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _expand_names(layer: Layer) -> Layer:
    """Spell `fusion: x` as `fusion: {name: x}`, so that it can take further keys."""
    return {
        key: {"name": value} if key in _PARTS and isinstance(value, str) else value
        for key, value in layer.items()
    }


def _deep_merge(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _deep_merge(old.get(key), value) for key, value in new.items()}


def _merge_part(old: Any, new: Layer) -> Any:
    """Merge a component's options. A different component inherits none from the one it replaces."""
    renamed = isinstance(old, dict) and "name" in new and new["name"] != old.get("name")
    return new if renamed else _deep_merge(old, new)


def _merge_data(old: Layer, new: Layer) -> Layer:
    if "name" in new:
        return new
    if "train" in new:  # a model of the user's data is not to be tested on the recipe's benchmark
        old = {key: value for key, value in old.items() if key not in ("name", "pool")}
    return _deep_merge(old, new)


def _merge_interventions(old: list[Any], changes: Layer) -> list[Any]:
    """Change, add or (with null) drop interventions, each known by its name or its position."""
    parts: list[Any] = [part if isinstance(part, dict) else {"name": part} for part in old]
    names = [part.get("name") for part in parts]
    for key, change in changes.items():
        if names.count(key) > 1:
            raise UserError(f"interventions.{key}: several have this name, so give a position.")
        if key.isdecimal() and int(key) >= len(names):
            raise UserError(f"interventions.{key}: the recipe has {len(names)}, counted from 0.")
        if key.isdecimal() or key in names:
            index = int(key) if key.isdecimal() else names.index(key)
            parts[index] = _merge_part(parts[index], change) if isinstance(change, dict) else change
        elif isinstance(change, dict):
            parts.append({"name": key} | change)
        else:
            raise UserError(
                f"interventions.{key}: the recipe has no such intervention. To add it, give its "
                "options as a mapping, or {} for none."
            )
    return [part for part in parts if part is not None]
