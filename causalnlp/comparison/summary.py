"""From each row's runs to its means, spreads and paired differences."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causalnlp.comparison.table import Comparison
from causalnlp.evaluation import bootstrap
from causalnlp.evaluation.files import read_outcomes
from causalnlp.evaluation.scores import HEADLINE, Outcome, Tally
from causalnlp.recipes.schema import SPLITS
from causalnlp.registry import Registry
from causalnlp.runs.folder import Run
from causalnlp.runs.identity import essential, recipe_as_run


def summarise(runs: Mapping[str, Sequence[Run]], reference: str, registry: Registry) -> Comparison:
    outcomes = {
        name: [read_outcomes(run.folder, "prediction", registry) for run in found]
        for name, found in runs.items()
    }
    rows, notes = [], _notes(runs, registry)
    for name, found in runs.items():
        tests = [run.metrics["test"] for run in found]
        paired = (
            len({run.metrics["data_hashes"]["test"] for run in (*found, *runs[reference])}) == 1
        )
        difference = None
        if name != reference and paired:
            difference = paired_difference(outcomes[name], outcomes[reference])
        elif name != reference:
            notes.append(
                f"{name} and {reference} were tested on different data, and are not paired."
            )
        variants = [v for v in tests[0]["variants"] if all(v in test["variants"] for test in tests)]
        rows.append(
            {
                "name": name,
                "seeds": [run.recipe["seed"] for run in found],
                **{score: _spread([test[score] for test in tests]) for score in HEADLINE},
                "variants": {
                    variant: _spread([test["variants"][variant]["accuracy"] for test in tests])
                    for variant in variants
                },
                "difference": difference,
                "runs": [str(run.folder) for run in found],
            }
        )
    return Comparison(rows, reference, notes, {name: list(found) for name, found in runs.items()})


def paired_difference(
    row: Sequence[Sequence[Outcome]], reference: Sequence[Sequence[Outcome]]
) -> dict[str, Any]:
    """The difference in ARS, averaged over seeds. Without groups, that is the one in accuracy."""
    score = "ars" if Tally(row[0]).grouped else "accuracy"
    return {"score": score, **with_interval(group_scores(row) - group_scores(reference))}


def group_scores(seeds: Sequence[Sequence[Outcome]]) -> NDArray[Any]:
    """For each group, the percentage of seeds that get all of it right."""
    return 100 * np.mean([Tally(outcomes).group_right for outcomes in seeds], axis=0)


def with_interval(by_group: NDArray[Any]) -> dict[str, Any]:
    groups = len(by_group)
    (interval,) = bootstrap.intervals(lambda draws: [draws @ by_group / groups], groups)
    return {"mean": float(by_group.mean()), "interval": interval}


def _spread(values: Sequence[Any]) -> dict[str, Any] | None:
    if None in values:
        return None
    return {"mean": fmean(values), "sd": stdev(values) if len(values) > 1 else None}


def _notes(runs: Mapping[str, Sequence[Run]], registry: Registry) -> list[str]:
    """Where rows differ in data, backbone or schedule, and where one row's seeds differ at all."""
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
        if key.startswith(("backbone.", "train.")) or key.endswith(" data"):
            by_value: dict[str, list[str]] = {}
            for name, values in settings.items():
                if key.startswith("backbone.") and key not in values:  # a backbone of another kind
                    continue
                by_value.setdefault(
                    "not set" if values.get(key) is None else str(values[key]), []
                ).append(name)
            if len(by_value) > 1:
                parts = (f"{value} ({', '.join(names)})" for value, names in by_value.items())
                notes.append(f"Rows differ in {key}: {'; '.join(parts)}.")
    return notes


def _settings(run: Run, registry: Registry) -> dict[str, Any]:
    hashes, settings = run.metrics["data_hashes"], essential(recipe_as_run(run, registry))
    data = {f"{split} data": hashes[split] and f"hash {hashes[split][:8]}" for split in SPLITS}
    return data | {key: value for key, value in settings.items() if key != "seed"}
