"""Training runs in several worker processes of this machine, each with its own GPU or cores."""

import os
import signal
import threading
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import suppress
from typing import Any

import loky
import torch

from causalnlp.comparison.job import RETRIES, Job, Report
from causalnlp.devices.hardware import find_device
from causalnlp.errors import Interrupted, UserError
from causalnlp.output.progress import Progress
from causalnlp.training.stopping import stop_requests


def in_processes(waves: Iterable[Sequence[Job]], count: int, device: str, report: Report) -> None:
    """Train each wave of jobs on `count` workers. A job whose worker dies resumes on a new one."""
    workers = [_Worker(environment) for environment in _environments(count, device)]
    try:
        with stop_requests(Progress(), insistent=True) as stop:
            for wave in waves:
                _train(list(wave), workers, report, stop)
    finally:
        for worker in workers:
            worker.interrupt()
        for worker in workers:
            worker.close()


def _train(
    waiting: list[Job], workers: Sequence["_Worker"], report: Report, stop: threading.Event
) -> None:
    running: dict[Future[UserError | None], tuple[Job, _Worker]] = {}
    idle, deaths = list(workers), Counter[object]()
    while waiting or running:
        while waiting and idle:
            job, worker = waiting.pop(0), idle.pop()
            running[worker.submit(job)] = job, worker
        ended = wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done
        if stop.is_set():
            raise Interrupted("Stopped. The runs can be resumed.")
        for future in ended:
            job, worker = running.pop(future)
            idle.append(worker)
            if not isinstance(future.exception(), BrokenExecutor | KeyboardInterrupt):
                report(job, future.result())
                continue
            worker.close()
            deaths[job.folder] += 1
            if deaths[job.folder] > RETRIES:
                advice = "If memory ran out, lower --jobs."
                report(job, UserError(f"the worker for {job.folder} keeps dying. {advice}"))
            else:
                job.progress.say("its worker died, so a new one goes on from the checkpoint")
                waiting.insert(0, job)


def _environments(count: int, device: str) -> list[dict[str, str]]:
    """Return each worker's environment variables, which give it its share of the machine."""
    threads = {"OMP_NUM_THREADS": str(max(torch.get_num_threads() // count, 1))}
    found = find_device(device)
    if found.type == "cpu":
        return [threads] * count
    if found.index is not None:
        raise UserError(f"--jobs gives each run a GPU. Use device=cuda in place of {device}.")
    if count > (gpus := torch.cuda.device_count()):
        raise UserError(f"--jobs {count} needs as many GPUs, and there are {gpus}.")
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    names = visible.split(",") if visible else list(map(str, range(gpus)))
    return [threads | {"CUDA_VISIBLE_DEVICES": name} for name in names[:count]]


class _Worker:
    """One process, started when it is first needed, which trains one job at a time."""

    def __init__(self, environment: dict[str, str]) -> None:
        self._environment = environment
        self._pool: Any = None

    def submit(self, job: Job) -> Future[UserError | None]:
        if self._pool is None:
            self._pool = loky.ProcessPoolExecutor(1, env=self._environment)
            self._started = self._pool.submit(_follow, os.getpid())
        self._latest: Future[UserError | None] = self._pool.submit(job)
        return self._latest

    def interrupt(self) -> None:
        """Ask its job to stop, with a checkpoint if it is training."""
        if self._pool is not None and not self._latest.done():
            with suppress(BrokenExecutor, ProcessLookupError):
                os.kill(self._started.result(), signal.SIGTERM)

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown()
            self._pool = None


def _follow(parent: int) -> int:
    """In a worker: take signals from the parent alone, and end when it does. Return the own id."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)  # or it would keep its run's folder locked

    if hasattr(os, "setpgrp"):
        os.setpgrp()
    threading.Thread(target=watch, daemon=True).start()
    return os.getpid()
