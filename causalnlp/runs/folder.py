"""A finished run. Reading one needs no torch."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from causalnlp.errors import UserError
from causalnlp.evaluation.files import run_outcomes
from causalnlp.evaluation.scores import Outcome
from causalnlp.output.files import read_versioned
from causalnlp.output.layout import METRICS, PREDICTIONS, RECIPE, is_finished, not_a_run
from causalnlp.recipes import yaml_text
from causalnlp.registration.registry import Registry

if TYPE_CHECKING:
    from causalnlp.inference.classifier import Classifier

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Run:
    """A finished run, with its recipe, scores and test predictions. Reading one needs no torch.

    Get one from `causalnlp.run` or `Run.open`.
    """

    folder: Path
    """The folder that holds the run's files."""
    recipe: dict[str, Any]
    """The content of `recipe.yaml`."""
    metrics: dict[str, Any]
    """The content of `metrics.json`."""

    @classmethod
    def open(cls, folder: str | Path) -> "Run":
        """Read a finished run from its folder, without loading the model.

        Args:
            folder: The run's folder, which has `metrics.json` and `recipe.yaml`.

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
        metrics = read_versioned(folder / METRICS, FORMAT_VERSION)
        if missing := [key for key in ("test", "dev", "data_hashes") if key not in metrics]:
            raise UserError(f"{folder / METRICS} is damaged: '{missing[0]}' is missing.")
        return cls(folder, yaml_text.read(folder / RECIPE), metrics)

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """Each test row's `id`, `group`, `variant`, `label` and `prediction`."""
        return run_outcomes(self.folder / PREDICTIONS)

    def load(self, device: str = "auto", registry: Registry | None = None) -> "Classifier":
        """Load the run's trained model.

        Args:
            device: `"cpu"`, `"cuda"`, `"cuda:N"`, or `"auto"` for a GPU if there is one.
            registry: The parts to use. The default has those of all installed plugins.

        Returns:
            A classifier that is ready to predict.

        Raises:
            UserError: If the folder has no model, or the model needs a part that is not registered.
        """
        from causalnlp.inference.loading import load

        return load(self.folder, device=device, registry=registry)
