"""Scoring anybody's predictions from a file or from rows in memory."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from causalnlp.data.cell_values import as_list
from causalnlp.data.cells import COMMON, Cells, Columns
from causalnlp.data.group_column import GroupColumn
from causalnlp.data.label_column import LabelColumn, warn_of_unused_keys
from causalnlp.data.labels import CONFLICT, LabelSet, label_key, label_names, respelt, spelling_of
from causalnlp.data.readers.json_files import split_id
from causalnlp.data.readers.nested_columns import flattened
from causalnlp.data.readers.reader import Request, Row, column_key, opened
from causalnlp.data.reading_notes import BadRow, BadRows, Notes, warn
from causalnlp.data.slice_columns import slice_columns, slice_values
from causalnlp.data.sources import Reading, Source, read_rows, source_name
from causalnlp.errors import UserError, did_you_mean, parsing, reading
from causalnlp.evaluation.label_set_tables import probability_labels, with_label_sets
from causalnlp.evaluation.scores import NO_ANSWER, Outcome, Scores, full_scores, slice_scores
from causalnlp.output.layout import PREDICTIONS, is_run_file
from causalnlp.recipes.layers import Overrides, reading_options
from causalnlp.registration.registry import Registry

OTHER_ANSWERS = "(not a label)"
"""The one class of all predictions that are no label, such as a language model's free text."""


def score(
    file: Source,
    pred: str = "prediction",
    *,
    options: Overrides | None = None,
    slices: str | Sequence[str] = (),
    registry: Registry | None = None,
) -> Scores:
    """Score anybody's predictions against their true labels.

    Args:
        file: A table with a column `label` and one of predictions, or a run folder. The table may
            be a file, dicts, a dict of columns, a DataFrame or a Hugging Face dataset.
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
        causalnlp.score({"label": ["spam", "ham"], "prediction": ["spam", "spam"]})
        ```
    """
    how = reading_options(options)
    outcomes = read_outcomes(_table(file), pred, registry or Registry(), how, slice_columns(slices))
    return full_scores(outcomes) | slice_scores(outcomes)


def _table(source: Source) -> Source:
    """Return the file of predictions that a path stands for, or a dict of columns as rows."""
    if isinstance(source, str | Path):
        path = Path(source).expanduser()
        return _plain_or_packed(path / PREDICTIONS if path.is_dir() else path)
    if not isinstance(source, Mapping) or hasattr(source, "column_names"):  # as a DatasetDict has
        return source
    columns = {name: own for name, given in source.items() if (own := as_list(given)) is not None}
    if len(columns) < len(source):
        return source
    if len(set(map(len, columns.values()))) > 1:
        lengths = ", ".join(f"{name} has {len(own)}" for name, own in columns.items())
        raise UserError(f"the input's columns differ in length: {lengths}.")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def read_outcomes(
    source: Source,
    pred: str,
    registry: Registry,
    options: Reading | None = None,
    slices: Sequence[str] = (),
) -> list[Outcome]:
    """Return the label and the prediction of each row of a table that is to be scored."""
    options, name = options or Reading(), source_name(source)
    # A table of predictions may call its true labels what the task's own data calls them.
    aliases = [a for task in registry.entries("task") for a in task.part.aliases.get("label", ())]
    names = {**COMMON, "label": [*COMMON["label"], *aliases], "prediction": ()}
    columns = Columns(name, names, options.columns | {"prediction": pred}, {"label": ["labels"]})
    notes, bad, groups = Notes(), BadRows(name), GroupColumn(name)
    required = [columns.keys("label"), columns.keys("prediction")]
    request = Request(columns=columns.keys(), required=required, notes=notes)
    read = list(read_rows(source, registry, options, request))
    rows, multi_label = with_label_sets(read, columns, options.labels)
    labels = LabelColumn(
        name, options.labels, notes, skip_bad=options.skip_bad, multi_label=multi_label
    )
    outcomes: list[Outcome] = []
    sliced_rows: list[Mapping[str, Any]] = []
    model_labels: set[str] = set()
    # Rows with the label `conflict` are usually left out. If a run has any, it meant to keep them.
    keep_conflict = options.keep_conflict or (isinstance(source, Path) and is_run_file(source))
    for number, row in enumerate(rows, 1):
        if number == 1 and not row.problem:
            _require_column(row, pred, name)
        if not model_labels and not outcomes:
            model_labels = set(map(label_key, probability_labels(row)))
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
            sliced_rows.append(flattened(row).values)
    bad.refuse_or_skip(notes, skip=options.skip_bad, any_good=bool(outcomes))
    labels.check()
    notes.warn(name)
    if not outcomes:
        raise UserError(f"{name}: there are no rows.")
    warn_of_unused_keys(name, options.labels, labels.used_keys)
    if slices:
        values = slice_values(sliced_rows, slices, name)
        outcomes = [replace(o, slices=own) for o, own in zip(outcomes, values, strict=True)]
    outcomes = [o for o in outcomes if labels.left_out.keys().isdisjoint(label_names(o.label))]
    if groups.name_if_not_ars():
        outcomes = [replace(outcome, group=None) for outcome in outcomes]
    return _with_groups(_respelt(outcomes, model_labels, name))


def run_outcomes(
    file: Path, column: str = "prediction", slices: Sequence[str] = ()
) -> list[Outcome]:
    """Return the predictions that a run wrote, faster than `read_outcomes` and without checks."""
    file = _plain_or_packed(file)
    with reading(file), opened(file) as stream, parsing(file, "a run's predictions"):
        lines = [line for line in stream.read().splitlines() if line.strip()]
        rows = json.loads(b"[" + b",".join(lines) + b"]")
        values = slice_values(rows, slices, str(file))
        for row in (row for row in rows if isinstance(row["label"], list)):
            row["label"], row[column] = LabelSet(row["label"]), LabelSet(row[column])
        return [
            Outcome(r["id"], r.get("group"), r.get("variant"), r["label"], r[column], own)
            for r, own in zip(rows, values, strict=True)
        ]


def _plain_or_packed(file: Path) -> Path:
    """Return the file, or its gzipped copy if only that exists."""
    packed = file.with_name(f"{file.name}.gz")
    return packed if packed.exists() and not file.exists() else file


def _require_column(row: Row, pred: str, name: str) -> None:
    if column_key(pred) not in map(column_key, row.values):
        raise UserError(
            f"{name} has no column '{pred}'. Name the column of predictions with --pred. "
            f"{did_you_mean(pred, row.values)}"
        )


def _outcome(cells: Cells, number: int, label: str, labels: LabelColumn) -> Outcome:
    variant = cells.name("variant")
    return Outcome(
        id=cells.name("id") or str(number),
        group=cells.name("group"),
        variant=variant and variant.lower(),
        label=label,
        prediction=labels.read_set(cells, "prediction")
        if isinstance(label, LabelSet)
        else labels.rename(cells.required("prediction").strip()),
    )


def _respelt(outcomes: list[Outcome], model_labels: Collection[str], name: str) -> list[Outcome]:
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
        warn(name, f"predicted, but never a true label: {message}")
    return [
        replace(o, label=respelt(o.label, names), prediction=respelt(o.prediction, names))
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
