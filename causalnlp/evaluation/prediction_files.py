"""Scoring anybody's predictions from a file."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from causalnlp.data.cells import COMMON, Cells, Columns
from causalnlp.data.group_column import GroupColumn
from causalnlp.data.label_column import LabelColumn, warn_of_unused_keys
from causalnlp.data.labels import CONFLICT, label_key, spelling_of
from causalnlp.data.readers.json_files import split_id
from causalnlp.data.readers.reader import Request, Row, column_key, opened
from causalnlp.data.reading_notes import BadRow, BadRows, Notes, warn
from causalnlp.data.slice_columns import slice_columns, slice_values
from causalnlp.data.sources import Reading, read_rows
from causalnlp.errors import UserError, did_you_mean, parsing, reading
from causalnlp.evaluation.scores import NO_ANSWER, Outcome, Scores, full_scores, slice_scores
from causalnlp.output.layout import PREDICTIONS, is_run_file
from causalnlp.recipes.layers import Overrides, reading_options
from causalnlp.registration.registry import Registry

OTHER_ANSWERS = "(not a label)"
"""The one class of all predictions that are no label, such as a language model's free text."""


def score(
    file: str | Path,
    pred: str = "prediction",
    *,
    options: Overrides | None = None,
    slices: str | Sequence[str] = (),
    registry: Registry | None = None,
) -> Scores:
    """Score anybody's predictions against their true labels.

    Args:
        file: A table with a column `label` and one of predictions, or a run folder.
        pred: The column of predictions.
        options: How to read the file, as in `["data.skip_bad=true"]`.
        slices: Columns to break the accuracy down by.
        registry: The plugins to use. By default, the installed ones.

    Returns:
        What `causalnlp score --json` prints: `accuracy`, `macro_f1` and `ars` in percent, their
        `intervals`, the scores of the `classes` and of the `variants` (the kinds of rewrite), and
        the `confusion` counts. `ars` is None unless a column `group` ties rows to their rewrites.
        With `slices`, also `slices`, `slice_gaps` and `worst_slice`.

    Example:
        ```python
        scores = causalnlp.score("answers.csv", pred="my_model")
        print(scores["accuracy"], scores["intervals"]["accuracy"])
        ```
    """
    path, how = Path(file).expanduser(), reading_options(options)
    outcomes = read_outcomes(path, pred, registry or Registry(), how, slice_columns(slices))
    return full_scores(outcomes) | slice_scores(outcomes)


def read_outcomes(
    path: Path,
    pred: str,
    registry: Registry,
    options: Reading | None = None,
    slices: Sequence[str] = (),
) -> list[Outcome]:
    """Return the label and the prediction of each row of a table that is to be scored."""
    options = options or Reading()
    path = _plain_or_packed(path / PREDICTIONS if path.is_dir() else path)
    # A table of predictions may call its true labels what the task's own data calls them.
    aliases = [a for task in registry.entries("task") for a in task.part.aliases.get("label", ())]
    names = {**COMMON, "label": [*COMMON["label"], *aliases], "prediction": ()}
    columns = Columns(str(path), names, options.columns | {"prediction": pred})
    notes, bad, groups = Notes(), BadRows(str(path)), GroupColumn(str(path))
    labels = LabelColumn(str(path), options.labels, notes, skip_bad=options.skip_bad)
    required = [columns.keys("label"), columns.keys("prediction")]
    request = Request(columns=columns.keys(), required=required, notes=notes)
    outcomes: list[Outcome] = []
    sliced_rows: list[Mapping[str, Any]] = []
    model_labels: set[str] = set()
    # Rows with the label `conflict` are usually left out. If a run has any, it meant to keep them.
    keep_conflict = options.keep_conflict or is_run_file(path)
    for number, row in enumerate(read_rows(path, registry, options, request), 1):
        if number == 1 and not row.problem:
            _require_column(row, pred, path)
        if not model_labels and not outcomes:
            model_labels = _model_labels(row)
            labels.known |= model_labels
            keep_conflict = keep_conflict or CONFLICT in model_labels
        try:
            cells = columns.of(row)
            label = labels.read(cells)
            if not keep_conflict and labels.skip_conflict(label, row.where):
                continue
            outcome = _outcome(cells, number, label, labels)
        except BadRow as error:
            bad.add(error)
            continue
        labels.count(label, cells)
        groups.count(outcome.group, cells)
        outcomes.append(outcome)
        if slices:
            sliced_rows.append(row.values)
    bad.refuse_or_skip(notes, skip=options.skip_bad, any_good=bool(outcomes))
    labels.check()
    notes.warn(str(path))
    if not outcomes:
        raise UserError(f"{path}: there are no rows.")
    warn_of_unused_keys(str(path), options.labels, labels.used_keys)
    if slices:
        values = slice_values(sliced_rows, slices, str(path))
        outcomes = [replace(o, slices=own) for o, own in zip(outcomes, values, strict=True)]
    outcomes = [outcome for outcome in outcomes if outcome.label not in labels.left_out]
    if groups.name_if_not_ars():
        outcomes = [replace(outcome, group=None) for outcome in outcomes]
    return _with_groups(_respelt(outcomes, model_labels, path))


def run_outcomes(
    file: Path, column: str = "prediction", slices: Sequence[str] = ()
) -> list[Outcome]:
    """Return the predictions that a run wrote, faster than `read_outcomes` and without checks."""
    file = _plain_or_packed(file)
    with reading(file), opened(file) as stream, parsing(file, "a run's predictions"):
        lines = [line for line in stream.read().splitlines() if line.strip()]
        rows = json.loads(b"[" + b",".join(lines) + b"]")
        values = slice_values(rows, slices, str(file))
        return [
            Outcome(r["id"], r.get("group"), r.get("variant"), r["label"], r[column], own)
            for r, own in zip(rows, values, strict=True)
        ]


def _plain_or_packed(file: Path) -> Path:
    """Return the file, or its gzipped copy if only that exists."""
    packed = file.with_name(f"{file.name}.gz")
    return packed if packed.exists() and not file.exists() else file


def _require_column(row: Row, pred: str, path: Path) -> None:
    if column_key(pred) not in map(column_key, row.values):
        raise UserError(
            f"{path} has no column '{pred}'. Name the column of predictions with --pred. "
            f"{did_you_mean(pred, row.values)}"
        )


def _outcome(cells: Cells, number: int, label: str, labels: LabelColumn) -> Outcome:
    variant = cells.name("variant")
    return Outcome(
        id=cells.name("id") or str(number),
        group=cells.name("group"),
        variant=variant and variant.lower(),
        label=label,
        prediction=labels.rename(cells.required("prediction").strip()),
    )


def _model_labels(row: Row) -> set[str]:
    """Return the model's labels, each as its `label_key`, from a result row's probabilities."""
    if isinstance(probabilities := row.values.get("probabilities"), dict):
        return {label_key(str(label)) for label in probabilities}
    parts = (str(column).partition("probability_") for column in row.values)
    return {label_key(label) for before, _, label in parts if label and not before}


def _respelt(outcomes: list[Outcome], model_labels: Collection[str], path: Path) -> list[Outcome]:
    """Return the outcomes with one spelling for each label, and one class for all other answers."""
    gold = spelling_of(outcome.label for outcome in outcomes)
    said = spelling_of(outcome.prediction for outcome in outcomes)
    never_true = sorted(said.keys() - {*gold, NO_ANSWER})
    unknown = [key for key in never_true if key not in model_labels]
    names = said | gold
    if never_true:
        message = ", ".join(" ".join(said[key][:40].split()) for key in never_true[:10])
        message += f" and {len(never_true) - 10} more" if len(never_true) > 10 else ""
        if len(unknown) > 1:
            names |= dict.fromkeys(unknown, OTHER_ANSWERS)
            message += f". Unknown ones count as one wrong class, {OTHER_ANSWERS}"
        warn(str(path), f"predicted, but never a true label: {message}")
    return [
        replace(o, label=names[label_key(o.label)], prediction=names[label_key(o.prediction)])
        for o in outcomes
    ]


def _with_groups(outcomes: list[Outcome]) -> list[Outcome]:
    """Take groups from ARTS's ids, where the table has such ids and no groups of its own."""
    parts = [split_id(outcome.id) for outcome in outcomes]
    if any(o.group for o in outcomes) or all(variant == "original" for _, variant in parts):
        return outcomes
    return [
        replace(outcome, group=group, variant=outcome.variant or variant)
        for outcome, (group, variant) in zip(outcomes, parts, strict=True)
    ]
