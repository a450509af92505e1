"""Putting questions to a model, and turning its answers into results."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Protocol

from causalnlp.data.cells import without_clashes
from causalnlp.data.example import Example, Span
from causalnlp.data.tasks import Task
from causalnlp.evaluation.answers import Answer, Found, Logits, answers
from causalnlp.evaluation.finding import Tagged, find_mentions
from causalnlp.inference.language import LanguageCount
from causalnlp.inference.questions import Question, batches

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
    def _warn_of_cut_inputs(self) -> None: ...


def answer_all(model: Predictor, asked: Iterable[Question]) -> Iterator[Answered]:
    """Yield each result's question and answer, and at the end log what the user should know."""
    languages, nothing_found = LanguageCount(), 0
    for batch in batches(asked):
        if model.language == "en":
            languages.add(q.example.fields[model.task.document] for q in batch if q.example)
        answered = answer_batch(model, batch)
        nothing_found += answered.count([])
        yield from chain.from_iterable(answered)
    if nothing_found:
        log.info("texts in which no aspect was found: %d.", nothing_found)
    languages.warn_unless_english()
    model._warn_of_cut_inputs()


def answer_batch(model: Predictor, batch: Sequence[Question]) -> list[list[Answered]]:
    """Return each question's one answer, or for a whole text, one for each mention found."""
    given = [q.example for q in batch if q.example and q.row is None]
    unmarked = [q.example for q in batch if q.example and q.row is not None]
    said = iter(answers(model.logits(given), model.labels, model.temperature) if given else ())
    found = iter(find_mentions([e.fields[model.task.document] for e in unmarked], model._tag))
    answered: list[list[Answered]] = []
    for question in batch:
        if question.row is None:
            answered.append([(question, next(said) if question.example else None)])
        else:
            answered.append([_answer_mention(model, question, each) for each in next(found)])
    return answered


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
    return Question(columns, example, number=question.number), answer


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
    if with_error:
        ours["error"] = question.error
    return without_clashes(ours, question.columns) | ours
