"""Training runs on a Ray cluster, whose machines all see the working folder."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from causalnlp.comparison.job import RETRIES, Job, Report
from causalnlp.errors import Interrupted, UserError, needing_extra


def on_ray(waves: Iterable[Sequence[Job]], address: str, most: int | None, report: Report) -> None:
    """Train each wave of jobs, at most `most` at once. Ray starts a dead worker's job again."""
    with needing_extra("ray"):
        import ray

    is_ours = not ray.is_initialized()
    with redirect_stdout(sys.stderr):  # Ray prints its own messages, and those are no results
        try:
            if is_ours:
                _connect(ray, address)
            for wave in waves:
                _train_wave(ray, list(wave), most or len(wave), report)
        except KeyboardInterrupt:
            raise Interrupted("Stopped. The runs can be resumed.") from None
        finally:
            if is_ours:
                ray.shutdown()


def _connect(ray: Any, address: str) -> None:
    try:
        ray.init(address, **({"include_dashboard": False} if address == "local" else {}))
    except (ConnectionError, ValueError) as error:
        raise UserError(f"cannot reach a Ray cluster at '{address}': {error}") from None


def _train_wave(ray: Any, waiting: list[Job], most: int, report: Report) -> None:
    has_gpus = ray.cluster_resources().get("GPU", 0) > 0
    running: dict[Any, Job] = {}
    try:
        while waiting or running:
            while waiting and len(running) < most:
                job = waiting.pop(0)
                running[_submit(ray, job, has_gpus)] = job
            (ended,), _ = ray.wait(list(running))
            job = running.pop(ended)
            try:
                failure = ray.get(ended)
            except (ray.exceptions.WorkerCrashedError, ray.exceptions.OutOfMemoryError):
                failure = UserError(f"the worker for {job.folder} keeps dying.")
            report(job, failure)
    finally:
        for task in running:
            ray.cancel(task)


def _submit(ray: Any, job: Job, has_gpus: bool) -> Any:
    device = job.plan.recipe.device
    if device.startswith("cuda:") or (device == "cuda" and not has_gpus):
        raise UserError(f"device={device}: Ray gives each run one of its GPUs, if it has any.")
    job.folder.mkdir(parents=True, exist_ok=True)  # for the worker to find
    gpus = int(has_gpus and device != "cpu")
    task = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=RETRIES)(_train)
    return task.remote(job, Path.cwd())


def _train(job: Job, working_folder: Path) -> UserError | None:
    if not (working_folder.is_dir() and (working_folder / job.folder).is_dir()):
        return UserError(
            f"a Ray worker cannot see {working_folder / job.folder}. "
            "Work in a folder that all of the cluster's machines share."
        )
    os.chdir(working_folder)
    return job()
