"""A finished run. Reading one needs no torch."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from causalnlp.errors import UserError
from causalnlp.evaluation.files import run_outcomes
from causalnlp.evaluation.scores import Outcome
from causalnlp.model.layout import METRICS, PREDICTIONS, RECIPE, is_finished, not_a_run
from causalnlp.output.files import read_versioned
from causalnlp.recipes import yaml_text
from causalnlp.registration.registry import Registry

if TYPE_CHECKING:
    from causalnlp.inference.classifier import Classifier

FORMAT_VERSION = 1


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
