"""Scoring the rows of a comparison that are models without a run, as if they were runs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from causalnlp.comparison.rescoring import ScoredModel, scoring_keys, without_bare_models
from causalnlp.data.labels import label_key, with_labels
from causalnlp.data.slice_columns import with_slices
from causalnlp.data.sources import source_name
from causalnlp.data.splits import labelled_hash, named_source, read_test_set
from causalnlp.errors import UserError, prefixing_errors
from causalnlp.evaluation.predictions import Evaluation
from causalnlp.evaluation.scores import Scores
from causalnlp.evaluation.split_scoring import all_scores
from causalnlp.output.progress import Progress
from causalnlp.recipes.layers import Layer, rows_in_memory
from causalnlp.registration.registry import Registry
from causalnlp.runs.finished_run import Run


def scored_model(
    given: Any, overrides: Layer, beside: Run | None, registry: Registry, progress: Progress
) -> Run:
    """Score anything that `load` takes on the overrides' test sets.

    The slices, and the task of a model that has none, are those of the overrides or their dataset,
    or else those of the finished run that it stands `beside`.
    """
    from causalnlp.inference.load_classifier import load

    data, named = scoring_keys(overrides, registry), (overrides.get("data") or {}).get("name")
    if (test := data.test or named) is None:
        raise UserError(f"{progress.title} is a model without a run. Give data.test=FILE.")
    dataset = named and registry.get("dataset", named)
    task, slices = None, []
    if dataset:
        task, slices = dataset.task, list(dataset.slices)
    elif beside:
        task, slices = beside.recipe["task"], list((beside.metrics["test"] or {}).get("slices", ()))
    task, slices = overrides.get("task") or task, data.slices or slices
    model = load(given, device=overrides.get("device", "auto"), registry=registry)
    labels, in_memory = _renamed(model.labels, data.labels), rows_in_memory(overrides)
    scores, evaluations = {}, {}
    for name, file in {"test": test, **data.tests}.items():
        file = in_memory.get(name if name == "test" else f"tests.{name}", file)
        source, options = named_source(file, data, registry)
        own, source = model.task_for(source, options, default=task)
        with prefixing_errors(progress.title):
            rows = read_test_set(
                source, own, registry, options, labels, marked=model.finds_mentions
            )
        required = name == "test" and bool(data.slices)
        rows = with_slices(rows, slices, source_name(source), required=required)
        evaluations[name], scores[name] = model.score_examples(rows, progress, labels)
    place = Path(given if isinstance(given, str | Path) else progress.title)
    run = ScoredModel(place, {"seed": None, "data": {"test": test}}, {}, registry)
    return _with_results(replace(run, temperature=model.temperature), evaluations, scores)


def in_one_spelling(runs: Mapping[str, Sequence[Run]]) -> dict[str, Sequence[Run]]:
    """Spell the models' labels as the runs or the first model do, so that rows can be paired."""
    spelling: dict[str, str] = {}
    for found in (*without_bare_models(runs).values(), *runs.values()):
        spelling = {label_key(label): label for label in found[0].metrics["labels"]} | spelling
    return {
        name: [_respelt(run, spelling) if isinstance(run, ScoredModel) else run for run in found]
        for name, found in runs.items()
    }


def _respelt(run: ScoredModel, spelling: Mapping[str, str]) -> Run:
    labels = [spelling[label_key(label)] for label in run.metrics["labels"]]
    if labels == run.metrics["labels"]:
        return run
    assert run.registry
    evaluations = {
        name: replace(own, labels=labels, examples=with_labels(own.examples, labels, name))
        for name, own in run.evaluations.items()
    }
    scores = {n: all_scores(own, run.temperature, run.registry) for n, own in evaluations.items()}
    return _with_results(run, evaluations, scores)


def _with_results(
    run: ScoredModel, evaluations: Mapping[str, Evaluation], scores: Mapping[str, Scores]
) -> ScoredModel:
    hashes = {name: labelled_hash(own.examples) for name, own in evaluations.items()}
    metrics = {
        "labels": list(evaluations["test"].labels),
        "test": scores["test"],
        "dev": None,
        "tests": {n: own | {"data_hash": hashes[n]} for n, own in scores.items() if n != "test"},
        "data_hashes": {"train": None, "test": hashes["test"]},
        "baselines": None,
        "overlap": {},
        "dependence": {},
    }
    outcomes = {name: own.outcomes() for name, own in evaluations.items()}
    return replace(run, metrics=metrics, rows=outcomes, evaluations=evaluations)


def _renamed(labels: Sequence[str], mapping: Mapping[str, str]) -> list[str]:
    """Apply `data.labels` to a model's own labels, where it gives names that the model lacks.

    So models that name one class differently can meet on the same rows.
    """
    keys = list(map(label_key, labels))
    new = {label_key(old): name for old, name in mapping.items() if label_key(name) not in keys}
    names = [new.get(key, label) for key, label in zip(keys, labels, strict=True)]
    return names if len(set(map(label_key, names))) == len(names) else list(labels)
