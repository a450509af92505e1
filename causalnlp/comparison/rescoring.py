"""Scoring a comparison's finished runs on other rows, or by other slices."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from causalnlp.data.data_options import SPLITS, Scoring
from causalnlp.data.downloads import no_downloads
from causalnlp.data.example import Example
from causalnlp.data.slice_columns import with_slices
from causalnlp.data.splits import labelled_hash, load_splits
from causalnlp.errors import UserError
from causalnlp.evaluation.predictions import Evaluation
from causalnlp.evaluation.scores import Outcome, Scores, slice_scores
from causalnlp.output.layout import MODEL
from causalnlp.output.progress import Progress, without_warnings
from causalnlp.recipes.layers import Layer, rows_in_memory
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry
from causalnlp.runs.finished_run import Run

_FOR_TRAINING = ("name", "train", "dev", "hold_out", "hold_out_seed", "pool", "folds")


@dataclass(frozen=True, repr=False)
class _Rescored(Run):
    """A run with new scores that are kept in memory. Its folder is not changed."""

    rows: Mapping[str, list[Outcome]] = field(default_factory=dict)

    def outcomes_on(self, split: str) -> list[Outcome]:
        return self.rows[split] if split in self.rows else super().outcomes_on(split)


@dataclass(frozen=True, repr=False)
class ScoredModel(_Rescored):
    """A model without a run: it has test scores, but no recipe or record of its training."""

    evaluations: Mapping[str, Evaluation] = field(default_factory=dict)
    temperature: float = 1.0


def without_bare_models(rows: Mapping[str, Sequence[Run]]) -> dict[str, Sequence[Run]]:
    """Leave out the table's rows that were given as a model, and so have no training record."""
    return {name: runs for name, runs in rows.items() if not isinstance(runs[0], ScoredModel)}


def needs_training(overrides: Layer, *, only_models: bool) -> bool:
    """Return whether some override cannot apply to finished runs, or to stored models alone."""
    data = overrides.get("data", {})
    allowed = {"data", "device", "task"} if only_models else {"data", "device"}
    if overrides.keys() - allowed or not isinstance(data, dict):
        return True
    names_test_set = {"name"} if only_models else set()
    return not (data.keys() - names_test_set).isdisjoint(_FOR_TRAINING)


def rescored(
    run: Run, overrides: Layer, registry: Registry, progress: Progress, *, lenient: bool
) -> Run:
    """Return a run with the overrides' `data.test`, `data.tests` and `data.slices` applied.

    If `lenient`, a run without a model keeps its own test scores.
    """
    data = scoring_keys(overrides, registry)
    if (data.test or data.tests) and not (lenient and not (run.folder / MODEL).is_dir()):
        from causalnlp.runs.scorer import Scorer

        scorer = Scorer(run, overrides.get("device", "auto"), registry, progress)
        sources = rows_in_memory(overrides)
        named = {name: sources.get(f"tests.{name}", file) for name, file in data.tests.items()}
        run = scorer.add({name: scorer.read(source, data) for name, source in named.items()})
        examples = scorer.read(sources.get("test", data.test), data) if data.test else []
        if examples and (digest := labelled_hash(examples)) != run.metrics["data_hashes"]["test"]:
            evaluation, scores = scorer.model.score_examples(examples, progress)
            run = _with_scores(run, "test", scores, evaluation.outcomes())
            run.metrics["data_hashes"] = run.metrics["data_hashes"] | {"test": digest}
            run.metrics["baselines"], run.metrics["overlap"] = None, {}  # of the former rows
            own = run.recipe["data"]
            own = {"name": own} if isinstance(own, str) else own
            run.recipe["data"] = own | {"test": data.test}
    split = "test" if run.metrics["test"] else "dev"
    scores = run.metrics[split]
    if not (data.slices and scores) or list(scores.get("slices", ())) == data.slices:
        return run
    outcomes = _sliced(run, split, data.slices, registry)
    return _with_scores(run, split, scores | slice_scores(outcomes), outcomes)


def scoring_keys(overrides: Layer, registry: Registry) -> Scoring:
    """Return the overrides' keys under `data` that apply to a model which is trained already."""
    given = overrides.get("data") or {}
    data = validate(Scoring, {k: v for k, v in given.items() if k not in _FOR_TRAINING}, "data")
    data.readers(registry)
    return data


def _sliced(run: Run, split: str, columns: list[str], registry: Registry) -> list[Outcome]:
    """Return a run's outcomes with these slices: from its predictions, or else from its data."""
    outcomes = run.outcomes_on(split)
    if outcomes[0].slices.keys() >= set(columns):
        return [replace(o, slices={name: o.slices[name] for name in columns}) for o in outcomes]
    try:
        examples = scored_examples(run, split, registry)
    except UserError as error:
        raise UserError(
            f"{run.folder} does not keep the columns to slice by, and {error}"
        ) from None
    examples = with_slices(examples, columns, f"the {split} data of {run.folder}")
    return [replace(o, slices=e.slices) for o, e in zip(outcomes, examples, strict=True)]


def _with_scores(run: Run, split: str, scores: Scores, outcomes: list[Outcome]) -> Run:
    metrics: dict[str, Any] = run.metrics | {split: scores}
    return _Rescored(run.folder, dict(run.recipe), metrics, run.registry, {split: outcomes})


def scored_examples(
    run: Run, split: str, registry: Registry, *, download: bool = False
) -> Sequence[Example]:
    """Return the rows of `test` or `dev`, or raise `UserError` if they are gone or have changed."""
    recipe = validate(Recipe, run.recipe)
    data = recipe.data.model_copy(update={"tests": {}, "pool": {}})
    for file in filter(None, (getattr(data, name) for name in SPLITS)):
        if not Path(file).expanduser().exists():  # or it would be looked for on the Hub
            raise UserError(f"{Path(file).name} is not where the run found it.")
    with nullcontext() if download else no_downloads(), without_warnings():
        splits = load_splits(data, recipe.task, registry, known_labels=run.metrics["labels"])
    if splits.hashes[split] != run.metrics["data_hashes"][split]:
        raise UserError(f"the {split} data has changed since the run.")
    return getattr(splits, split) or splits.train  # the out-of-fold rows stand for a dev set
