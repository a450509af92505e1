"""Writing a trained model, its predictions and its scores as a run folder."""

import platform
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from causalnlp.data.tasks import fixed_categories
from causalnlp.devices.hardware import Hardware
from causalnlp.evaluation.calibration import calibration_errors, fit_temperature
from causalnlp.evaluation.predictions import Evaluation
from causalnlp.evaluation.scores import full_scores
from causalnlp.evaluation.split_scoring import all_scores, score_test_set
from causalnlp.migrations import FORMAT_VERSION
from causalnlp.model.network import Model
from causalnlp.model.storage import save_model
from causalnlp.output.files import atomically, write_json
from causalnlp.output.layout import (
    ALTERNATIVES,
    CARD,
    METRICS,
    MODEL,
    PREDICTIONS,
    RECIPE,
    predictions_file,
)
from causalnlp.output.writers import write_rows
from causalnlp.recipes import yaml_text
from causalnlp.registration.registry import Registry
from causalnlp.runs.card import model_card
from causalnlp.runs.dependence import Dependence
from causalnlp.runs.finished_run import SPLIT_TITLES, Run
from causalnlp.runs.plan import Plan
from causalnlp.runs.sanity_checks import baseline_scores, doubts, ignored_fields
from causalnlp.training.checkpoints import Position

_FEWEST_TO_CALIBRATE = 100
_LIBRARIES = ("causalnlp-debias", "torch", "transformers", "accelerate", "tokenizers")


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a run has produced, still in memory."""

    plan: Plan
    model: Model
    position: Position
    dev: Evaluation | None
    test: Evaluation | None
    out_of_fold: Evaluation | None
    """What each fold's model said of the training rows that it never saw."""
    start: Evaluation | None = None
    """What the model that `init` names says of the rows of `judged`."""
    dependence: Dependence = field(default_factory=dict)
    is_part: bool
    """Whether this is a stage or a fold of another run."""
    stages: Mapping[str, Run]
    hardware: Hardware
    preparing_seconds: float
    scoring_seconds: float

    @property
    def choosing(self) -> Evaluation | None:
        """The dev set or, if there is none, the out-of-fold rows that stand for it."""
        return self.dev or self.out_of_fold

    @property
    def judged(self) -> tuple[str, Evaluation] | None:
        """The rows on which the run meets its baselines, and their key in the metrics."""
        sets = {"test": self.test, "cross_validation": self.out_of_fold, "dev": self.dev}
        return next(((key, rows) for key, rows in sets.items() if rows), None)


def write_result(result: Result, folder: Path, registry: Registry) -> None:
    """Calibrate the model and write the run's files. `metrics.json` comes last."""
    plan, model, test = result.plan, result.model, result.test
    rows = _calibration_rows(result)
    model.temperature = fit_temperature(rows.logits, rows.gold) if rows else 1.0
    model.categories = [] if model.finder else fixed_categories(plan.splits.train, model.graph.task)
    save_model(model, folder / MODEL, registry)
    with atomically(folder / RECIPE) as file:
        file.write_text(yaml_text.dump(plan.recipe.to_dict()), "utf-8")
    if test:
        write_rows(folder / PREDICTIONS, test.records(model.temperature))
    if result.choosing:
        write_rows(folder / predictions_file("dev"), result.choosing.records(model.temperature))
    if test and test.alternatives:
        write_rows(folder / ALTERNATIVES, test.alternative_records())
    metrics = {
        "format_version": FORMAT_VERSION,
        **_scores(result, registry),
        **_run_details(result),
    }
    with atomically(folder / MODEL / CARD) as file:
        card = model_card(plan.recipe, model.graph.task, plan.splits, metrics, registry)
        file.write_text(card, "utf-8")
    write_json(folder / METRICS, metrics)


def _calibration_rows(result: Result) -> Evaluation | None:
    """Return the rows to fit the temperature on. A few, unless the user gave them, do harm."""
    if result.dev and (result.is_part or not result.plan.splits.held_out):
        return result.dev
    rows = result.choosing
    return rows if rows and len(rows.examples) >= _FEWEST_TO_CALIBRATE else None


def _scores(result: Result, registry: Registry) -> dict[str, Any]:
    dev, test, temperature = result.choosing, result.test, result.model.temperature
    alternatives = {n: full_scores(test.outcomes(n)) for n in test.alternatives} if test else {}
    imitated = result.model.imitated_perturbations()
    sets = {"dev": result.dev, "cross_validation": result.out_of_fold}
    scores = {"test": test and score_test_set(test, temperature, imitated, registry)}
    scores |= {key: rows and all_scores(rows, temperature, registry) for key, rows in sets.items()}
    baselines, warnings = None, []
    if not result.is_part and (judged := result.judged):
        key, rows = judged
        baselines = {"on": key, **baseline_scores(rows, result.start, result.plan.splits.train)}
        warnings = list(doubts(scores[key] or {}, baselines, SPLIT_TITLES[key]))
        warnings += ignored_fields(result.dependence)
    return {
        **scores,
        "dev": scores["dev"] or scores["cross_validation"],
        "tests": {},
        "baselines": baselines,
        "dependence": result.dependence,
        "warnings": warnings,
        "alternatives": alternatives,
        "calibration": {
            "temperature": temperature,
            "fitted": _calibration_rows(result) is not None,
            "dev": calibration_errors(dev, temperature) if dev else None,
            "test": calibration_errors(test, temperature) if test else None,
        },
    }


def _run_details(result: Result) -> dict[str, Any]:
    """Return the metrics other than scores: history, data hashes, versions, device and times."""
    position, splits, device = result.position, result.plan.splits, result.hardware.describe()
    if not position.history:
        device["precision"] = "fp32"  # it has only predicted
    seconds = {
        "stages": sum(stage.metrics["seconds"] for stage in result.stages.values()),
        "preparing": result.preparing_seconds,
        "training": position.seconds,
        "scoring": result.scoring_seconds,
    }
    return {
        "history": position.history,
        "selected_epoch": position.best or position.epoch,
        "stages": {
            name: {key: stage.metrics[key] for key in ("history", "seconds")}
            for name, stage in result.stages.items()
        },
        "labels": splits.labels,
        "data_hashes": result.plan.hashes,
        "overlap": splits.overlap,
        "code": result.plan.code,
        "versions": {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
        "revisions": result.model.revisions(),
        "device": device,
        "seconds": round(sum(seconds.values()), 2),
        "seconds_by_part": {part: round(value, 2) for part, value in seconds.items()},
    }
