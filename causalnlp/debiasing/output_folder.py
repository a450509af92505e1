"""The folder that `debias` delivers: a copy of the chosen run, with a page about it."""

import shutil
from pathlib import Path

from causalnlp.debiasing.debiased import PAGE, Debiased
from causalnlp.errors import UserError
from causalnlp.migrations import FORMAT_VERSION
from causalnlp.output.files import atomically, read_versioned, write_json
from causalnlp.output.layout import METRICS, is_finished, predictions_file
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry
from causalnlp.runs.workspace import Workspace

RECORD = "debias.json"


def check_free(
    folder: Path, job: str, recipe: Recipe, registry: Registry, *, overwrite: bool
) -> None:
    """Raise `UserError` if anything in the folder would be lost that another `job` made."""
    record, workspace = folder / RECORD, Workspace(folder, recipe, {}, registry)
    workspace.check(resume=False, overwrite=True)  # for files that are not a run's
    if overwrite or (record.exists() and read_versioned(record, FORMAT_VERSION).get("job") == job):
        return
    if is_finished(folder) or workspace.work.exists() or (folder / PAGE).exists():
        raise UserError(
            f"{folder} holds another model. Replace it with --overwrite, or choose another folder "
            "with --out."
        )


def deliver(done: Debiased, job: str, registry: Registry) -> None:
    """Copy the chosen model's first run into `done.folder`, and write its page and record."""
    run, folder = done.comparison.runs[done.chosen][0], done.folder
    recipe = validate(Recipe, run.recipe)
    workspace = Workspace(folder, recipe, run.metrics["data_hashes"], registry)
    precision = run.metrics["device"]["precision"]
    try:
        if workspace.claim(precision, resume=True, overwrite=True) != "nothing":
            ignored = shutil.ignore_patterns(METRICS)  # it marks the copy as whole, and comes last
            shutil.copytree(run.folder, workspace.result, ignore=ignored, dirs_exist_ok=True)
            write_json(workspace.result / METRICS, run.metrics)
            workspace.publish()
            for name in map(predictions_file, run.metrics["tests"]):
                shutil.copyfile(run.folder / name, folder / name)
    except OSError as error:
        raise UserError(f"cannot write {folder}. The model is in {run.folder}. ({error})") from None
    finally:
        workspace.release()
    write_json(folder / RECORD, {"format_version": FORMAT_VERSION, "job": job, **done.to_dict()})
    with atomically(folder / PAGE) as file:
        file.write_text(done.to_html(), "utf-8")
