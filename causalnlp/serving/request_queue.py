"""One worker thread, which answers the waiting requests in batches. Large ones take turns."""

import asyncio
import logging
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Any

from fastapi import HTTPException

from causalnlp.data.tasks import Task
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
_CHARACTERS = 20_000  # in a batch, unless one question has more

Body = dict[str, list[dict[str, Any]]]
"""The `results` and the `warnings` of one request."""


class _Job:
    """A request, with the questions that are left and the answers so far."""

    def __init__(self, rows: Sequence[Any], statements: bool) -> None:
        self.rows, self.statements = rows, statements
        self.is_read = False
        self.questions: deque[Question] = deque()
        self.error: HTTPException | None = None
        self.finished: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._results: list[dict[str, Any]] = []
        self._warned: set[tuple[int, str]] = set()

    def add(self, replies: Iterable[Reply], task: Task) -> None:
        for whole, answered in replies:
            self._warned.update((whole.number, code) for code in whole.warnings)
            for question, answer in answered:
                assert answer
                place = question.mention(task)
                self._results.append({"row": question.number, **place, **answer._asdict()})

    def body(self) -> Body:
        """List the warnings apart from the results, since a row may have one and no result."""
        warnings = [
            {"row": n, "code": code, "detail": WARNINGS[code]} for n, code in sorted(self._warned)
        ]
        return {"results": self._results, "warnings": warnings}


_Batch = dict[_Job, list[Question]]


class RequestQueue:
    """Queues requests for the model. `on_batch` is told each batch's number of rows."""

    def __init__(self, model: Classifier, limits: Limits, on_batch: Callable[[int], None]) -> None:
        self._model, self._max_queue, self._on_batch = model, limits.max_queue, on_batch
        self._reader = RequestReader(model, limits.max_rows)
        self._thread = ThreadPoolExecutor(1, "causalnlp-model")
        self._task: asyncio.Task[None] | None = None
        self.waiting: deque[_Job] = deque()

    async def predict(self, rows: Sequence[Any], *, statements: bool = False) -> Body:
        """Return the body of a request's response, or raise `HTTPException`.

        If the call is cancelled, the rest of its work is dropped.
        """
        if len(self.waiting) >= self._max_queue:
            raise HTTPException(503, "the queue is full. Try again.", {"Retry-After": "1"})
        self.waiting.append(job := _Job(rows, statements))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._empty_the_queue())
        await job.finished
        if job.error:
            raise job.error
        return job.body()

    async def _empty_the_queue(self) -> None:
        loop = asyncio.get_running_loop()
        while self.waiting:
            await self._let_requests_arrive()
            self.waiting = deque(job for job in self.waiting if not job.finished.cancelled())
            if new := [job for job in self.waiting if not job.is_read]:
                await loop.run_in_executor(self._thread, self._read, new)
            batch = self._take_batch()
            if rows := sum(len({each.number for each in own}) for own in batch.values()):
                self._on_batch(rows)
                await loop.run_in_executor(self._thread, self._answer, batch)
            for job in (job for job in batch if not job.finished.cancelled()):
                if job.questions and not job.error:
                    self.waiting.append(job)
                else:
                    job.finished.set_result(None)

    async def _let_requests_arrive(self) -> None:
        """Wait while the queue grows, since clients that were answered together ask together."""
        for _ in range(_MOST_PAUSES):
            before = len(self.waiting)
            await asyncio.sleep(_PAUSE)
            if len(self.waiting) == before:
                return

    def _read(self, jobs: Iterable[_Job]) -> None:
        for job in jobs:
            try:
                job.questions += self._reader.read(job.rows, statements=job.statements)
            except Exception as error:
                job.error = error if isinstance(error, HTTPException) else _failure(error)
            job.is_read = True

    def _take_batch(self) -> _Batch:
        """Take questions from the front of the queue, until the next one does not fit."""
        batch: _Batch = {}
        count = characters = 0
        while self.waiting and (job := self.waiting[0]).is_read:
            while job.questions:
                example = job.questions[0].example
                characters += sum(map(len, example.fields.values())) if example else 0
                if count and (count == BATCH or characters > _CHARACTERS):
                    if job in batch:  # it has had its turn
                        self.waiting.popleft()
                    return batch
                batch.setdefault(job, []).append(job.questions.popleft())
                count += 1
            batch.setdefault(self.waiting.popleft(), [])
        return batch

    def _answer(self, batch: _Batch) -> None:
        """Answer requests together. If that fails, retry each alone, so that only one fails."""
        try:
            replies = iter(list(self._model.answer(chain.from_iterable(batch.values()))))
            for job, asked in batch.items():
                job.add(islice(replies, len(asked)), self._model.task)
        except Exception as error:
            for job, asked in batch.items():
                if len(batch) == 1:
                    job.error = _failure(error)
                else:
                    self._answer({job: asked})


def _failure(error: Exception) -> HTTPException:
    """Log where an error arose, without its message, which may quote a request's text."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    kind = type(error).__name__
    log.error("a request failed with %s, in %s, line %s.", kind, place.filename, place.lineno)
    cause = error if isinstance(error, UserError) else kind
    return HTTPException(500, f"the model failed: {cause}")
