"""Results as a flat DataFrame, whose columns and types do not depend on what the rows hold."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import pandas

from causalnlp.data.cells import without_clashes
from causalnlp.data.tasks import Task
from causalnlp.inference.answering import Answered


def result_frame(
    frame: Any,
    answered: Iterable[Answered],
    task: Task,
    labels: Sequence[str],
    *,
    replaced: Collection[str],
    with_errors: bool,
) -> Any:
    """Return the frame with a row for each answer, or with one empty result if a row has none.

    `replaced` names the frame's columns that were read as the aspect and its place.
    """
    types = {task.mention[0]: "string", "start": "Int64", "end": "Int64"} if task.mention else {}
    types |= {"prediction": "string"} | {f"probability_{label}": "float64" for label in labels}
    types |= {"error": "string"} if with_errors else {}

    by_row: list[list[dict[str, Any]]] = [[] for _ in range(len(frame))]
    for question, answer in answered:
        result = question.mention(task) | {"error": question.error}
        if answer:
            result["prediction"] = answer.prediction
            result |= {f"probability_{k}": value for k, value in answer.probabilities.items()}
        by_row[question.number - 1].append(result)
    results = [(row, result) for row, own in enumerate(by_row) for result in own or [{}]]

    kept = frame.drop(columns=[name for name in replaced if name in types])
    names = list(without_clashes(types, dict.fromkeys(kept.columns)))
    ours = {
        name: pandas.array([result.get(name) for _, result in results], dtype=kind)
        for name, kind in types.items()
    }
    return kept.set_axis(names, axis="columns").take([row for row, _ in results]).assign(**ours)
