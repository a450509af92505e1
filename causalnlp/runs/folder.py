"""A finished run. Reading one needs no torch."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from causalnlp.errors import UserError
from causalnlp.evaluation.files import PREDICTIONS, run_outcomes
from causalnlp.evaluation.scores import Outcome
from causalnlp.files import read_versioned
from causalnlp.recipes import yaml_text
from causalnlp.registry import Registry

if TYPE_CHECKING:
    from causalnlp.inference.classifier import Classifier

FORMAT_VERSION = 1
METRICS = "metrics.json"
"""Written last: a folder holds a finished run if and only if it has this file."""
RECIPE = "recipe.yaml"
MODEL = "model"
DESCRIPTION = "model.json"
"""In a model's folder."""
EXPORTS = {"float32": "onnx", "int8": "onnx-int8"}
"""Where `export` writes by default."""
CHECKPOINTS = "checkpoints"


@dataclass(frozen=True)
class Run:
    folder: Path
    recipe: dict[str, Any]
    """The content of `recipe.yaml`."""
    metrics: dict[str, Any]
    """The content of `metrics.json`."""

    @classmethod
    def open(cls, folder: str | Path) -> "Run":
        """The finished run in a folder."""
        folder = Path(folder).expanduser()
        if not is_finished(folder):
            raise not_a_run(folder)
        metrics = read_versioned(folder / METRICS, FORMAT_VERSION)
        if missing := [key for key in ("test", "dev", "data_hashes") if key not in metrics]:
            raise UserError(f"{folder / METRICS} is damaged: '{missing[0]}' is missing.")
        return cls(folder, yaml_text.read(folder / RECIPE), metrics)

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """Each test row's `id`, `group`, `variant`, `label` and `prediction`."""
        return run_outcomes(self.folder / PREDICTIONS)

    def load(self, device: str = "auto", registry: Registry | None = None) -> "Classifier":
        """The run's trained model."""
        from causalnlp.inference.loading import load

        return load(self.folder, device=device, registry=registry)


def is_finished(folder: Path) -> bool:
    return (folder / METRICS).is_file()


def model_folder(folder: Path) -> Path:
    """The folder itself if it is a model's, or else that of the run in it."""
    if (folder / DESCRIPTION).is_file():
        return folder
    if not is_finished(folder):
        raise not_a_run(folder)
    if not (folder / MODEL).is_dir():
        raise UserError(f"{folder} has no model. Train it again: causalnlp run {folder / RECIPE}")
    return folder / MODEL


def not_a_run(folder: Path) -> UserError:
    if (folder / CHECKPOINTS).is_dir():
        return UserError(f"{folder} holds an unfinished run. Finish it with `run ... --resume`.")
    if folder.is_dir():
        return UserError(f"{folder} is not a run folder: it has no {METRICS}.")
    return UserError(f"{folder}: no such run folder.")
