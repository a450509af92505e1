"""The report's tables. The first line of each is its header."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import PurePath
from statistics import fmean
from typing import Any

from causalnlp.evaluation.scores import Outcome, in_variant_order
from causalnlp.runs.finished_run import Run
from causalnlp.runs.identity import essential, recipe_as_run

Cells = list[list[str]]
Rows = Mapping[str, Sequence[Run]]
ORIGINAL = "original"


def data_name(run: Run, split: str) -> str:
    """Return the name of the dataset or file that a split came from."""
    data = run.recipe["data"]
    if isinstance(data, str):
        return data
    return PurePath(data.get(split) or data.get("name") or data["train"]).name


def without_differences(cells: Cells) -> Cells:
    """Return a table of a comparison without its columns of Δ, which the page shows apart."""
    kept = [number for number, title in enumerate(cells[0]) if "Δ" not in title.split()]
    return [[line[number] for number in kept] for line in cells]


def variants(outcomes: Mapping[str, Sequence[Sequence[Outcome]]]) -> Cells:
    """Tabulate each variant's accuracy, and its change from the same groups' original rows.

    The table is empty if the test set has no variants.
    """
    names = in_variant_order(o.variant for seeds in outcomes.values() for o in seeds[0])

    def cell(seeds: Sequence[Sequence[Outcome]], variant: str) -> str:
        if not (rows := [o for seed in seeds for o in seed if o.variant == variant]):
            return "-"
        groups = {o.group for o in rows} - {None}
        before = [o for seed in seeds for o in seed if o.variant == ORIGINAL and o.group in groups]
        if variant == ORIGINAL or not before:
            return f"{_accuracy(rows):.1f}"
        return f"{_accuracy(rows):.1f} ({_accuracy(rows) - _accuracy(before):+.1f})"

    lines = [[name, *(cell(seeds, v) for v in names)] for name, seeds in outcomes.items()]
    return [["model", *names], *lines] if names else []


def confusion(runs: Sequence[Run]) -> dict[str, Any]:
    """Sum the confusion matrix over seeds. A cell has its count and its share of the true label."""
    counts: dict[str, Counter[str]] = {}
    for run in runs:
        for label, row in run.metrics["test"]["confusion"].items():
            counts.setdefault(label, Counter()).update(row)
    columns = sorted({name for row in counts.values() for name in row})
    rows = {
        label: [(row[name], row[name] / row.total()) for name in columns]
        for label, row in sorted(counts.items())
        if row.total()
    }
    return {"columns": columns, "rows": rows}


def recipe_differences(rows: Rows) -> Cells:
    """Tabulate the recipe keys in which the rows differ, or all keys if there is one row."""
    settings = [_settings(runs[0]) for runs in rows.values()]
    keys = sorted({key for values in settings for key in values} - {"seed"})
    lines = [[key, *(_format_cell(values.get(key)) for values in settings)] for key in keys]
    return [["key", *rows], *(line for line in lines if len(rows) == 1 or len(set(line[1:])) > 1)]


def run_details(rows: Rows) -> Cells:
    """Tabulate each run's seed, selected epoch, time, device and library versions."""
    lines = [["model", "seed", "epoch kept", "time", "device", "versions"]]
    for name, runs in rows.items():
        for run in runs:
            metrics = run.metrics
            kept = f"{metrics['selected_epoch']} of {len(metrics['history'])}"
            time = timedelta(seconds=round(metrics["seconds"]))
            listed = (
                ", ".join(f"{key} {value}" for key, value in metrics[part].items())
                for part in ("device", "versions")
            )
            lines.append([name, str(run.recipe["seed"]), kept, str(time), *listed])
    return lines


def _accuracy(rows: Sequence[Outcome]) -> float:
    return 100 * fmean(row.prediction == row.label for row in rows)


def _settings(run: Run) -> dict[str, Any]:
    """Return a run's settings by dotted key. An intervention's options stay together in one."""
    interventions: dict[str, str] = {}
    recipe = recipe_as_run(run)
    for part in recipe["interventions"]:
        options = (f"{k}={v}" for k, v in part.items() if k != "name" and v is not None)
        key = f"interventions.{part['name']}"
        text = ", ".join(options) or "yes"
        interventions[key] = f"{interventions[key]}; {text}" if key in interventions else text
    data = {f"data.{split}": data_name(run, split) for split in ("train", "test")}
    return essential(recipe | {"interventions": None}) | interventions | data


def _format_cell(value: object) -> str:
    return "-" if value is None else str(value)
