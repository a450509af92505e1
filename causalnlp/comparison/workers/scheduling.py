"""Choosing the order in which jobs train, and the workers that train them."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from causalnlp.comparison.workers.job import Job
from causalnlp.comparison.workers.processes import in_processes
from causalnlp.comparison.workers.ray_cluster import on_ray
from causalnlp.errors import UserError


def run_jobs(
    jobs: Sequence[Job], processes: int | None, ray: str | None, *, keep_going: bool
) -> dict[Path, UserError]:
    """Train the jobs. With `keep_going`, return each failed one's error by its folder."""
    failures: dict[Path, UserError] = {}
    finished: list[Path] = []

    def report(job: Job, error: UserError | None) -> None:
        if error is None:
            finished.append(job.folder)
        elif keep_going:
            job.progress.say(f"failed: {error}")
            failures[job.folder] = error
        else:
            raise error

    def with_finished(job: Job) -> Job:
        return replace(job, finished=[*job.finished, *finished])

    if ray is None and (processes or 1) == 1:
        for job in jobs:
            report(job, with_finished(job)())
        return failures
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise UserError("--jobs and --ray start their own processes. Run them without torchrun.")
    # Plain runs go first, since they may serve as the others' stages.
    waves = [[job for job in jobs if bool(job.plan.stages) == late] for late in (False, True)]
    ready = (
        [replace(with_finished(job), progress=replace(job.progress, live=False)) for job in wave]
        for wave in waves
        if wave
    )
    if ray is not None and jobs:
        on_ray(ready, ray, processes, report)
    elif jobs:
        in_processes(ready, min(processes or 1, len(jobs)), jobs[0].plan.recipe.device, report)
    return failures
