"""Reading a request: from its body to rows, and from the rows to questions for the model."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from causalnlp.data import input_limits
from causalnlp.data.cells import PLACE
from causalnlp.data.readers.reader import Row
from causalnlp.data.reading_notes import BadRow
from causalnlp.data.tasks import Task
from causalnlp.errors import UserError
from causalnlp.inference.classifier import Classifier
from causalnlp.inference.row_questions import Question
from causalnlp.serving.request_limits import Limits


class RefusedRow(HTTPException):
    """A row that cannot be read. The message may quote the caller's keys, so it is never logged."""

    def __init__(self, number: int, problem: str) -> None:
        first_sentence = problem.partition(". ")[0]  # the rest is advice on a command's options
        super().__init__(422, f"row {number}: {first_sentence.rstrip('.')}.")
        self.number = number


async def read_rows(request: Request, task: Task, limits: Limits) -> list[Any]:
    """Return the rows of one row, of a list or of `{"rows": [...]}`, whatever the content type."""
    try:
        body = json.loads(await _read_body(request, limits))
    except json.JSONDecodeError as error:
        raise HTTPException(400, f"the body is not JSON: {error}.") from None
    except (ValueError, RecursionError):
        raise HTTPException(400, "the body cannot be read as JSON in UTF-8.") from None
    if isinstance(body, dict) and "rows" in body and task.document not in body:
        body = body["rows"]
        if not isinstance(body, list):
            raise HTTPException(422, "'rows' must be a list.")
    rows = body if isinstance(body, list) else [body]
    if len(rows) > limits.max_rows:
        raise HTTPException(413, f"a request may have at most {limits.max_rows} rows.")
    return rows


async def _read_body(request: Request, limits: Limits) -> bytearray:
    body = bytearray()
    try:
        async with asyncio.timeout(limits.seconds_to_send):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limits.max_bytes:
                    raise HTTPException(413, f"a body may have at most {limits.max_bytes} bytes.")
    except (TimeoutError, ClientDisconnect):
        problem = f"the body did not arrive within {limits.seconds_to_send:g} seconds."
        raise HTTPException(408, problem, {"Connection": "close"}) from None
    return body


class RequestReader:
    """Turns a request's rows into questions. No row affects how another one is read."""

    def __init__(self, model: Classifier, max_aspects: int) -> None:
        self._task, self._required = model.task, model.required_fields
        self._aspect = model.task.mention[0] if model.task.mention else ""
        self._questions, self._max_aspects = model.questions(()), max_aspects
        has_statements = model.statement_flags is not None
        self._of_statements = model.questions((), statements=True) if has_statements else None

    def read(self, rows: Sequence[Any], *, statements: bool = False) -> list[Question]:
        """Return the rows' questions, or raise `HTTPException`."""
        questions = self._of_statements if statements else self._questions
        if questions is None:
            raise HTTPException(422, "this model was not trained to read statements.")
        asked, named = [], 0
        for number, values in enumerate(rows, 1):
            try:
                row = self._plain_row(values, number)
                if (named := named + len(row.values.get(self._aspect, ()))) > self._max_aspects:
                    problem = f"a request may name at most {self._max_aspects} {self._aspect}s."
                    raise HTTPException(413, problem)
                asked += questions.of_row(row, number)
            except BadRow as error:
                raise RefusedRow(number, error.problem) from None
        return asked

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
            cells = self._questions.parser.columns.of(Row(where, values))
        except UserError as error:  # two keys stand for one field
            raise RefusedRow(number, str(error).partition(f"{where}: ")[2]) from None
        plain = {name: cells.value(name) for name in (*self._task.fields, *PLACE)}
        plain = {name: value for name, value in plain.items() if value is not None}
        if self._aspect in plain and not isinstance(plain[self._aspect], list):
            plain[self._aspect] = [cells.required(self._aspect)]
        if missing := [name for name in self._required if name not in plain]:
            raise RefusedRow(number, f"'{missing[0]}' is missing")
        return Row(where, plain)
