"""Which task a recipe has, and filling in the keys that depend on it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from causalnlp.data.data_options import Data
from causalnlp.data.readers.reader import STANDARD_INPUT
from causalnlp.data.task_finding import find_task
from causalnlp.data.tasks import ASPECT_SENTIMENT, DEFAULT_TASK, Task, TaskSpec, get_task
from causalnlp.errors import UserError
from causalnlp.recipes.init_model import starting_task
from causalnlp.recipes.layers import Layer, rows_in_memory
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry

TASK_KEYS = ("task", "data", "init", "branches")
"""The keys from which a recipe's task follows."""

_DOCUMENT, _OTHER, _SHORTCUT = "$document", "$other", "$shortcut"
_found: WeakKeyDictionary[Registry, dict[str, Task]] = WeakKeyDictionary()
"""The task of each file, since a comparison asks once for each of its rows."""


def recipe_task(values: Layer, registry: Registry) -> Task:
    """Return the task that a recipe gives, or else that of its dataset, its `init` or its file."""
    spec = values.get("task")
    if spec is None and _reads_aspects(values.get("branches")):
        spec = DEFAULT_TASK
    given = values.get("data") if isinstance(values.get("data"), dict) else {}
    if given and given.get("name") in registry.names("dataset"):
        own = get_task(registry.get("dataset", given["name"]).task, registry)
        task = own if spec is None else get_task(spec, registry)
        return own if not isinstance(spec, str) and task.fields == own.fields else task
    if spec is None and isinstance(init := values.get("init"), str):
        spec = starting_task(init, registry)
    if not given or not isinstance(file := given.get("train"), str) or Path(file) == STANDARD_INPUT:
        return get_task(spec or DEFAULT_TASK, registry)
    data = validate(Data, given, "data")
    if (rows := rows_in_memory(values).get("train")) is not None:
        return find_task(rows, registry, data, task=spec)[0]
    return _file_task(file, data, spec, registry)


def _reads_aspects(branches: Any) -> bool:
    each = branches.values() if isinstance(branches, dict) else ()
    inputs = (branch.get("inputs") for branch in each if isinstance(branch, dict))
    return any(isinstance(own, list) and ASPECT_SENTIMENT.fields[1] in own for own in inputs)


def _file_task(file: str, data: Data, spec: TaskSpec | None, registry: Registry) -> Task:
    try:
        status = Path(file).expanduser().stat()
        version = [status.st_ino, status.st_mtime_ns, status.st_size]
    except (OSError, ValueError):  # a dataset on the Hub, or a mistake that reading it will name
        version = []
    key, found = (
        json.dumps([data.model_dump_json(), spec, version]),
        _found.setdefault(registry, {}),
    )
    if key not in found:
        found[key] = find_task(file, registry, data, task=spec)[0]
    return found[key]


def with_task_fields(layer: Layer, task: Task) -> Layer:
    """Return a layer with the task's fields in place of `$document`, `$other` and `$shortcut`.

    As a branch's name or in a list, `$other` stands for each field but the document in turn.
    `$shortcut` is the field that most often gives the label away by itself: a review does so
    without its aspect, and a claim or a hypothesis without its document.
    """
    others = [field for field in task.fields if field != task.document]
    shortcut = others[0] if others and not task.mention else task.document

    def filled(value: Any, others: list[str]) -> Any:
        if isinstance(value, Mapping):
            result: Layer = {}
            for key, inner in value.items():
                if key == _OTHER:
                    result |= {field: filled(inner, [field]) for field in others}
                else:
                    result[filled(key, others)] = filled(inner, others)
            return result
        if isinstance(value, list):
            parts = (others if others and x == _OTHER else [filled(x, others)] for x in value)
            return [item for part in parts for item in part]
        if value == _OTHER and not others:
            raise UserError(
                f"it needs two fields or more, and the data has only '{task.document}'. Name them, "
                "as in --fields claim,evidence, or choose a method for one text."
            )
        if value == _OTHER:
            return others[0]
        return task.document if value == _DOCUMENT else shortcut if value == _SHORTCUT else value

    graph = {key: layer[key] for key in ("branches", "interventions") if key in layer}
    return layer | filled(graph, others)
