"""`causalnlp.perturb`: a harder test set, with variants of each row, from any labelled data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from causalnlp.data.cells import without_clashes
from causalnlp.data.example import Example
from causalnlp.data.label_sheets import check_output
from causalnlp.data.labels import label_names, spelling_of, with_labels, written_label
from causalnlp.data.parser import read_examples
from causalnlp.data.sources import Source, source_name
from causalnlp.data.task_finding import find_task
from causalnlp.data.tasks import TaskSpec
from causalnlp.diagnosis.perturbation import Unsure, build_perturbations
from causalnlp.errors import UserError
from causalnlp.evaluation.split_scoring import MADE_BY
from causalnlp.output.writers import (
    is_workbook,
    refuse_formulas,
    table_cells,
    write_rows,
)
from causalnlp.output.xlsx import SheetSize
from causalnlp.recipes.layers import Overrides, override_layer, reading_options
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
    only: str | Sequence[str] | None = None,
    task: TaskSpec | None = None,
    fields: str | Sequence[str] | None = None,
    registry: Registry | None = None,
) -> Perturbed:
    """Make a harder test set, in which each row is followed by its rewritten variants.

    Args:
        source: A file or rows, with labels. Rows that are already variants are left out.
        options: How to read it (`data.KEY=VALUE`), and the perturbations' own options, as in
            `["insert=zebra", "typo_rate=0.2"]`.
        out: A `.jsonl`, `.csv`, `.xlsx` or `.parquet` file to write the rows to.
        seed: Decides the random choices.
        only: The perturbations to apply. By default they are the task's own, as ARTS's three are
            for aspects, or else those for any task.
        task: The task whose fields the rows have. By default, the columns decide.
        fields: The columns that hold the texts, in place of a task.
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
    shape, source = find_task(source, registry, reading, task=task, fields=fields)
    examples = read_examples(source, shape, registry, reading)
    originals = [example for example in examples if example.variant in (None, "original")]
    labels = spelling_of(name for e in originals for name in label_names(e.label)).values()
    originals = with_labels(originals, labels, source_name(source))
    if not originals:
        raise UserError(f"{source_name(source)}: every row is a variant, and none an original.")
    if path and is_workbook(path):  # the originals alone may be too much
        size = SheetSize()
        for example in originals:
            size.add(table_cells(_row(example, example.id, None)))
    parts = {name: registry.get("perturbation", name) for name in registry.names("perturbation")}
    rules = build_perturbations(parts, shape, layer, originals, only)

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


def _row(example: Example, group: str, rule: str | None) -> dict[str, Any]:
    row: dict[str, Any] = {
        "id": f"{group}:{rule}" if rule else group,
        "group": group,
        "variant": rule or "original",
        **example.fields,
        "label": written_label(example.label or ""),
    }
    if example.span:
        row |= {"start": example.span.start, "end": example.span.end}
    others = without_clashes([*row, "start", "end", MADE_BY], example.columns)
    return row | others | ({MADE_BY: rule} if rule else {})
