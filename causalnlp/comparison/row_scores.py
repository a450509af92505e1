"""Summarising each row's runs as means, standard deviations and paired differences."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from causalnlp.comparison.comparison_table import Comparison
from causalnlp.comparison.mismatches import mismatch_notes
from causalnlp.comparison.paired_differences import Seeds, paired_difference, worst_slice_difference
from causalnlp.comparison.rescoring import without_bare_models
from causalnlp.errors import UserError
from causalnlp.evaluation.scores import HEADLINE, Outcome, Scores
from causalnlp.output.layout import predictions_file
from causalnlp.runs.finished_run import SPLIT_TITLES, Run
from causalnlp.runs.sanity_checks import doubts, ignored_fields, never_predicted


def summarise(runs: Mapping[str, Sequence[Run]], reference: str) -> Comparison:
    """Build the comparison from each row's runs: on test or, if a run has no test set, on dev."""
    every = [run for found in runs.values() for run in found]
    split = "test" if all(run.metrics["test"] for run in every) else "dev"
    if without := next((run for run in every if not run.metrics[split]), None):
        raise UserError(
            f"one row has no test set, and {without.folder} has no dev set. "
            "Score all on one file with data.test=FILE."
        )
    rows, trained = [], without_bare_models(runs)
    notes = mismatch_notes(trained) + [
        f"{name} is a stored model. Whether it was trained on these test rows is not checked."
        for name in runs
        if name not in trained
    ]
    for name, found in runs.items():
        others = None if name == reference else runs[reference]
        row: dict[str, Any] = {"name": name, "seeds": [run.recipe["seed"] for run in found]}
        row |= _summary(found, others, split)
        names = [n for n in found[0].metrics["tests"] if all(r.scores_on(n) for r in found)]
        row["tests"] = {test: _summary(found, others, test) for test in names}
        row["warnings"] = _warnings(found, split)
        rows.append(row | {"runs": [str(run.folder) for run in found]})
        if others and not _same_rows([*found, *others], split):
            notes.append(
                f"{name} and {reference} were tested on different data, and are not paired."
            )
        for test in names:
            having = [run for run in (*found, *(others or ())) if run.scores_on(test)]
            if not _same_rows(having, test):
                notes.append(
                    f"The test set {test} is not the same data for {name} and {reference}."
                )
    listed = {name: list(found) for name, found in runs.items()}
    return Comparison(rows, reference, notes, listed, split)


def _warnings(runs: Sequence[Run], split: str) -> list[str]:
    """Return each sign that a row's model is of no use, with its seed if there are several."""
    found = []
    for run in runs:
        scores, baselines = run.metrics[split], run.metrics["baselines"]
        if baselines and run.metrics[baselines["on"]] == scores:
            own = doubts(scores, baselines, SPLIT_TITLES[baselines["on"]])
        else:
            own = never_predicted(scores, split)
        seed = f"with seed {run.recipe['seed']}, " if len(runs) > 1 else ""
        found += [seed + each for each in (*own, *ignored_fields(run.metrics["dependence"]))]
    return found


def _summary(runs: Sequence[Run], reference: Sequence[Run] | None, split: str) -> dict[str, Any]:
    """Return one row's mean scores on a set of rows, and its differences from the reference."""
    scores = [run.scores_on(split) or {} for run in runs]
    variants = [v for v in scores[0]["variants"] if all(v in own["variants"] for own in scores)]
    summary = {
        **{name: mean_and_sd([own[name] for own in scores]) for name in HEADLINE},
        "variants": {
            variant: mean_and_sd([own["variants"][variant]["accuracy"] for own in scores])
            for variant in variants
        },
        "difference": None,
        **_slices(scores),
    }
    if reference and can_pair([*runs, *reference], split):
        ours, theirs = ([outcomes_of(run, split) for run in row] for row in (runs, reference))
        summary["difference"] = paired_difference(ours, theirs)
        if same_slices(ours, theirs) and "worst_slice" in summary:
            summary["worst_slice"]["difference"] = worst_slice_difference(ours, theirs)
    return summary


def _slices(scores: Sequence[Scores]) -> dict[str, Any]:
    """Return the mean accuracy of each slice and of each seed's worst, if all seeds have them."""
    sizes = [_slice_sizes(own) for own in scores]
    if not sizes[0] or any(own != sizes[0] for own in sizes):
        return {}

    def part(own: Sequence[Scores]) -> dict[str, Any]:
        accuracy = mean_and_sd([each["accuracy"] for each in own])
        return {"accuracy": accuracy, "examples": own[0]["examples"]}

    slices: dict[str, Any] = {}
    for column, values in scores[0]["slices"].items():
        for value, first in values.items():
            seeds = [own["slices"][column][value] for own in scores]
            labels = {k: part([seed["labels"][k] for seed in seeds]) for k in first["labels"]}
            slices.setdefault(column, {})[value] = part(seeds) | {"labels": labels}
    worst = {k: mean_and_sd([own["worst_slice"][k] for own in scores]) for k in ("accuracy", "gap")}
    return {"slices": slices, "worst_slice": worst | {"difference": None}}


def _slice_sizes(scores: Scores) -> set[tuple[str, str, str, int]]:
    return {
        (column, value, label, pair["examples"])
        for column, values in scores.get("slices", {}).items()
        for value, own in values.items()
        for label, pair in own["labels"].items()
    }


def outcomes_of(run: Run, split: str) -> list[Outcome]:
    """Return a run's predictions on a set of rows."""
    return run.outcomes if split == "test" else run.outcomes_on(split)  # the first is kept


def same_slices(ours: Seeds, theirs: Seeds) -> bool:
    """Return whether all seeds of two rows are sliced by the same columns."""
    return len({tuple(seed[0].slices) for seed in (*ours, *theirs)}) == 1


def _same_rows(runs: Sequence[Run], split: str) -> bool:
    def digest(run: Run) -> object:
        hashes = run.metrics["data_hashes"]
        if split in hashes:
            return hashes[split] or hashes["train"]  # out-of-fold rows are the training rows
        return (run.scores_on(split) or {}).get("data_hash")

    return len(set(map(digest, runs))) == 1


def can_pair(runs: Sequence[Run], split: str) -> bool:
    """Return whether runs have predictions on the same rows. Committed ones have none on dev."""
    kept = split != "dev" or all((run.folder / predictions_file(split)).exists() for run in runs)
    return kept and _same_rows(runs, split)


def mean_and_sd(values: Sequence[Any]) -> dict[str, Any] | None:
    """Return the mean and standard deviation of seeds' scores, or None if a seed has none."""
    if None in values:
        return None
    return {"mean": fmean(values), "sd": stdev(values) if len(values) > 1 else None}
