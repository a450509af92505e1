"""The report's tables. The first line of each is its header."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import PurePath
from statistics import fmean
from typing import Any

from causalnlp.evaluation.scores import Outcome, in_variant_order
from causalnlp.registration.registry import Registry
from causalnlp.runs.folder import Run
from causalnlp.runs.identity import essential, recipe_as_run

Cells = list[list[str]]
Rows = Mapping[str, Sequence[Run]]
ORIGINAL = "original"


def data_name(run: Run, split: str) -> str:
    data = run.recipe["data"]
    if isinstance(data, str):
        return data
    return PurePath(data.get(split) or data.get("name") or data["train"]).name


def variants(outcomes: Mapping[str, Sequence[Sequence[Outcome]]]) -> Cells:
    """Accuracy, and its change from the original rows of the same groups. May be empty."""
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
    """Summed over seeds. A cell has its count, and its share of the true label's rows."""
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


def recipe_differences(rows: Rows, registry: Registry) -> Cells:
    """The keys in which rows differ; of a single row, all keys."""
    settings = [_settings(runs[0], registry) for runs in rows.values()]
    keys = sorted({key for values in settings for key in values} - {"seed"})
    lines = [[key, *(_shown(values.get(key)) for values in settings)] for key in keys]
    return [["key", *rows], *(line for line in lines if len(rows) == 1 or len(set(line[1:])) > 1)]


def circumstances(rows: Rows) -> Cells:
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


def _settings(run: Run, registry: Registry) -> dict[str, Any]:
    """An intervention is one key, so that its options stay together."""
    acting: dict[str, str] = {}
    recipe = recipe_as_run(run, registry)
    for part in recipe["interventions"]:
        options = (f"{k}={v}" for k, v in part.items() if k != "name" and v is not None)
        key = f"interventions.{part['name']}"
        acting[key] = "; ".join(filter(None, [acting.get(key), ", ".join(options) or "yes"]))
    data = {f"data.{split}": data_name(run, split) for split in ("train", "test")}
    return essential(recipe | {"interventions": None}) | acting | data


def _shown(value: object) -> str:
    return "-" if value is None else str(value)
