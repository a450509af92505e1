"""One worker thread, which answers all the requests that are waiting in one batch."""

import asyncio
import logging
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from causalnlp.errors import UserError
from causalnlp.evaluation.predictions import BATCH
from causalnlp.inference.answerer import Answerer, Reply
from causalnlp.inference.questions import Question

log = logging.getLogger(__name__)

_PAUSE = 0.001  # seconds without a new request, after which a batch starts
_MOST_PAUSES = 10


class QueueFull(Exception):
    """As many requests are waiting as may."""


class ModelFailed(Exception):
    """The model could not answer a request that was well formed."""


Outcome = Reply | Exception


class _Waiting(NamedTuple):
    rows: Sequence[Any]
    outcome: asyncio.Future[Outcome]


class Batcher:
    """Queues requests for the model.

    Args:
        answerer: Reads and answers requests. Only the worker thread calls it.
        max_queue: How many requests may wait, beside those that are being answered.
        on_batch: Is told each batch's number of rows.
    """

    def __init__(self, answerer: Answerer, max_queue: int, on_batch: Callable[[int], None]) -> None:
        self._answerer, self._max_queue, self._on_batch = answerer, max_queue, on_batch
        self._thread = ThreadPoolExecutor(1, "causalnlp-model")
        self._task: asyncio.Task[None] | None = None
        self.waiting: deque[_Waiting] = deque()

    async def predict(self, rows: Sequence[Any]) -> Reply:
        """Return a request's reply. Raises `QueueFull`, `ModelFailed` or the reader's error."""
        if len(self.waiting) >= self._max_queue:
            raise QueueFull
        request = _Waiting(rows, asyncio.get_running_loop().create_future())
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
            requests = [request.rows for request in batch]
            self._on_batch(sum(map(len, requests)))
            outcomes = await loop.run_in_executor(self._thread, self._outcomes, requests)
            for request, outcome in zip(batch, outcomes, strict=True):
                if not request.outcome.cancelled():
                    request.outcome.set_result(outcome)

    async def _let_requests_arrive(self) -> None:
        """Wait while the queue grows. Clients that were answered together come back together."""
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

    def _outcomes(self, requests: Sequence[Sequence[Any]]) -> list[Outcome]:
        read = [self._read(rows) for rows in requests]
        answered = iter(self._answer([asked for asked in read if isinstance(asked, list)]))
        return [next(answered) if isinstance(asked, list) else asked for asked in read]

    def _read(self, rows: Sequence[Any]) -> list[Question] | Exception:
        try:
            return self._answerer.read(rows)
        except UserError as error:
            return error
        except Exception as error:
            return _failure(error)

    def _answer(self, requests: list[list[Question]]) -> Sequence[Outcome]:
        """Answer requests together. If that fails, each alone, so that one spoils no other."""
        try:
            return self._answerer.answer(requests)
        except Exception as error:
            if len(requests) == 1:
                return [_failure(error)]
        return [self._answer([asked])[0] for asked in requests]


def _failure(error: Exception) -> ModelFailed:
    """Log where an error arose, without its message, which may quote a request's text."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    kind = type(error).__name__
    log.error("a request failed with %s, in %s, line %s.", kind, place.filename, place.lineno)
    return ModelFailed(f"the model failed: {error if isinstance(error, UserError) else kind}")
