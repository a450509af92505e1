"""Finding the finished runs in some folders, and grouping them by test set."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from causalnlp.comparison.comparison_table import Comparison
from causalnlp.comparison.row_scores import summarise
from causalnlp.errors import UserError, did_you_mean
from causalnlp.registration.registry import Registry
from causalnlp.reporting.differences import is_plain
from causalnlp.runs.finished_run import Run, runs_in

log = logging.getLogger(__name__)


def comparisons_in(
    folders: Sequence[Path], reference: str | None, registry: Registry
) -> list[Comparison]:
    """Return a comparison for each test set, starting with the one that has most runs."""
    found: dict[Path, Run] = {}
    for folder in folders:
        found |= {run.folder.resolve(): run for run in runs_in(folder, registry)}
    by_test: dict[str, dict[Path, list[Run]]] = {}
    for path, run in found.items():
        if run.metrics["test"] is None:
            log.warning("%s was scored on no test set, and is left out.", run.folder)
            continue
        row = path.parent if path.name.startswith("seed-") else path
        by_test.setdefault(run.metrics["data_hashes"]["test"], {}).setdefault(row, []).append(run)
    if not by_test:
        raise UserError("a report needs a run that was scored on a test set.")
    parts = list(map(_name_rows, by_test.values()))
    parts.sort(key=lambda rows: -sum(map(len, rows.values())))  # the page opens on the first
    if reference is not None and not any(reference in rows for rows in parts):
        names = [name for rows in parts for name in rows]
        raise UserError(
            f"the reference '{reference}' is not a row. {did_you_mean(reference, names)}"
        )
    return [
        summarise(rows, reference if reference and reference in rows else _default_reference(rows))
        for rows in parts
    ]


def _default_reference(rows: dict[str, list[Run]]) -> str:
    """Return the row to measure differences from when the user names none.

    It prefers a row with no interventions and one branch, and then the one whose main branch reads
    the most fields. Ties go to the most epochs, then to the most seeds, and then to the last row.
    """

    def rank(name: str) -> tuple[bool, int, int, int]:
        run = rows[name][0]
        main, *_ = run.recipe["branches"].values()
        return is_plain(run), len(main["inputs"]), len(run.metrics["history"]), len(rows[name])

    return max(reversed(rows), key=rank)


def _name_rows(rows: dict[Path, list[Run]]) -> dict[str, list[Run]]:
    """Name each row by its folder or, if two share a name, by its path below the common root."""
    counts, root = Counter(row.name for row in rows), os.path.commonpath(list(rows))
    named = {}
    for row, runs in rows.items():
        name = row.name if counts[row.name] == 1 else row.relative_to(root).as_posix()
        named[name] = sorted(runs, key=lambda run: run.recipe["seed"])
    return named
