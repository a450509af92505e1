"""Turning a model's replies into results, as dicts or as a DataFrame."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from causalnlp.backbones.tokenising import warn_of_cut
from causalnlp.data.cells import without_clashes
from causalnlp.data.readers.nested_columns import nested_again
from causalnlp.data.tasks import Task
from causalnlp.evaluation.predictions import Answer
from causalnlp.inference.row_questions import OTHER_LANGUAGE, TEXT_CUT, Question

log = logging.getLogger(__name__)

Result = dict[str, Any]
Answered = tuple[Question, Answer | None]


class Reply(NamedTuple):
    """What a model says to one question."""

    question: Question
    """The question, with the warnings that arose while it was answered."""
    results: list[Answered]
    """One answer, or for the kind `find` a question and an answer for each mention found."""


def results_of(replies: Iterable[Reply]) -> Iterator[Answered]:
    """Yield the results of all replies, and at the end log a summary of their warnings."""
    nothing_found = foreign_rows = first_foreign = last_foreign = 0
    cut: set[int] = set()
    for question, results in replies:
        nothing_found += not results
        if OTHER_LANGUAGE in question.warnings and question.number != last_foreign:
            foreign_rows, last_foreign = foreign_rows + 1, question.number
            first_foreign = first_foreign or question.number
        if TEXT_CUT in question.warnings:
            cut.add(question.input_hash)
        yield from results
    if nothing_found:
        log.info("texts in which no aspect was found: %d.", nothing_found)
    if foreign_rows:
        log.warning(
            "texts that do not look English: %d, first in row %d. This model reads English only, "
            "and its answers for other languages mean nothing, however sure they seem.",
            foreign_rows, first_foreign,
        )  # fmt: skip
    warn_of_cut(cut)


def result_of(
    question: Question,
    answer: Answer | None,
    labels: Sequence[str],
    *,
    with_error: bool = False,
    flat: bool = False,
) -> Result:
    """Return a question's columns and its answer. If `flat`, each probability has its own key."""
    prediction, probabilities = answer or (None, None)
    ours: Result = {"prediction": prediction}
    if flat:
        ours |= {f"probability_{k}": (probabilities or {}).get(k) for k in labels}
    else:
        ours["probabilities"] = probabilities
    if question.warnings:
        ours["warnings"] = " ".join(question.warnings) if flat else list(question.warnings)
    if with_error:
        ours["error"] = question.error
    columns = question.columns if flat else nested_again(question.columns)
    return without_clashes(ours, columns) | ours


def result_frame(
    frame: Any,
    answered: Iterable[Answered],
    task: Task,
    labels: Sequence[str],
    replaced: Collection[str],
    with_errors: bool,
    statement_flags: Sequence[str] | None = None,
) -> Any:
    """Return the frame with a row for each result. A row that has no result is kept, once.

    `replaced` names the frame's columns that were read as the aspect and its place. With
    `statement_flags`, the results are those of statements.
    """
    import pandas

    types = {task.mention[0]: "string", "start": "Int64", "end": "Int64"} if task.mention else {}
    if statement_flags is not None:
        types, replaced = {"statement": "string", "start": "Int64", "end": "Int64"}, ()
        types |= dict.fromkeys(statement_flags, "boolean")
    types |= {"prediction": "object" if task.multi_label else "string"}
    types |= {f"probability_{label}": "float64" for label in labels}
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
        name: pandas.Series([result.get(name) for _, result in results], dtype=kind).array
        for name, kind in types.items()
    }
    return kept.set_axis(names, axis="columns").take([row for row, _ in results]).assign(**ours)
