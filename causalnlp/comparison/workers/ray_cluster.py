"""Training runs on a Ray cluster, whose machines all see the working folder."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import Any

from causalnlp.comparison.workers.job import Job, Queue, Report
from causalnlp.devices.local_ray import local_ray
from causalnlp.errors import Interrupted, UserError, needing_extra

log = logging.getLogger(__name__)


def on_ray(waves: Iterable[Sequence[Job]], address: str, most: int | None, report: Report) -> None:
    """Train each wave of jobs, at most `most` at once. A job whose worker or node dies resumes."""
    with redirect_stdout(sys.stderr):  # Ray prints its own messages, and those are no results
        try:
            with _connected(address) as ray:
                # Asked once, since a cluster may give up its idle GPUs between two waves.
                has_gpus = ray.cluster_resources().get("GPU", 0) > 0
                for wave in waves:
                    gpus = _gpus_by_device(wave, has_gpus, can_grow=address != "local")
                    _train_wave(ray, Queue(wave, report), most or len(wave), gpus)
        except KeyboardInterrupt:
            raise Interrupted("Stopped. The runs can be resumed.") from None


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """Yield the module `ray`, connected. A connection that the caller made is used, and kept."""
    if not address.strip():  # Ray would start a cluster of its own
        raise UserError("--ray takes a cluster's address, or local.")
    is_ours = "ray" not in sys.modules or not sys.modules["ray"].is_initialized()
    with local_ray() if is_ours and address == "local" else nullcontext():
        with needing_extra("ray"):
            import ray

        if not ray.is_initialized():
            try:
                ray.init(address)
            except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
                raise UserError(f"cannot reach a Ray cluster at '{address}': {error}") from None
        try:
            yield ray
        finally:
            if is_ours:
                ray.shutdown()


def _gpus_by_device(jobs: Sequence[Job], has_gpus: bool, *, can_grow: bool) -> dict[str, int]:
    """Return how many GPUs a job asks Ray for, by its recipe's `device`."""
    gpus = {"cpu": 0, "auto": int(has_gpus), "cuda": 1}
    for device in {job.plan.recipe.device for job in jobs}:
        if device not in gpus or (device == "cuda" and not (has_gpus or can_grow)):
            raise UserError(f"device={device}: Ray gives each run one of its GPUs, if it has any.")
        if can_grow and not has_gpus and device == "cuda":
            log.warning("the Ray cluster has no GPU now, so the runs wait until it gets one.")
        elif can_grow and not has_gpus and device == "auto":
            log.warning(
                "the Ray cluster has no GPU now, so the runs train on its CPUs. "
                "If it starts GPUs when they are asked for, give device=cuda."
            )
    return gpus


def _train_wave(ray: Any, queue: Queue, most: int, gpus: dict[str, int]) -> None:
    kinds = ("WorkerCrashedError", "OutOfMemoryError", "NodeDiedError", "LocalRayletDiedError")
    deaths = tuple(getattr(ray.exceptions, kind) for kind in (*kinds, "ObjectLostError"))
    running: dict[Any, Job] = {}
    try:
        while queue.waiting or running:
            while queue.waiting and len(running) < most:
                job = queue.waiting.pop(0)
                job.folder.mkdir(parents=True, exist_ok=True)  # for the worker to find
                # Ray's own retries would never end for a job that runs out of memory.
                task = ray.remote(num_cpus=1, num_gpus=gpus[job.plan.recipe.device], max_retries=0)
                running[task(_train).remote(job, Path.cwd())] = job
            (ended,), _ = ray.wait(list(running))
            job = running.pop(ended)
            try:
                failure = ray.get(ended)
            except deaths:
                queue.retry(job)
            else:
                queue.report(job, failure)
    finally:
        for task in running:
            ray.cancel(task)


def _train(job: Job, working_folder: Path) -> UserError | None:
    if not (working_folder.is_dir() and (working_folder / job.folder).is_dir()):
        return UserError(
            f"a Ray worker cannot see {working_folder / job.folder}. "
            "Work in a folder that all of the cluster's machines share."
        )
    os.chdir(working_folder)
    return job()
