"""The dataset interface, and the sample that ships with the package."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from causalnlp.data.tasks import Task


class Dataset(ABC):
    """Named data that a recipe can ask for with `data: NAME`."""

    description: str
    task: str

    @abstractmethod
    def split(self, name: str) -> Path | Iterable[Mapping[str, Any]] | None:
        """The file or the rows of `train`, `dev` or `test`; None if there is no such split."""


class Sample(Dataset):
    description = "A few hundred model-written rows for trying things out. Not a benchmark."
    task = "aspect_sentiment"

    def split(self, name: str) -> Path:
        return Path(__file__).parent / "sample" / f"{name}.jsonl"

    def stand_in(self, task: Task, split: str) -> list[dict[str, Any]]:
        """The sample's texts in any task's fields, for checks that need rows and no meaning."""
        inner = task.mention and task.mention[0]
        return [
            {field: row["aspect" if field == inner else "text"] for field in task.fields}
            | {"label": row["label"], "source": "ab"[number % 2]}
            | ({"start": row.get("start"), "end": row.get("end")} if inner else {})
            for number, line in enumerate(self.split(split).read_text("utf-8").splitlines())
            for row in [json.loads(line)]
        ]
