"""One worker thread, which answers all the requests that are waiting in one batch."""

import asyncio
import logging
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, NamedTuple

from fastapi import HTTPException

from causalnlp.errors import UserError
from causalnlp.evaluation.predictions import BATCH
from causalnlp.inference.classifier import Classifier
from causalnlp.inference.result_rows import Reply
from causalnlp.inference.row_questions import WARNINGS, Question
from causalnlp.serving.request_limits import Limits
from causalnlp.serving.request_rows import RequestReader

log = logging.getLogger(__name__)

_PAUSE = 0.001  # seconds without a new request, after which a batch starts
_MOST_PAUSES = 10

Body = dict[str, list[dict[str, Any]]]
"""The `results` and the `warnings` of one request."""
Outcome = Body | HTTPException


class _Waiting(NamedTuple):
    rows: Sequence[Any]
    statements: bool
    outcome: asyncio.Future[Outcome]


class RequestQueue:
    """Queues requests for the model. `on_batch` is told each batch's number of rows."""

    def __init__(self, model: Classifier, limits: Limits, on_batch: Callable[[int], None]) -> None:
        self._model, self._max_queue, self._on_batch = model, limits.max_queue, on_batch
        self._reader = RequestReader(model, limits.max_rows)
        self._thread = ThreadPoolExecutor(1, "causalnlp-model")
        self._task: asyncio.Task[None] | None = None
        self.waiting: deque[_Waiting] = deque()

    async def predict(self, rows: Sequence[Any], *, statements: bool = False) -> Body:
        """Return the body of a request's response, or raise `HTTPException`."""
        if len(self.waiting) >= self._max_queue:
            raise HTTPException(503, "the queue is full. Try again.", {"Retry-After": "1"})
        request = _Waiting(rows, statements, asyncio.get_running_loop().create_future())
        self.waiting.append(request)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._empty_the_queue())
        outcome = await request.outcome
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _empty_the_queue(self) -> None:
        loop = asyncio.get_running_loop()
        while self.waiting:
            await self._let_requests_arrive()
            batch = self._take_batch()
            self._on_batch(sum(len(request.rows) for request in batch))
            outcomes = await loop.run_in_executor(self._thread, self._outcomes, batch)
            for request, outcome in zip(batch, outcomes, strict=True):
                if not request.outcome.cancelled():
                    request.outcome.set_result(outcome)

    async def _let_requests_arrive(self) -> None:
        """Wait while the queue grows, since clients that were answered together ask together."""
        for _ in range(_MOST_PAUSES):
            before = len(self.waiting)
            await asyncio.sleep(_PAUSE)
            if len(self.waiting) == before:
                return

    def _take_batch(self) -> list[_Waiting]:
        batch = [self.waiting.popleft()]
        rows = len(batch[0].rows)
        while self.waiting and rows + len(self.waiting[0].rows) <= BATCH:
            batch.append(self.waiting.popleft())
            rows += len(batch[-1].rows)
        return batch

    def _outcomes(self, requests: Sequence[_Waiting]) -> list[Outcome]:
        read = [self._read(request) for request in requests]
        answered = iter(self._answer([asked for asked in read if isinstance(asked, list)]))
        return [next(answered) if isinstance(asked, list) else asked for asked in read]

    def _read(self, request: _Waiting) -> list[Question] | HTTPException:
        try:
            return self._reader.read(request.rows, statements=request.statements)
        except HTTPException as error:
            return error
        except Exception as error:
            return _failure(error)

    def _answer(self, requests: list[list[Question]]) -> Sequence[Outcome]:
        """Answer requests together. If that fails, retry each alone, so that only one fails."""
        try:
            replies = self._model.answer(chain.from_iterable(requests))
            return [self._body(islice(replies, len(asked))) for asked in requests]
        except Exception as error:
            if len(requests) == 1:
                return [_failure(error)]
        return [self._answer([asked])[0] for asked in requests]

    def _body(self, replies: Iterable[Reply]) -> Body:
        """List the warnings apart from the results, since a row may have one and no result."""
        results, warned = [], set[tuple[int, str]]()
        for whole, answered in replies:
            warned.update((whole.number, code) for code in whole.warnings)
            for question, answer in answered:
                assert answer
                place = question.mention(self._model.task)
                results.append({"row": question.number, **place, **answer._asdict()})
        warnings = [
            {"row": n, "code": code, "detail": WARNINGS[code]} for n, code in sorted(warned)
        ]
        return {"results": results, "warnings": warnings}


def _failure(error: Exception) -> HTTPException:
    """Log where an error arose, without its message, which may quote a request's text."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    kind = type(error).__name__
    log.error("a request failed with %s, in %s, line %s.", kind, place.filename, place.lineno)
    cause = error if isinstance(error, UserError) else kind
    return HTTPException(500, f"the model failed: {cause}")
