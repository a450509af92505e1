"""A run folder while it is being written.

All work goes on in `checkpoints/`, and the result is moved out of it when it is whole. A finished
run in the same folder is untouched until then, and a kill at any moment can be resumed.
"""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from causalnlp.errors import UserError
from causalnlp.migrations import FORMAT_VERSION, read_stored
from causalnlp.output.files import write_json
from causalnlp.output.layout import (
    ALTERNATIVES,
    CHECKPOINTS,
    EXPORTS,
    METRICS,
    MODEL,
    PLAN,
    PREDICTIONS,
    RECIPE,
    is_finished,
    predictions_file,
)
from causalnlp.output.model_files import remove_export
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.registry import Registry
from causalnlp.runs.finished_run import Run
from causalnlp.runs.identity import differences
from causalnlp.runs.plugin_code import changed_code, code_hashes

Need = Literal["train", "publish", "nothing"]
_CONTENT = (MODEL, RECIPE, PREDICTIONS, predictions_file("dev"), ALTERNATIVES)


def stored_hashes(folder: Path, registry: Registry) -> dict[str, str | None]:
    """Return the hashes of the inputs of the run that a folder holds, finished or not, if any."""
    if (plan := folder / CHECKPOINTS / PLAN).is_file():
        return read_stored("plan", plan, registry)["data_hashes"]
    return Run.open(folder, registry).metrics["data_hashes"] if is_finished(folder) else {}


class Workspace:
    """Locks a run's folder, decides whether to start or resume, and moves the result into place."""

    def __init__(
        self, folder: Path, recipe: Recipe, hashes: dict[str, str | None], registry: Registry
    ) -> None:
        self.folder = folder
        self.work = folder / CHECKPOINTS
        self.result = self.work / "result"
        self._recipe, self._hashes, self._registry = recipe, hashes, registry
        self._code = code_hashes(recipe, registry)
        self._lock = ExitStack()
        self._scratch = folder / ".checkpoints.partial"  # to create and remove `work` atomically

    def check(
        self, *, resume: bool, overwrite: bool, same_code: bool = False
    ) -> Literal["start", "go on", "nothing"]:
        """Return whether to start, go on or do nothing, without changing the folder.

        With both flags, a run of this recipe goes on and any other is replaced. It raises
        `UserError` if work or files would be lost without the user having asked for that.

        A run of other plugin code is another run. Only `resume` by itself, without `same_code`,
        goes on with it, so that a long run survives an upgrade.
        """
        folder, finished, plan_file = self.folder, is_finished(self.folder), self.work / PLAN
        if folder.exists() and not folder.is_dir():
            raise UserError(f"{folder} is a file. A run needs a folder.")
        for name in (CHECKPOINTS, *(() if finished else _CONTENT)):
            if (folder / name).exists() and not plan_file.exists():
                raise UserError(
                    f"{folder / name} is in the way, and is not part of a run. "
                    "Move it, or choose another folder with --out."
                )
        run = Run.open(folder, self._registry) if finished else None
        same_code = same_code or overwrite
        earlier: list[tuple[str, Literal["go on", "nothing"], list[str]]] = []
        if any(self.work.rglob("*.safetensors")) or is_finished(self.result):
            plan = self._plan()
            changes = self._changes(plan["recipe"], plan, same_code)
            earlier.append(("an unfinished", "go on", changes))
        if run:
            changes = self._changes(run.recipe, run.metrics, same_code)
            earlier.append(("a finished", "nothing", changes))
        for _, need, changes in earlier:
            if resume and not changes:
                return need
        if overwrite or not earlier:
            return "start"
        state, need, changes = earlier[0]
        if changes:
            raise UserError(
                f"{folder} holds {state} run that differs: {'; '.join(changes[:5])}. "
                "Replace it with --overwrite, or choose another folder with --out."
            )
        raise UserError(
            f"{folder} holds {state} run of this recipe. Give --resume to "
            f"{'go on with' if need == 'go on' else 'see'} it, or --overwrite to train it anew."
        )

    def claim(self, precision: str, *, resume: bool, overwrite: bool) -> Need:
        """Lock the folder until `release`, set it up, and return what is left to do.

        A new run records its `precision`.
        """
        if self.check(resume=resume, overwrite=overwrite) == "nothing":
            return "nothing"
        self._lock.enter_context(locked(self.folder))
        need = self.check(resume=resume, overwrite=overwrite)  # it may have changed before the lock
        if need == "go on":
            return "publish" if is_finished(self.result) else "train"
        if need == "start":
            if is_finished(self.result):
                self.publish()  # or a half-moved run would later look like the user's own files
            self._clear()
            recipe = self._recipe.to_dict()
            plan = {"recipe": recipe, "data_hashes": self._hashes, "precision": precision}
            plan["code"] = self._code
            write_json(self._scratch / PLAN, {"format_version": FORMAT_VERSION, **plan})
            self._scratch.rename(self.work)
            return "train"
        return need

    def precision(self) -> str:
        """Return the precision in which the unfinished run began."""
        return self._plan()["precision"]

    def code(self) -> dict[str, str]:
        """Return the hashes of the plugins' code with which the unfinished run began."""
        began = self._plan()["code"]
        return {part: began.get(part, digest) for part, digest in self._code.items()}

    def publish(self) -> None:
        """Move the whole `result` into the folder. After a kill, a second call finishes the job."""
        metrics = read_stored("metrics", self.result / METRICS, self._registry)
        for name in EXPORTS.values():  # first, so that a kill leaves none beside the new model
            remove_export(self.folder / name)
        if is_finished(self.folder):
            for name in read_stored("metrics", self.folder / METRICS, self._registry)["tests"]:
                (self.folder / Path(predictions_file(name)).name).unlink(missing_ok=True)
        (self.folder / METRICS).unlink(missing_ok=True)
        files = {PREDICTIONS: "test", predictions_file("dev"): "dev", ALTERNATIVES: "alternatives"}
        for name, scores in files.items():
            (self.folder / f"{name}.gz").unlink(missing_ok=True)
            if not metrics[scores]:
                (self.folder / name).unlink(missing_ok=True)
        if (self.result / MODEL).exists() and (self.folder / MODEL).exists():
            (self.folder / MODEL).rename(self.work / "replaced")
        for name in (*_CONTENT, METRICS):
            if (self.result / name).exists():
                (self.result / name).replace(self.folder / name)
        self._clear()

    def release(self) -> None:
        """Unlock the folder, if this object has locked it."""
        self._lock.close()

    def _clear(self) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)
        if self.work.exists():
            self.work.rename(self._scratch)
            shutil.rmtree(self._scratch)

    def _plan(self) -> dict[str, Any]:
        return read_stored("plan", self.work / PLAN, self._registry)

    def _changes(self, recipe: dict[str, Any], run: dict[str, Any], same_code: bool) -> list[str]:
        found = differences(recipe, run["data_hashes"], self._recipe, self._hashes, self._registry)
        parts = changed_code(run["code"], self._code) if same_code else []
        return found + [f"the code of the {part} has changed" for part in parts]


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Create a run's folder and be the only process that writes it, or raise `UserError`."""
    lock = FileLock(folder / ".lock", blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise UserError(f"another process is writing {folder}.") from None
    except OSError as error:
        raise UserError(f"cannot write to {folder} ({error.strerror}).") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows refuses while it is held, and removes it on release
            Path(lock.lock_file).unlink()
        lock.release()
