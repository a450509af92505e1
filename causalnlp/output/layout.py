"""The names of the files in a run's folder and a model's, and finding a model among them."""

import os
from fnmatch import fnmatch
from pathlib import Path

from causalnlp.errors import UserError

METRICS = "metrics.json"
"""Written last: a folder holds a finished run if and only if it has this file."""
RECIPE = "recipe.yaml"
PREDICTIONS = "predictions.jsonl"
ALTERNATIVES = "alternatives.jsonl"
CHECKPOINTS = "checkpoints"
PLAN = "plan.json"
"""In `CHECKPOINTS`: the recipe and data of an unfinished run."""
MODEL = "model"
DESCRIPTION = "model.json"
"""This file and `CARD` are in a model's folder."""
CARD = "README.md"
LOGS = "logs"
EXPORTS = {"float32": "onnx", "int8": "onnx-int8"}
"""Where `export` writes by default."""


def predictions_file(split: str) -> str:
    """Return the name of the file of predictions for `test`, `dev` or a named test set."""
    return PREDICTIONS if split == "test" else f"predictions.{split}.jsonl"


def is_finished(folder: Path) -> bool:
    return (folder / METRICS).is_file()


def is_run_file(path: Path) -> bool:
    """Return whether a path leads to one of the files that a finished run has written."""
    real = Path(os.path.realpath(path))
    name = real.name.removesuffix(".gz")
    named = fnmatch(name, predictions_file("*")) and real.exists()
    if named or name in (METRICS, RECIPE, PREDICTIONS, ALTERNATIVES):
        return is_finished(real.parent) and (real.parent / RECIPE).is_file()
    return real.name in (DESCRIPTION, CARD) and (real.parent / DESCRIPTION).is_file()


def refuse_run_file(path: Path) -> None:
    """Raise `UserError` if writing to a path would replace a file of a finished run."""
    if is_run_file(path):
        raise UserError(f"{path} is a run's own file. Choose another name or folder.")


def model_folder(folder: Path) -> Path:
    """Return the folder that holds the model, given that folder or its run's."""
    if (folder / DESCRIPTION).is_file():
        return folder
    if not is_finished(folder):
        raise not_a_run(folder)
    if not (folder / MODEL).is_dir():
        raise UserError(f"{folder} has no model. Train it again: causalnlp run {folder / RECIPE}")
    return folder / MODEL


def not_a_run(folder: Path) -> UserError:
    """Return the error that says why a folder holds no finished run."""
    if (folder / CHECKPOINTS).is_dir():
        return UserError(f"{folder} holds an unfinished run. Finish it with `run ... --resume`.")
    if folder.is_dir():
        return UserError(f"{folder} is not a run folder: it has no {METRICS}.")
    return UserError(f"{folder}: no such run folder.")
