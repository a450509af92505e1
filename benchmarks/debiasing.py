"""Run `debias` on four datasets: `python -m benchmarks.debiasing [DATASET...] --save`.

With `--save`, its figures go to `results/measured/`. `make docs` then fills the tables of
docs/choosing.md and docs/debias.md.
"""

from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import causalnlp
from benchmarks import records, results
from causalnlp.debiasing.choice import PLAIN
from causalnlp.output import markdown

RESULTS = Path(__file__).parents[1] / "results"


class Trial(NamedTuple):
    """How `debias` is run on a dataset."""

    setting: str
    seeds: int
    field: str | None = None
    max_length: int | None = None
    """That of the recipe `bert` on this dataset, so that both train the same models."""


TRIALS = {
    "amazon_shift": Trial("small", 3),
    "cebab_shortcut": Trial("slices", 3, max_length=120),
    "cad_imdb": Trial("brief", 1),
    "cad_snli": Trial("small", 1, "hypothesis", max_length=120),
}
_METHODS = (
    *(PLAIN, "backdoor", "backdoor_strong", "propensity_weighting", "dfr", "group_dro"),
    *("balanced_sampling", "vrex", "jtt", "product_of_experts", "reweighting", "leace"),
    "adversarial",
)


def measure(dataset: str, *, saved: bool) -> None:
    trial = TRIALS[dataset]
    plain = results.Job(dataset, "bert", trial.setting, "0", "bf16")
    overrides = [word for word in plain.overrides if not word.startswith("data=")]
    if trial.max_length:
        overrides.append(f"backbone.max_length={trial.max_length}")
    done = causalnlp.debias(
        dataset, overrides, field=trial.field, preset=plain.preset, seeds=trial.seeds
    )
    print(done)
    figures: dict[str, Any] = {key: done.figures[key] for key in ("chosen", "reason", "scores")}
    figures |= {"seeds": trial.seeds, "tested": _tested(done)}
    records.new_record(f"debias-{dataset}", figures, saved=saved)


def _tested(done: causalnlp.Debiased) -> dict[str, Any]:
    """Return each model's test scores, which played no part in the choice."""
    return {
        row["name"]: {key: row[key] for key in ("accuracy", "variants")}
        | {"worst_slice": row["worst_slice"]["accuracy"]}
        for row in done.comparison.rows
    }


def debias_table() -> str:
    """The worst slice and the accuracy before and after `debias`, on each dataset."""
    lines = [["data", "seeds", "chosen", "worst slice", "its change", "accuracy", "its change"]]
    for dataset, record in _records().items():
        cells = [dataset, str(record["seeds"]), record["chosen"]]
        for score in (record["scores"][name] for name in ("worst_slice", "accuracy")):
            cells.append(f"{score['before']['mean']:.1f} to {score['after']['mean']:.1f}")
            change = score["change"]
            cells.append("{:+.1f} ({:+.1f} to {:+.1f})".format(change["mean"], *change["interval"]))
        lines.append(cells)
    return markdown.table(lines)


def methods_table() -> str:
    """Each general method's accuracy and worst slice on each dataset."""
    lines, measured = [["method", *TRIALS]], _records()
    for method in _METHODS:
        lines.append([method, *(_cell(method, name, measured[name]) for name in TRIALS)])
    return markdown.table(lines)


def _cell(method: str, dataset: str, record: records.Record) -> str:
    """Read the record of `debias` or, for a method that it did not try, the stored runs."""
    trial = TRIALS[dataset]
    if own := record["tested"].get(method):
        seeds = [(own["accuracy"]["mean"], own["worst_slice"]["mean"])] * trial.seeds
    else:
        folders = (RESULTS / dataset / f"{method}-{trial.setting}").glob("seed-*")
        tests = [causalnlp.Run.open(folder).metrics["test"] for folder in sorted(folders)]
        seeds = [(test["accuracy"], test["worst_slice"]["accuracy"]) for test in tests]
    means = " / ".join(f"{fmean(scores):.1f}" for scores in zip(*seeds, strict=True))
    return f"{means} †" if len(seeds) == 1 else means


def _records() -> dict[str, records.Record]:
    return {dataset: records.load(f"debias-{dataset}") for dataset in TRIALS}


def main() -> None:
    parser = records.argument_parser(__doc__)
    parser.add_argument("datasets", nargs="*", default=list(TRIALS))
    arguments = parser.parse_args()
    for dataset in arguments.datasets:
        measure(dataset, saved=arguments.save)


if __name__ == "__main__":
    main()
