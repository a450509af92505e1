"""Answering several callers' rows in one batch, as a server does. Each row stands by itself."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from causalnlp.data import input_limits
from causalnlp.data.bad_rows import BadRow
from causalnlp.data.cells import PLACE
from causalnlp.data.parser import Parser
from causalnlp.data.readers.reader import Row
from causalnlp.errors import UserError
from causalnlp.inference.answering import Result, answer_batch
from causalnlp.inference.classifier import Classifier
from causalnlp.inference.questions import Question, about_aspects, about_text, batches
from causalnlp.inference.warning_codes import MESSAGES


class RefusedRow(UserError):
    """A row that cannot be read. The message may quote the caller's keys, so it is never logged."""

    def __init__(self, number: int, problem: str) -> None:
        first_sentence = problem.partition(". ")[0]  # the rest is advice on a command's options
        super().__init__(f"row {number}: {first_sentence.rstrip('.')}.")
        self.number = number


class TooManyAspects(UserError):
    """A request names more aspects than it may."""


class Reply(NamedTuple):
    """What one request gets. The warnings stand apart, since a row may have one and no result."""

    results: list[Result]
    warnings: list[dict[str, Any]]


class Answerer:
    """Reads requests and answers them. It touches no file, and is for one thread at a time.

    Args:
        classifier: The model.
        most: How many aspects one request may name.
    """

    def __init__(self, classifier: Classifier, most: int) -> None:
        self._classifier, self._most, self._task = classifier, most, classifier.task
        self._parser = Parser((), self._task, classifier._registry, labels="unread")
        self._aspect = self._task.mention[0] if self._task.mention else None

    def read(self, rows: Sequence[Any]) -> list[Question]:
        """Return what a request's rows ask, or raise `RefusedRow` or `TooManyAspects`."""
        asked: list[Question] = []
        named = 0
        for number, values in enumerate(rows, 1):
            try:
                row = self._plain_row(values, number)
                named += len(row.values.get(self._aspect or "", ()))
                if named > self._most:
                    break
                asked += [each._replace(number=number) for each in self._questions(row, number)]
            except BadRow as error:
                raise RefusedRow(number, error.problem) from None
        if named > self._most:
            raise TooManyAspects(f"a request may name at most {self._most} {self._aspect}s.")
        return asked

    def answer(self, requests: Sequence[Sequence[Question]]) -> list[Reply]:
        """Return each request's reply, which does not repeat the rows' texts."""
        owners = (index for index, asked in enumerate(requests) for _ in asked)
        results: list[list[Result]] = [[] for _ in requests]
        warned: list[set[tuple[int, str]]] = [set() for _ in requests]
        for batch in batches(question for asked in requests for question in asked):
            for whole, answered in answer_batch(self._classifier, batch):
                owner = next(owners)
                warned[owner].update((whole.number, code) for code in whole.warnings)
                for question, answer in answered:
                    assert answer
                    place = question.mention(self._task)
                    results[owner].append({"row": question.number, **place, **answer._asdict()})
        for cut in self._classifier._cut_inputs():
            cut.clear()
        warnings = [
            [{"row": row, "code": code, "detail": MESSAGES[code]} for row, code in sorted(own)]
            for own in warned
        ]
        return list(map(Reply, results, warnings))

    def _plain_row(self, values: Any, number: int) -> Row:
        """Return a row with only the task's fields and the place, and its aspects as a list."""
        where = f"row {number}"
        if isinstance(values, str):
            values = {self._task.document: values}
        if not isinstance(values, Mapping):
            raise RefusedRow(number, "a row must be a text, or an object")
        if input_limits.is_too_deep(values):
            raise RefusedRow(number, f"it {input_limits.TOO_DEEP}")
        try:
            cells = self._parser.columns.of(Row(where, values))
        except UserError as error:  # two keys stand for one field
            raise RefusedRow(number, str(error).partition(f"{where}: ")[2]) from None
        plain = {name: cells.value(name) for name in (*self._task.fields, *PLACE)}
        plain = {name: value for name, value in plain.items() if value is not None}
        if self._aspect in plain and not isinstance(plain[self._aspect], list):
            plain[self._aspect] = [cells.required(self._aspect)]
        return Row(where, plain)

    def _questions(self, row: Row, number: int) -> list[Question]:
        model = self._classifier
        may_omit = self._aspect if model.finds_mentions or model.categories else None
        for name in self._task.fields:
            if name not in row.values and name != may_omit:
                raise RefusedRow(number, f"'{name}' is missing")
        if may_omit and may_omit not in row.values:
            return about_text(self._parser, row, number, model.categories)
        return about_aspects(self._parser, row, number, model.categories)
