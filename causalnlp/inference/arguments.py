"""Making sense of what `predict` was given: rows, the fields' values, or terms to look for."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from causalnlp.data.cell_values import as_list, is_empty, is_scalar
from causalnlp.data.cells import PLACE
from causalnlp.data.parser import Parser
from causalnlp.data.sources import Source
from causalnlp.data.tasks import Task
from causalnlp.errors import UserError, suggest
from causalnlp.recipes.layers import Overrides, reading_options
from causalnlp.registration.registry import Registry


def parser_of(
    source: Source | None,
    options: Overrides | None,
    fields: Mapping[str, Any],
    *,
    task: Task,
    registry: Registry,
    finds: bool,
    categories: Sequence[str],
) -> tuple[Parser, list[str]]:
    """Return the parser of the rows that were given, and any terms to look for in them.

    A model that `finds` aspects, or has fixed `categories`, needs to be given none.
    """
    reading, wanted = reading_options(options), []
    if unknown := [name for name in fields if name not in (*task.fields, *PLACE)]:
        raise UserError(f"unknown field '{unknown[0]}'. {suggest(unknown[0], task.fields)}")
    lists = {name: _values(given) for name, given in fields.items()}
    needed = set(task.fields)
    if task.mention and (finds or categories):
        needed.remove(task.mention[0])
    if source is None and fields.keys() >= needed:
        source = [dict(zip(fields, values, strict=True)) for values in product(*lists.values())]
    elif source is not None and task.mention and list(fields) == [task.mention[0]]:
        terms = lists[task.mention[0]]
        if strange := [x for x in terms if not (is_scalar(x) or is_empty(x))]:
            kind = type(strange[0]).__name__
            raise UserError(f"'{task.mention[0]}' must be text, not a {kind}.")
        wanted = ["" if is_empty(x) else str(x).strip() for x in terms]
        if not (wanted and all(wanted)):
            raise UserError(f"the {task.mention[0]} to look for is empty.")
        unread = dict.fromkeys([task.mention[0], *PLACE])
        reading = reading.model_copy(update={"columns": reading.columns | unread})
    elif source is None or fields:
        raise UserError(f"give either rows or the fields {' and '.join(task.fields)}.")
    return Parser(source, task, registry, reading, "test", "unread"), wanted


def _values(given: Any) -> list[Any]:
    """Return the values that were given for a field: one, or a list, a Series or an array."""
    values = as_list(given)
    return [given] if values is None else values
