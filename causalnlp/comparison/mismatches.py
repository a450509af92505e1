"""Saying where the rows of a comparison were not trained alike."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from causalnlp.data.data_options import SPLITS
from causalnlp.runs.finished_run import Run
from causalnlp.runs.identity import essential, recipe_as_run
from causalnlp.runs.plugin_code import changed_code

_PARTS = ("backbone.", "interventions.")


def mismatch_notes(runs: Mapping[str, Sequence[Run]]) -> list[str]:
    """Describe where rows differ in data, backbone, schedule or options, or a row's seeds."""
    notes = []
    settings = {}
    for name, found in runs.items():
        first, *others = (_settings(run) for run in found)
        settings[name] = first
        if mixed := {
            key for other in others for key in other | first if other.get(key) != first.get(key)
        }:
            notes.append(f"The runs of {name} differ in {', '.join(sorted(mixed))}.")
    for key in dict.fromkeys(key for values in settings.values() for key in values):
        if key.startswith((*_PARTS, "train.", "init")) or key.endswith(" data"):
            by_value: dict[str, list[str]] = {}
            for name, values in settings.items():
                if key.startswith(_PARTS) and key not in values:  # the row has no such part
                    continue
                shown = "not set" if values.get(key) is None else str(values[key])
                by_value.setdefault(shown, []).append(name)
            if len(by_value) > 1:
                parts = (f"{value} ({', '.join(names)})" for value, names in by_value.items())
                notes.append(f"Rows differ in {key}: {'; '.join(parts)}.")
    return notes + _code_notes(runs)


def _code_notes(runs: Mapping[str, Sequence[Run]]) -> list[str]:
    """Name the runs that share a plugin's part, and were trained with different code of it."""
    codes = [(name, run.metrics["code"]) for name, found in runs.items() for run in found]
    rows: dict[str, dict[str, None]] = {}
    for (one, ours), (other, theirs) in combinations(codes, 2):
        for part in changed_code(ours, theirs):
            rows.setdefault(part, {}).update(dict.fromkeys([one, other]))
    return [f"The code of the {p} differs among the runs of {', '.join(rows[p])}." for p in rows]


def _settings(run: Run) -> dict[str, Any]:
    hashes, recipe = run.metrics["data_hashes"], recipe_as_run(run)
    named: dict[str, Any] = {}
    for number, part in enumerate(recipe["interventions"]):
        named[str(number) if part["name"] in named else part["name"]] = part
    settings = essential(recipe | {"interventions": named})
    data = {
        f"{split} data": f"hash {hashes[split][:8]}" if hashes[split] else None for split in SPLITS
    }
    return data | {key: value for key, value in settings.items() if key != "seed"}
