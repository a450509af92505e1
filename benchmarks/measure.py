"""Measuring time and memory. Nothing here imports torch, whose memory would count."""

import logging
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import TypeVar

Result = TypeVar("Result")


def apart(work: Callable[[], Result]) -> Result:
    """In a new process that logs nothing, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn"), logging.disable) as pool:
        return pool.submit(work).result()


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_gigabytes() -> float:
    return gigabytes(resource.getrusage(resource.RUSAGE_SELF))


def gigabytes(usage: resource.struct_rusage) -> float:
    """Return a process's peak of memory."""
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
