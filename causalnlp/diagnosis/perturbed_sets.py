"""`causalnlp.perturb`: an ARTS-like test set from any labelled data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from causalnlp.data.cells import without_clashes
from causalnlp.data.example import Example
from causalnlp.data.label_sheets import check_output
from causalnlp.data.labels import spelling_of, with_labels
from causalnlp.data.parser import read_examples
from causalnlp.data.sources import Source, source_name
from causalnlp.data.tasks import DEFAULT_TASK
from causalnlp.diagnosis.perturbation import Perturbation, Unsure
from causalnlp.errors import UserError, did_you_mean
from causalnlp.evaluation.split_scoring import MADE_BY
from causalnlp.output.writers import (
    is_workbook,
    refuse_formulas,
    table_cells,
    write_rows,
)
from causalnlp.output.xlsx import SheetSize
from causalnlp.recipes.layers import Overrides, override_layer, reading_options
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry


@dataclass(frozen=True)
class Perturbed:
    """The result of `perturb`."""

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
    """Make an ARTS-like test set by applying each of the task's perturbations to each row.

    Args:
        source: A file or rows, with labels. Rows that are already variants are left out.
        options: How to read it (`data.KEY=VALUE`), and the perturbations' own options, as in
            `["positive=5", "negative=1"]`.
        out: A `.jsonl`, `.csv`, `.xlsx` or `.parquet` file to write the rows to.
        seed: Decides the random choices.
        task: The task whose fields the rows have.
        registry: The plugins to use. By default, the installed ones.

    Returns:
        An object with `rows` (each original, followed by its variants) and `counts` (for each
        variant, the `examples` made and the rows `skipped`, by reason).

    Example:
        ```python
        causalnlp.perturb("test.csv", out="harder.jsonl")
        print(causalnlp.load("model").evaluate("harder.jsonl")["ars"])
        ```
    """
    registry, path = registry or Registry(), None if out is None else Path(out).expanduser()
    if path:
        check_output(path, source, registry)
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
        refuse_formulas(path, (cell for row in rows for cell in row.values()))
        write_rows(path, rows)
    left_out = {"already a variant": n} if (n := len(examples) - len(originals)) else {}
    counts = {"original": {"examples": len(originals), "skipped": left_out}} | {
        name: {"examples": len(originals) - reasons.total(), "skipped": dict(reasons.most_common())}
        for name, reasons in skipped.items()
    }
    return Perturbed(rows, counts)


def _rules(
    task: str, options: dict[str, Any], examples: Sequence[Example], registry: Registry
) -> dict[str, Perturbation]:
    parts = {name: registry.get("perturbation", name) for name in registry.names("perturbation")}
    parts = {name: part for name, part in parts.items() if part.task == task}
    if not parts:
        raise UserError(f"no perturbation is registered for the task '{task}'.")
    known = {key for part in parts.values() for key in part.Options.model_fields}
    if unknown := [key for key in options if key not in known]:
        raise UserError(f"unknown option '{unknown[0]}'. {did_you_mean(unknown[0], sorted(known))}")
    rules = {}
    for name, part in parts.items():
        own = {key: value for key, value in options.items() if key in part.Options.model_fields}
        rules[name] = part(validate(part.Options, own), examples)
    return rules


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
    others = without_clashes([*row, "start", "end", MADE_BY], example.columns)
    return row | others | ({MADE_BY: rule} if rule else {})
