"""Putting questions to a model, and turning its answers into results."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol

from causalnlp.backbones.tokenising import warn_of_cut
from causalnlp.data.cells import without_clashes
from causalnlp.data.example import Example, Span
from causalnlp.data.tasks import Task
from causalnlp.evaluation.mention_decoding import Tagged, find_mentions
from causalnlp.evaluation.predictions import Answer, Found, Logits, answers
from causalnlp.inference.language import other_language
from causalnlp.inference.questions import Question, batches
from causalnlp.inference.warning_codes import OTHER_LANGUAGE, TEXT_CUT

log = logging.getLogger(__name__)

Result = dict[str, Any]
Answered = tuple[Question, Answer | None]


class Predictor(Protocol):
    """What answering needs of a `Classifier`."""

    task: Task
    labels: tuple[str, ...]
    temperature: float
    language: str | None

    def logits(self, examples: Sequence[Example]) -> Logits: ...
    def _tag(self, texts: list[str]) -> list[Tagged]: ...
    def _cut_inputs(self) -> list[set[int]]: ...


def answer_all(model: Predictor, asked: Iterable[Question]) -> Iterator[Answered]:
    """Yield each result's question and answer, and at the end log what the user should know."""
    nothing_found = foreign_rows = first_foreign = last_foreign = 0
    for batch in batches(asked):
        for question, answered in answer_batch(model, batch):
            nothing_found += not answered
            if OTHER_LANGUAGE in question.warnings and question.number != last_foreign:
                foreign_rows, last_foreign = foreign_rows + 1, question.number
                first_foreign = first_foreign or question.number
            yield from answered
    if nothing_found:
        log.info("texts in which no aspect was found: %d.", nothing_found)
    if foreign_rows:
        log.warning(
            "texts that do not look English: %d, first in row %d. This model reads English only, "
            "and its answers for other languages mean nothing, however sure they seem.",
            foreign_rows, first_foreign,
        )  # fmt: skip
    warn_of_cut(*model._cut_inputs())


def answer_batch(
    model: Predictor, batch: Sequence[Question]
) -> list[tuple[Question, list[Answered]]]:
    """Return each question, with its warnings added, and its results.

    A question about an aspect has one result. A whole text has one for each mention that is found.
    """
    given = [q.example for q in batch if q.example and q.row is None]
    unmarked = [q.example for q in batch if q.example and q.row is not None]
    said = iter(answers(model.logits(given), model.labels, model.temperature) if given else ())
    found = iter(find_mentions([e.fields[model.task.document] for e in unmarked], model._tag))
    replies: list[tuple[Question, list[Answered]]] = []
    for question in _with_warnings(model, batch):
        if question.row is None:
            answered = [(question, next(said) if question.example else None)]
        else:
            answered = [_answer_mention(model, question, each) for each in next(found)]
        replies.append((question, answered))
    return replies


def _with_warnings(model: Predictor, batch: Sequence[Question]) -> Iterator[Question]:
    """Yield the questions that the model has just read, with a warning where one is due."""
    document, cuts = model.task.document, model._cut_inputs()
    texts = {q.example.fields[document] for q in batch if q.example}
    foreign = {text for text in texts if model.language and other_language(text, model.language)}
    for question in batch:
        if example := question.example:
            if example.fields[document] in foreign:
                question = question.warned(OTHER_LANGUAGE)
            if any(hash(tuple(example.fields.values())) in cut for cut in cuts):
                question = question.warned(TEXT_CUT)
        yield question


def _answer_mention(model: Predictor, question: Question, found: Found) -> Answered:
    """Return a mention that was found as a question of its own, with its answer."""
    assert model.task.mention and question.example
    inner, outer = model.task.mention
    start, end, logits = found
    span = None if start is None or end is None else Span(outer, start, end)
    term = question.example.fields[outer][start:end] if span else None
    own = {"row": question.row, inner: term, "start": start, "end": end}
    fields = {**question.example.fields, inner: term or ""}
    example = replace(question.example, fields=fields, span=span)
    columns = without_clashes(own, question.columns) | own
    (answer,) = answers(logits[None], model.labels, model.temperature)
    return question._replace(columns=columns, example=example, row=None), answer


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
    return without_clashes(ours, question.columns) | ours
