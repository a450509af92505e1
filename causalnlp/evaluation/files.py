"""Scoring anybody's predictions from a file."""

import json
import logging
from dataclasses import replace
from pathlib import Path

from causalnlp.data.arts import split_id
from causalnlp.data.cells import COMMON, Columns
from causalnlp.data.labels import spelling_of
from causalnlp.data.readers.base import Request, Row, column_key, opened
from causalnlp.data.sources import Reading, read_rows
from causalnlp.errors import UserError, parsing, reading, suggest
from causalnlp.evaluation.scores import NO_ANSWER, Outcome, Scores, full_scores
from causalnlp.model.layout import PREDICTIONS
from causalnlp.recipes.layers import Overrides, reading_options
from causalnlp.registration.registry import Registry

log = logging.getLogger(__name__)


def score(
    file: str | Path,
    pred: str = "prediction",
    *,
    options: Overrides | None = None,
    registry: Registry | None = None,
) -> Scores:
    """Score the column `pred` of a table, or the predictions in a run folder."""
    path, how = Path(file).expanduser(), reading_options(options)
    return full_scores(read_outcomes(path, pred, registry or Registry(), how))


def read_outcomes(
    path: Path, pred: str, registry: Registry, options: Reading | None = None
) -> list[Outcome]:
    options = options or Reading()
    path = _plain_or_packed(path / PREDICTIONS if path.is_dir() else path)
    # A table of predictions may call its true labels what the task's own data calls them.
    aliases = [a for task in registry.entries("task") for a in task.part.aliases.get("label", ())]
    names = {**COMMON, "label": [*COMMON["label"], *aliases], "prediction": ()}
    columns = Columns(str(path), names, options.columns | {"prediction": pred})
    outcomes = []
    rows = read_rows(path, registry, options, Request(columns=columns.keys()))
    for number, row in enumerate(rows, 1):
        if number == 1 and not row.problem:
            _require_column(row, pred, path)
        cells = columns.of(row)
        variant = cells.name("variant")
        outcome = Outcome(
            id=cells.name("id") or str(number),
            group=cells.name("group"),
            variant=variant and variant.lower(),
            label=options.label(cells.required("label")),
            prediction=options.label(cells.required("prediction")),
        )
        outcomes.append(outcome)
    if not outcomes:
        raise UserError(f"{path}: there are no rows.")
    return _with_groups(_respelt(outcomes, path))


def run_outcomes(file: Path, column: str = "prediction") -> list[Outcome]:
    """Read predictions that a run wrote. Their form is known, so this is the faster way."""
    file = _plain_or_packed(file)
    with reading(file), opened(file) as stream, parsing(file, "a run's predictions"):
        lines = [line for line in stream.read().splitlines() if line.strip()]
        rows = json.loads(b"[" + b",".join(lines) + b"]")
        return [
            Outcome(r["id"], r.get("group"), r.get("variant"), r["label"], r[column]) for r in rows
        ]


def _plain_or_packed(file: Path) -> Path:
    """The file, or its gzipped copy if only that is there, as in `results/`."""
    packed = file.with_name(f"{file.name}.gz")
    return packed if packed.exists() and not file.exists() else file


def _require_column(row: Row, pred: str, path: Path) -> None:
    if column_key(pred) not in map(column_key, row.values):
        raise UserError(
            f"{path} has no column '{pred}'. Name the column of predictions with --pred. "
            f"{suggest(pred, row.values)}"
        )


def _respelt(outcomes: list[Outcome], path: Path) -> list[Outcome]:
    gold = spelling_of(outcome.label for outcome in outcomes)
    said = spelling_of(outcome.prediction for outcome in outcomes)
    if strange := sorted(said[key] for key in said.keys() - {*gold, NO_ANSWER}):
        log.warning("%s: predicted, but never a true label: %s.", path, ", ".join(strange[:10]))
    names = said | gold
    return [
        replace(o, label=names[o.label.casefold()], prediction=names[o.prediction.casefold()])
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
