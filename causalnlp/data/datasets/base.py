"""The dataset interface, and the sample that ships with the package."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from causalnlp.data.tasks import Task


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


class Sample(Dataset):
    description = "A few hundred model-written rows for trying things out. Not a benchmark."
    task = "aspect_sentiment"

    def split(self, name: str) -> Path:
        return Path(__file__).parent / "sample" / f"{name}.jsonl"

    def stand_in(self, task: Task, split: str) -> list[dict[str, Any]]:
        """Return the sample's texts in any task's fields, for checks that only need some rows."""
        inner = task.mention and task.mention[0]
        rows = []
        for number, line in enumerate(self.split(split).read_text("utf-8").splitlines()):
            given = json.loads(line)
            row = {field: given["aspect" if field == inner else "text"] for field in task.fields}
            row |= {"label": given["label"], "source": "ab"[number % 2]}
            if inner:
                row |= {"start": given.get("start"), "end": given.get("end")}
            rows.append(row)
        return rows
