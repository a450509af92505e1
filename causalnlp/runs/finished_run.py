"""A finished run. Reading one needs no torch."""

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from causalnlp.errors import UserError
from causalnlp.evaluation.prediction_files import run_outcomes
from causalnlp.evaluation.scores import Outcome
from causalnlp.migrations import migrated, read_stored
from causalnlp.output.layout import (
    CHECKPOINTS,
    METRICS,
    RECIPE,
    is_finished,
    not_a_run,
    predictions_file,
)
from causalnlp.recipes import yaml_text
from causalnlp.registration.registry import Registry

if TYPE_CHECKING:
    from causalnlp.inference.classifier import Classifier

log = logging.getLogger(__name__)

SPLIT_TITLES = {"test": "test", "dev": "dev", "cross_validation": "out-of-fold"}
"""The name that messages use for each set of scored rows, by its key in `metrics.json`."""


@dataclass(frozen=True, repr=False)
class Run:
    """A finished run, with its recipe, scores and test predictions. Reading one needs no torch.

    Get one from `causalnlp.run` or `Run.open`.
    """

    folder: Path
    """The folder that holds the run's files."""
    recipe: dict[str, Any]
    """The content of `recipe.yaml`. A file of an earlier release is brought up to date."""
    metrics: dict[str, Any]
    """The content of `metrics.json`. A file of an earlier release is brought up to date."""
    registry: Registry | None = field(default=None, compare=False)
    """The plugins with which the run was trained or opened. `load` uses the same ones."""

    def __repr__(self) -> str:
        return f"Run.open({str(self.folder)!r})"

    @classmethod
    def open(cls, folder: str | Path, registry: Registry | None = None) -> "Run":
        """Read a finished run from its folder, without loading the model.

        Args:
            folder: The run's folder, which has `metrics.json` and `recipe.yaml`.
            registry: The parts that `load` is to use. The default has those of installed plugins.

        Returns:
            The run.

        Raises:
            UserError: If the folder holds no finished run, or its files are damaged.

        Example:
            ```python
            import causalnlp

            run = causalnlp.Run.open("runs/laptop/diner/seed-0")
            print(run.metrics["test"]["accuracy"])
            ```
        """
        folder = Path(folder).expanduser()
        if not is_finished(folder):
            raise not_a_run(folder)
        metrics = read_stored("metrics", folder / METRICS, registry)
        if missing := [key for key in ("test", "dev", "data_hashes") if key not in metrics]:
            raise UserError(f"{folder / METRICS} is damaged: '{missing[0]}' is missing.")
        recipe = {"recipe": yaml_text.read(folder / RECIPE)}
        metrics = migrated("run", metrics | recipe, folder / RECIPE, registry)
        return cls(folder, metrics.pop("recipe"), metrics, registry)

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """Each test row's `id`, `group`, `variant`, `label` and `prediction`."""
        return self.outcomes_on("test")

    def scores_on(self, split: str) -> dict[str, Any] | None:
        """Look up the scores on one set of rows.

        Args:
            split: `test`, `dev`, or the name of one of `data.tests`.

        Returns:
            The scores, or None if the run has none on those rows.
        """
        return (self.metrics if split in ("test", "dev") else self.metrics["tests"]).get(split)

    def outcomes_on(self, split: str) -> list[Outcome]:
        """Read the predictions on one set of rows.

        Args:
            split: `test`, `dev`, or the name of one of `data.tests`.

        Returns:
            Each row's `id`, `group`, `variant`, `label`, `prediction` and `slices`.

        Raises:
            UserError: If the folder has no such predictions.
        """
        slices = list((self.scores_on(split) or {}).get("slices", ()))
        return run_outcomes(self.folder / predictions_file(split), slices=slices)

    def load(self, device: str = "auto", registry: Registry | None = None) -> "Classifier":
        """Load the run's trained model.

        Args:
            device: `"cpu"`, `"cuda"`, `"cuda:N"`, or `"auto"` for a GPU if there is one.
            registry: The parts to use. The default is the run's own `registry`.

        Returns:
            A classifier that is ready to predict.

        Raises:
            UserError: If the folder has no model, or the model needs a part that is not registered.
        """
        from causalnlp.inference.load_classifier import load

        return load(self.folder, device=device, registry=registry or self.registry)


def runs_in(folder: Path, registry: Registry) -> list[Run]:
    """Open the finished runs in a folder, at any depth. Raise `UserError` if there is none."""
    if not (runs := [Run.open(path, registry) for path in _run_folders(folder)]):
        raise not_a_run(folder)
    return runs


def _run_folders(folder: Path) -> Iterator[Path]:
    for name, inner, _ in os.walk(folder):
        if is_finished(path := Path(name)) and (path / RECIPE).is_file():
            inner.clear()
            yield path
        elif CHECKPOINTS in inner:  # which may hold finished stages
            inner.clear()
            if path != folder:
                log.warning("%s holds an unfinished run, which is left out.", path)
        inner[:] = sorted(each for each in inner if not each.startswith("."))
