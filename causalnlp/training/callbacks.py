"""Watching a run: plugins' callbacks, and the trackers that `train.log_to` names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from causalnlp.errors import UserError, did_you_mean
from causalnlp.output.layout import LOGS
from causalnlp.registration.registry import Registry


class Callback:
    """The base class of objects that watch training without changing it.

    Each registered subclass is built once for every run that trains, in the first process, and
    again when the run resumes. Its stages and cross-validation folds are not watched.

    Args:
        recipe: The resolved recipe, as in `recipe.yaml`.
        folder: The run's folder.
    """

    def __init__(self, recipe: Mapping[str, Any], folder: Path) -> None:
        self.recipe, self.folder = recipe, folder

    def step(self, number: int, values: Mapping[str, float]) -> None:
        """Receive an optimiser step: each on a CPU, and on a GPU every 50th and an epoch's last.

        Args:
            number: The number of steps taken so far.
            values: The step's mean `loss`, its `lr`, and each term that an intervention has logged
                with `Step.log`, under the key `loss/NAME`.
        """

    def epoch(self, number: int, entry: Mapping[str, Any]) -> None:
        """Receive a finished epoch.

        Args:
            number: The number of optimiser steps taken so far, and not the epoch's number.
            entry: The epoch's entry in the history, with `epoch`, `loss` and `dev`.
        """

    def end(self, metrics: Mapping[str, Any] | None) -> None:
        """Receive the end of the run.

        Args:
            metrics: The content of `metrics.json`, or None if the run was stopped or has failed.
        """


def callbacks_of(recipe: Mapping[str, Any], folder: Path, registry: Registry) -> list[Callback]:
    """Build the registered callbacks, and a tracker for each name in `train.log_to`."""
    own = [entry.part(recipe, folder) for entry in registry.entries("callback")]
    return own + [Tracker(name, recipe, folder) for name in recipe["train"]["log_to"]]


def check_trackers(names: list[str]) -> None:
    """Raise `UserError` unless each name is that of an installed tracker."""
    from accelerate.tracking import LOGGER_TYPE_TO_CLASS, get_available_trackers

    for name in names:
        if name not in LOGGER_TYPE_TO_CLASS:
            hint = did_you_mean(name, LOGGER_TYPE_TO_CLASS)
            raise UserError(f"train.log_to: unknown tracker '{name}'. {hint}")
        if name not in map(str, get_available_trackers()):
            raise UserError(f"train.log_to: '{name}' is not installed. Run: pip install {name}")


class Tracker(Callback):
    """Sends a run to one of accelerate's trackers. Those that write files use `logs/`."""

    def __init__(self, name: str, recipe: Mapping[str, Any], folder: Path) -> None:
        from accelerate import PartialState
        from accelerate.tracking import LOGGER_TYPE_TO_CLASS

        super().__init__(recipe, folder)
        PartialState()  # which the trackers need
        kind, self._steps = LOGGER_TYPE_TO_CLASS[name], 0
        place = [str(folder / LOGS)] if kind.requires_logging_directory else []
        self._tracker = kind("causalnlp", *place)
        self._tracker.start()
        settings = {key: str(value) for key, value in recipe.items() if key != "train"}
        settings |= {f"train.{key}": str(value) for key, value in recipe["train"].items()}
        self._tracker.store_init_configuration(settings)

    def step(self, number: int, values: Mapping[str, float]) -> None:
        self._tracker.log(dict(values), step=number)

    def epoch(self, number: int, entry: Mapping[str, Any]) -> None:
        self._steps = number
        self._tracker.log({"epoch": entry["epoch"], **_scores("dev", entry["dev"])}, step=number)

    def end(self, metrics: Mapping[str, Any] | None) -> None:
        if metrics:
            self._tracker.log(_scores("test", metrics["test"]), step=self._steps)
        self._tracker.finish()


def _scores(split: str, scores: Mapping[str, Any] | None) -> dict[str, float]:
    return {f"{split}/{k}": value for k, value in (scores or {}).items() if type(value) is float}
