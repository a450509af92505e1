"""One run that a comparison or a sweep has to train."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from causalnlp.errors import UserError
from causalnlp.output.progress import Progress
from causalnlp.registration.registry import Registry
from causalnlp.runs.execution import Execution
from causalnlp.runs.finished_run import Run
from causalnlp.runs.plan import Plan


@dataclass(frozen=True)
class Job:
    """One run to train. It can be pickled, and calling it again goes on from its checkpoint."""

    plan: Plan
    folder: Path
    overwrite: bool
    registry: Registry
    progress: Progress
    finished: Sequence[Path] = ()
    """The folders of runs that may serve as its stages."""

    def __call__(self) -> UserError | None:
        """Train the run, and return its error if the user can put that right."""
        folders = self.finished if self.plan.stages else ()
        finished = [Run.open(folder, self.registry) for folder in folders]
        execution = Execution(self.plan, self.registry, self.progress, finished)
        try:
            execution.run(self.folder, resume=True, overwrite=self.overwrite)
        except UserError as error:
            return error
        return None


Report = Callable[[Job, UserError | None], None]
"""Receives each job as it ends, with its error if it failed. It may raise, to stop the others."""

_RETRIES = 3


class Queue:
    """The jobs that wait for a worker."""

    def __init__(self, jobs: Sequence[Job], report: Report) -> None:
        self.waiting, self.report = list(jobs), report
        self._deaths = Counter[Path]()

    def retry(self, job: Job) -> None:
        """Put a job whose worker has died at the front, or report it after three such retries."""
        self._deaths[job.folder] += 1
        if self._deaths[job.folder] > _RETRIES:
            advice = "If memory ran out, lower --jobs."
            self.report(job, UserError(f"the worker for {job.folder} keeps dying. {advice}"))
        else:
            job.progress.say("its worker died, so a new one goes on from the checkpoint")
            self.waiting.insert(0, job)
