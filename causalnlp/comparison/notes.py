"""Saying where the rows of a comparison were not trained alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from causalnlp.data.schema import SPLITS
from causalnlp.registration.registry import Registry
from causalnlp.runs.folder import Run
from causalnlp.runs.identity import essential, recipe_as_run

_PARTS = ("backbone.", "interventions.")


def mismatch_notes(runs: Mapping[str, Sequence[Run]], registry: Registry) -> list[str]:
    """Describe where rows differ in data, backbone, schedule or options, or a row's seeds."""
    notes = []
    settings = {}
    for name, found in runs.items():
        first, *others = (_settings(run, registry) for run in found)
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
    return notes


def _settings(run: Run, registry: Registry) -> dict[str, Any]:
    hashes, recipe = run.metrics["data_hashes"], recipe_as_run(run, registry)
    named: dict[str, Any] = {}
    for number, part in enumerate(recipe["interventions"]):
        named[str(number) if part["name"] in named else part["name"]] = part
    settings = essential(recipe | {"interventions": named})
    data = {
        f"{split} data": f"hash {hashes[split][:8]}" if hashes[split] else None for split in SPLITS
    }
    return data | {key: value for key, value in settings.items() if key != "seed"}
