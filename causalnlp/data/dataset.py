"""The dataset interface."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from causalnlp.data.sources import read_rows
from causalnlp.data.tasks import Task
from causalnlp.registration.registry import Registry


class Dataset(ABC):
    """Named data that a recipe can ask for with `data: NAME`.

    Attributes:
        description: One line, for `causalnlp plugins`.
        task: The name of the task that its rows are for.
        slices: The columns that `data.slices` defaults to.
    """

    description: str
    task: str
    slices: Sequence[str] = ()

    @abstractmethod
    def split(self, name: str) -> Path | Iterable[Mapping[str, Any]] | None:
        """Return the rows of one split, or the file that holds them.

        Args:
            name: `train`, `dev` or `test`.

        Returns:
            A path, rows as dicts, or None if the dataset has no such split.
        """


def stand_in_rows(task: Task, split: str, registry: Registry) -> list[dict[str, Any]]:
    """Return the dataset `sample` in any task's fields, for checks that only need some rows."""
    inner, rows = task.mention and task.mention[0], []
    for number, row in enumerate(
        read_rows(registry.get("dataset", "sample").split(split), registry)
    ):
        given = row.values
        own = {field: given["aspect" if field == inner else "text"] for field in task.fields}
        own |= {"label": given["label"], "source": "ab"[number % 2]}
        rows.append(own | ({key: given.get(key) for key in ("start", "end")} if inner else {}))
    return rows
