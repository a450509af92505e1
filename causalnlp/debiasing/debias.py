"""The entry point `causalnlp.debias`."""

import hashlib
import json
import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from causalnlp.comparison.compare import check_counts, compare
from causalnlp.data.confounder import Confounder, ConfounderOptions
from causalnlp.data.data_options import SPLITS
from causalnlp.data.slice_columns import slice_columns
from causalnlp.data.sources import Source
from causalnlp.data.tasks import Task, TaskSpec, field_names, get_task
from causalnlp.debiasing.candidates import find_candidates, plain_recipe, with_enough_steps
from causalnlp.debiasing.choice import PLAIN, choose
from causalnlp.debiasing.debiased import Debiased
from causalnlp.debiasing.figures import before_and_after, dev_figures
from causalnlp.debiasing.held_out_rows import with_held_out, written
from causalnlp.debiasing.output_folder import check_free, deliver
from causalnlp.debiasing.shortcut import Rows, Shortcut, with_guesses, with_observed_values
from causalnlp.debiasing.slice_counts import SliceCounts
from causalnlp.errors import UserError, did_you_mean
from causalnlp.output.progress import without_warnings
from causalnlp.recipes.layers import (
    Layer,
    Overrides,
    overlay,
    override_layer,
    rows_in_memory,
    with_fields,
)
from causalnlp.recipes.resolving import resolve
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.registry import Registry
from causalnlp.runs.default_folders import default_root
from causalnlp.runs.identity import essential
from causalnlp.runs.plan import recipe_splits

log = logging.getLogger(__name__)


def debias(
    source: Source,
    overrides: Overrides | None = None,
    *,
    confounder: str | Sequence[str] = (),
    words: str | Sequence[str] = (),
    field: str | None = None,
    out: str | Path | None = None,
    task: TaskSpec | None = None,
    fields: str | Sequence[str] | None = None,
    preset: str | None = None,
    seeds: int = 1,
    runs: str | Path | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    registry: Registry | None = None,
    progress: bool = True,
) -> Debiased:
    """Train a classifier that does not lean on a shortcut. Calling it again resumes.

    It trains a plain model and the methods that suit the shortcut, chooses by the worst slice on
    dev rows, and reports before and after on test rows. Without `confounder`, `words` or `field`,
    it takes the columns of `data.slices`, or else the shortcut that `audit` proposes.

    Args:
        source: The labelled rows: a file, rows in memory, or a dataset's name.
        overrides: Recipe keys for all the models, such as `data.test`, `backbone.model` or `init`.
        confounder: The columns that go with the label, and that the model must not lean on.
        words: Words or phrases whose presence the model must not lean on.
        field: With `words`, where to look for them. Otherwise a field that gives the label away.
        out: The folder for the chosen model and its page. The default is inside `runs`.
        task: A task's name. By default, the columns decide.
        fields: The text columns of your own task, as `task.fields` names them.
        preset: The default is `"small"`, or `"short"` with `backbone.model` or `init`.
        seeds: How many seeds to train each model with. `out` gets the first.
        runs: The folder under which all the models are trained. The default is `runs/<data>`.
        overwrite: Whether to replace another model in `out`, and runs whose plugin has changed.
        jobs: How many runs to train at once, each with its own GPU or its share of the cores.
        registry: The parts to use. The default has those of all installed plugins.
        progress: Whether to show progress on standard error.

    Returns:
        What was found and chosen, and the test scores before and after.

    Raises:
        UserError: If the data or a key is invalid, or the shortcut cannot be adjusted for.

    Example:
        ```python
        import causalnlp

        done = causalnlp.debias("comments.csv", confounder="source", out="model")
        print(done.chosen, done.scores["worst_slice"]["change"])
        causalnlp.load("model").predict(text="It broke in a week.")
        ```
    """
    registry = registry or Registry()
    check_counts(seeds=seeds, jobs=jobs)
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise UserError("debias runs without torchrun. To use several GPUs, give --jobs.")
    layer = with_fields(_with_source(override_layer(overrides), source, task, registry), fields)
    if columns := slice_columns(confounder):
        layer["data"]["slices"] = columns
    plain = plain_recipe(layer, preset, registry)
    shape, name = get_task(plain.task, registry), _name_of(plain, layer)
    given = _read(plain, layer, registry)
    named = plain.data.slices or (() if words or field else _dataset_slices(plain, registry))
    shortcut = _shortcut(shape, named, words, field)
    if is_proposed := shortcut is None:
        shortcut = _proposed(given, shape, name)
    assert shortcut

    rows = with_observed_values(given, shortcut, _split_names(plain, given, name))
    rows = with_held_out(rows, plain.data, shape, name)
    if shortcut.field_alone:
        rows = with_guesses(rows, shortcut.field_alone, shape)
    counts = SliceCounts(rows["train"])
    warnings = Confounder(ConfounderOptions(), rows["train"], counts.labels).check()

    plain = with_enough_steps(plain, len(rows["train"]), layer)
    root = default_root(plain.data) if runs is None else Path(runs).expanduser()
    work = root / f"debias-{_digest(plain, rows)}"
    folder = work / "chosen" if out is None else Path(out).expanduser()
    job = f"{work.name}, {seeds} seeds from {plain.seed}"
    check_free(folder, job, plain, registry, overwrite=overwrite)
    plain = _reading(rows, given, plain, layer, work, registry)
    with without_warnings():
        splits = recipe_splits(plain, registry, {})
    shortcut = replace(shortcut, fewest_dev_rows=counts.fewest(rows["dev"]))
    candidates = find_candidates(plain, shortcut, splits, registry)
    log.info("Training %s against %s, in %s", ", ".join(candidates.recipes), shortcut, work)
    with without_warnings():  # those of the data have been given, and the models' are in the result
        table = compare(
            candidates.write(work),
            seeds=seeds,
            out=work,
            overwrite=overwrite,
            registry=registry,
            progress=progress,
            jobs=jobs,
        )

    link = counts.strongest_link()
    fewest = counts.fewest(rows["dev"] or rows["train"])
    choice = choose(table.runs, candidates.default if link else PLAIN, fewest)
    (row,) = (row for row in table.rows if row["name"] == choice.name)
    figures = {
        "shortcut": shortcut.to_dict() | {"proposed": is_proposed, "strongest_link": link},
        "chosen": choice.name,
        "reason": choice.reason,
        **before_and_after(table.runs[PLAIN], table.runs[choice.name]),
        "candidates": dev_figures(table.runs),
        "left_out": candidates.left_out,
        "counts": counts.to_list(),
        "rows": {split: len(rows[split]) for split in SPLITS},
        "fewest_rows": {"dev": fewest, "test": counts.fewest(rows["test"])},
        "test_held_out": not given["test"],
        "warnings": [*warnings, *row["warnings"], *_overlap(splits.overlap)],
    }
    deliver(done := Debiased(figures, folder, table), job, registry)
    return done


def _with_source(layer: Layer, source: Source, task: TaskSpec | None, registry: Registry) -> Layer:
    if {"name", "train"} & (layer.get("data") or {}).keys():
        raise UserError("debias takes its training data as its first argument, and not as a key.")
    key = "train"
    if isinstance(source, str) and source in registry.names("dataset"):
        key = "name"
    elif isinstance(source, str) and source.isidentifier() and not Path(source).exists():
        hint = did_you_mean(source, registry.names("dataset"))
        raise UserError(f"'{source}' is neither a file nor a dataset. {hint}")
    return overlay(
        override_layer({f"data.{key}": source} | ({"task": task} if task else {})), layer
    )


def _name_of(recipe: Recipe, layer: Layer) -> str:
    return (
        "the input"
        if "train" in rows_in_memory(layer)
        else str(recipe.data.name or recipe.data.train)
    )


def _split_names(recipe: Recipe, rows: Rows, name: str) -> dict[str, str]:
    """Return what messages call each split."""
    files = {"dev": recipe.data.dev, "test": recipe.data.test}
    return {split: files.get(split) or name for split in rows}


def _read(recipe: Recipe, layer: Layer, registry: Registry) -> Rows:
    """Return the labelled rows as the user gave them, with nothing held out and no slices."""
    data = recipe.data.model_copy(update={"hold_out": 0, "folds": None, "slices": []})
    splits = recipe_splits(recipe.model_copy(update={"data": data}), registry, layer)
    rows = {split: getattr(splits, split) for split in SPLITS}
    rows |= {f"tests.{name}": examples for name, examples in splits.tests.items()}
    return {split: [e for e in own if e.label is not None] for split, own in rows.items()}


def _dataset_slices(recipe: Recipe, registry: Registry) -> Sequence[str]:
    return registry.get("dataset", recipe.data.name).slices if recipe.data.name else ()


def _shortcut(
    task: Task,
    confounder: str | Sequence[str] = (),
    words: str | Sequence[str] = (),
    field: str | None = None,
) -> Shortcut | None:
    columns, phrases = slice_columns(confounder), [word for word in field_names(words) if word]
    if words and not phrases:
        raise UserError("--words takes at least one word.")
    if not (columns or phrases or field):
        return None
    return Shortcut(task=task, columns=tuple(columns), words=tuple(phrases), field=field)


def _proposed(rows: Rows, task: Task, name: str) -> Shortcut | None:
    """Return what an audit of the training rows proposes. It reads no test file."""
    from causalnlp.diagnosis.shortcuts import find_shortcuts

    found = find_shortcuts(rows["train"], task, {"dev": rows["dev"]} if rows["dev"] else {})
    if found["proposal"] is None:
        raise UserError(
            f"the audit finds no shortcut in {name}. If you know of one, name it with "
            "--confounder, --words or --field."
        )
    return _shortcut(task, **found["proposal"])


def _digest(recipe: Recipe, rows: Rows) -> str:
    """Return a short hash of all that the runs depend on, apart from their seeds."""
    keys = essential(recipe.to_dict()) | {"seed": None, "folds": recipe.data.folds}
    digest = hashlib.sha256(json.dumps(keys, sort_keys=True).encode())
    for split in SPLITS:
        for e in rows[split]:
            cells = [split, e.id, e.fields, e.span, e.label, e.group, e.variant, e.slices]
            digest.update(json.dumps(cells).encode())
    return digest.hexdigest()[:8]


def _reading(
    rows: Rows, given: Rows, recipe: Recipe, layer: Layer, work: Path, registry: Registry
) -> Recipe:
    """Return the recipe that reads `rows`. They are written, unless a dataset has them already."""
    columns = list(rows["train"][0].slices)
    data: dict[str, Any] = {"slices": columns}
    if isinstance(recipe.data.folds, int):
        data["folds"] = recipe.data.folds
    is_dataset = recipe.data.model_fields_set <= {"name", "slices"} and all(
        len(rows[split]) == len(given[split])
        and all(e.slices == {c: e.columns.get(c) for c in columns} for e in rows[split])
        for split in SPLITS
    )
    if is_dataset:
        is_own = columns == list(_dataset_slices(recipe, registry))
        data = {"name": recipe.data.name} | ({} if is_own else data)
    else:
        data |= written(rows, get_task(recipe.task, registry), work / "rows")
    return resolve(recipe.to_dict() | {"data": data}, registry)


def _overlap(counts: Mapping[str, int]) -> list[str]:
    return [
        f"{counts[split]} {split} rows have a text that is in the training rows too."
        for split in ("dev", "test")
        if counts.get(split)
    ]
