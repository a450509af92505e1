"""Summarising each row's runs as means, standard deviations and paired differences."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

import numpy as np
from numpy.typing import NDArray

from causalnlp.comparison.table import Comparison
from causalnlp.data.schema import SPLITS
from causalnlp.evaluation import bootstrap
from causalnlp.evaluation.scores import HEADLINE, Outcome, Tally
from causalnlp.registration.registry import Registry
from causalnlp.runs.folder import Run
from causalnlp.runs.identity import essential, recipe_as_run


def summarise(runs: Mapping[str, Sequence[Run]], reference: str, registry: Registry) -> Comparison:
    """Build the comparison from each row's finished runs."""
    outcomes = {name: [run.outcomes for run in found] for name, found in runs.items()}
    rows, notes = [], _mismatch_notes(runs, registry)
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
                **{score: _mean_and_sd([test[score] for test in tests]) for score in HEADLINE},
                "variants": {
                    variant: _mean_and_sd([test["variants"][variant]["accuracy"] for test in tests])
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
    """Return the difference in ARS, or without groups in accuracy, and its 95% interval.

    Each argument has the outcomes of each seed. `covers_seeds` is false if either has only one.
    """
    ours, theirs = group_scores(row), group_scores(reference)
    by_group = ours.mean(axis=0) - theirs.mean(axis=0)
    return {
        "score": "ars" if any(outcome.group is not None for outcome in row[0]) else "accuracy",
        **with_interval(by_group, ours, theirs),
        "covers_seeds": min(len(row), len(reference)) > 1,
    }


def group_scores(seeds: Sequence[Sequence[Outcome]]) -> NDArray[Any]:
    """Return an array (seeds, groups) that is 100 where the whole group is right, and else 0."""
    return 100.0 * np.array([Tally(outcomes).group_right for outcomes in seeds])


def with_interval(by_group: NDArray[Any], *rows: NDArray[Any]) -> dict[str, Any]:
    """Return the mean of `by_group` and its 95% interval over test groups and seeds.

    `rows` are the `group_scores` from which `by_group` was computed.
    """
    mean, seeds = float(by_group.mean()), [scores.mean(axis=1).tolist() for scores in rows]
    interval = bootstrap.with_seed_noise(mean, bootstrap.mean_interval(by_group), *seeds)
    return {"mean": mean, "interval": interval}


def _mean_and_sd(values: Sequence[Any]) -> dict[str, Any] | None:
    if None in values:
        return None
    return {"mean": fmean(values), "sd": stdev(values) if len(values) > 1 else None}


def _mismatch_notes(runs: Mapping[str, Sequence[Run]], registry: Registry) -> list[str]:
    """Describe where rows differ in data, backbone or schedule, or a row's seeds in any setting."""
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
                shown = "not set" if values.get(key) is None else str(values[key])
                by_value.setdefault(shown, []).append(name)
            if len(by_value) > 1:
                parts = (f"{value} ({', '.join(names)})" for value, names in by_value.items())
                notes.append(f"Rows differ in {key}: {'; '.join(parts)}.")
    return notes


def _settings(run: Run, registry: Registry) -> dict[str, Any]:
    hashes, settings = run.metrics["data_hashes"], essential(recipe_as_run(run, registry))
    data = {
        f"{split} data": f"hash {hashes[split][:8]}" if hashes[split] else None for split in SPLITS
    }
    return data | {key: value for key, value in settings.items() if key != "seed"}
