"""One run that a comparison or a sweep has to train."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from causalnlp.errors import UserError
from causalnlp.output.progress import Progress
from causalnlp.registration.registry import Registry
from causalnlp.runs.execution import Execution
from causalnlp.runs.folder import Run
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
        finished = [Run.open(folder) for folder in self.finished] if self.plan.stages else []
        execution = Execution(self.plan, self.registry, self.progress, finished)
        try:
            execution.run(self.folder, resume=True, overwrite=self.overwrite)
        except UserError as error:
            return error
        return None


Report = Callable[[Job, UserError | None], None]
"""Receives each job as it ends, with its error if it failed. It may raise, to stop the others."""

RETRIES = 3
"""How often a job is started again after its worker has died."""
