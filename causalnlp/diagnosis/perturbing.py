"""`causalnlp.perturb`: an ARTS-like test set from any labelled data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from causalnlp.data.cells import without_clashes
from causalnlp.data.example import Example
from causalnlp.data.labels import spelling_of, with_labels
from causalnlp.data.rows import read_examples
from causalnlp.data.sources import Source, source_name
from causalnlp.data.tasks import DEFAULT_TASK
from causalnlp.diagnosis.perturbation import MADE_BY, Perturbation, Unsure
from causalnlp.errors import UserError, suggest
from causalnlp.model.layout import refuse_run_file
from causalnlp.output.writers import check_target, is_formula, is_workbook, table_cells, write_rows
from causalnlp.output.xlsx import SheetSize
from causalnlp.recipes.layers import Overrides, override_layer, reading_options
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry


@dataclass(frozen=True)
class Perturbed:
    rows: list[dict[str, Any]]
    """Each original row, followed by its variants."""
    counts: dict[str, dict[str, Any]]
    """For each variant: `examples`, and `skipped` (reason to count)."""


def perturb(
    source: Source,
    options: Overrides | None = None,
    *,
    out: str | Path | None = None,
    seed: int = 0,
    task: str = DEFAULT_TASK,
    registry: Registry | None = None,
) -> Perturbed:
    """Apply each of the task's perturbations to each row, and write the result to `out` if given.

    Those `options` that are not under `data` go to the perturbations that have them. Rows that
    are already variants are left out.
    """
    registry, path = registry or Registry(), None if out is None else Path(out).expanduser()
    if path:
        check_target(path, source)
        refuse_run_file(path)
    layer = override_layer(options)
    reading = reading_options({"data": layer.pop("data", {})})
    examples = read_examples(source, registry.get("task", task), registry, reading)
    originals = [example for example in examples if example.variant in (None, "original")]
    labels = spelling_of(str(example.label) for example in originals).values()
    originals = with_labels(originals, labels, source_name(source))
    if not originals:
        raise UserError(f"{source_name(source)}: every row is a variant, and none an original.")
    if path and is_workbook(path):  # the originals alone may be too much
        size = SheetSize()
        for example in originals:
            size.add(table_cells(_row(example, example.id, None)))
    rules = _rules(task, layer, originals, registry)

    rows, skipped = [], {name: Counter[str]() for name in rules}
    distinct = len({example.id for example in originals}) == len(originals)
    for number, example in enumerate(originals, 1):
        group = example.id if distinct else f"{example.id}.{number}"
        rows.append(_row(example, group, None))
        for name, rule in rules.items():
            try:
                variant = rule.rewrite(example, Random(f"{seed}/{number}/{name}"))
                rows.append(_row(variant, group, name))
            except Unsure as reason:
                skipped[name][str(reason)] += 1
    if path:
        _refuse_guards(path, rows)
        write_rows(path, rows)
    left_out = {"already a variant": n} if (n := len(examples) - len(originals)) else {}
    counts = {"original": {"examples": len(originals), "skipped": left_out}} | {
        name: {"examples": len(originals) - reasons.total(), "skipped": dict(reasons.most_common())}
        for name, reasons in skipped.items()
    }
    return Perturbed(rows, counts)


def _refuse_guards(path: Path, rows: Sequence[dict[str, Any]]) -> None:
    for cell in (value for row in rows for value in row.values() if isinstance(value, str)):
        if path.suffix.lower() == ".csv" and is_formula(cell):
            raise UserError(
                f"{path}: a spreadsheet would take {cell[:30]!r} for a formula, and guarding it "
                "would change the data. Write a .jsonl, .xlsx or .parquet file."
            )


def _rules(
    task: str, options: dict[str, Any], examples: Sequence[Example], registry: Registry
) -> dict[str, Perturbation]:
    parts = {name: registry.get("perturbation", name) for name in registry.names("perturbation")}
    parts = {name: part for name, part in parts.items() if part.task == task}
    if not parts:
        raise UserError(f"no perturbation is registered for the task '{task}'.")
    known = {key for part in parts.values() for key in part.Options.model_fields}
    for key in options.keys() - known:
        raise UserError(f"unknown option '{key}'. {suggest(key, sorted(known))}")
    return {
        name: part(validate(part.Options, own), examples)
        for name, part in parts.items()
        for own in [{k: v for k, v in options.items() if k in part.Options.model_fields}]
    }


def _row(example: Example, group: str, rule: str | None) -> dict[str, Any]:
    row: dict[str, Any] = {
        "id": f"{group}:{rule}" if rule else group,
        "group": group,
        "variant": rule or "original",
        **example.fields,
        "label": example.label,
    }
    if example.span:
        row |= {"start": example.span.start, "end": example.span.end}
    others = without_clashes(dict.fromkeys([*row, "start", "end", MADE_BY]), example.columns)
    return row | others | ({MADE_BY: rule} if rule else {})
