"""Finding a source's task: from a name, from the fields that the user gives, or from its rows."""

from collections.abc import Iterator, Sequence

from causalnlp.data.sources import Reading, Source
from causalnlp.data.tasks import DEFAULT_TASK, Task, TaskSpec, field_names, get_task
from causalnlp.errors import UserError
from causalnlp.registration.registry import Registry

NAME_OR_FIELDS = "give a task's name or its fields, and not both."


def find_task(
    source: Source,
    registry: Registry,
    options: Reading | None = None,
    *,
    task: TaskSpec | None = None,
    fields: str | Sequence[str] | None = None,
) -> tuple[Task, Source]:
    """Return a source's task, and the source to read, since some can be read only once."""
    if task and fields:
        raise UserError(NAME_OR_FIELDS)
    source = list(source) if isinstance(source, Iterator) else source
    spec = {"fields": field_names(fields)} if fields else task
    return get_task(spec or DEFAULT_TASK, registry), source
