"""Training runs in several worker processes of this machine, each with its own GPU or cores."""

import os
import signal
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from multiprocessing.connection import Connection, Pipe
from typing import Any

import loky
import torch

from causalnlp.comparison.workers.job import Job, Queue, Report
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
                _train(Queue(wave, report), workers, stop)
    finally:
        for worker in workers:
            worker.interrupt()
        for worker in workers:
            worker.close()


def _train(queue: Queue, workers: Sequence["_Worker"], stop: threading.Event) -> None:
    running: dict[Future[UserError | None], tuple[Job, _Worker]] = {}
    idle = list(workers)
    while queue.waiting or running:
        while queue.waiting and idle:
            job, worker = queue.waiting.pop(0), idle.pop()
            running[worker.submit(job)] = job, worker
        ended = wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done
        if stop.is_set():
            raise Interrupted("Stopped. The runs can be resumed.")
        for future in ended:
            job, worker = running.pop(future)
            idle.append(worker)
            if isinstance(future.exception(), BrokenExecutor | KeyboardInterrupt):
                worker.close()
                queue.retry(job)
            else:
                queue.report(job, future.result())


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
    """One process, started when it is first needed, which trains one job at a time.

    loky replaces a process that has grown, so a stop goes through a pipe and not to a process id.
    """

    def __init__(self, environment: dict[str, str]) -> None:
        self._environment = environment
        self._pool: Any = None
        self._theirs, self._stop = Pipe(duplex=False)

    def submit(self, job: Job) -> Future[UserError | None]:
        if self._pool is None:
            self._pool = loky.ProcessPoolExecutor(
                1, env=self._environment, initializer=_follow, initargs=(self._theirs,)
            )
        self._latest: Future[UserError | None] = self._pool.submit(job)
        return self._latest

    def interrupt(self) -> None:
        """Ask its job to stop, with a checkpoint if it is training."""
        if self._pool is not None and not self._latest.done():
            self._stop.send("stop")

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown()
            self._pool = None


def _follow(parent: Connection) -> None:
    """In each new process: stop when the parent says so, ignore the terminal, and end with it."""

    def watch() -> None:
        try:
            while parent.recv():
                os.kill(os.getpid(), signal.SIGTERM)
        except EOFError:
            os._exit(1)  # or it would keep its run's folder locked

    if hasattr(os, "setpgrp"):
        os.setpgrp()
    threading.Thread(target=watch, daemon=True).start()
