"""What each part of `robust`, and each option beside it, adds on the data that it is chosen on.

    python -m benchmarks.ablation                                  # print the table
    python -m benchmarks.ablation robust longer --data cebab --seeds 3    # add to it first

No test set is read. A model of `restaurant` trains on four fifths of the training texts, and is
scored on the other fifth, on that fifth's perturbed copy, and on the first 250 MAMS sentences. One
of `cebab` is scored on its dev set. Each is scored with `label_prior` too, after training.

A run's scores are a line of results/ablation.jsonl. A run that has its line is not made again, and
one that was stopped goes on from its checkpoint.
"""

import argparse
import json
import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random
from statistics import fmean
from types import SimpleNamespace
from typing import Any

import torch

import causalnlp
from benchmarks.records import append_line, read_lines
from causalnlp import Example, Registry, Run
from causalnlp.data.parser import read_examples
from causalnlp.data.sources import Source, read_rows
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.devices.hardware import Hardware
from causalnlp.evaluation.evaluator import evaluate
from causalnlp.evaluation.scores import full_scores
from causalnlp.model.storage import load_model
from causalnlp.output.layout import MODEL
from causalnlp.output.progress import Progress
from causalnlp.output.writers import write_rows

SCORES = Path(__file__).parents[1] / "results" / "ablation.jsonl"
STRENGTHS = (0, 0.5, 1, 2)  # of label_prior

_EXCERPTS = ["interventions.context_resampling.excerpts=true"]
_BYSTANDERS_FIRST = (
    "interventions=[bystanders, aspect_anchoring, opinion_reversal, context_resampling]"
)
ROWS: dict[str, tuple[str, list[str]]] = {  # a row's title, and its changes to `robust`
    "bert": ("`bert`", ["interventions=[]"]),
    "anchoring": ("anchoring alone", ["interventions=[aspect_anchoring]"]),
    "resampling": ("anchoring and resampling", ["interventions.opinion_reversal=null"]),
    "robust": ("`robust`", []),
    "bystanders": ("with `bystanders`", [_BYSTANDERS_FIRST]),
    "excerpts": ("with `excerpts`, `categories`", _EXCERPTS),
    "strict": ("with `perturb`'s rules", []),  # which only the recorded runs differ in
    "consistency": ("with `consistency`", ["interventions.consistency={}"]),
    "averaging": ("with `weight_averaging`", ["interventions.weight_averaging={}"]),
    "contrast": ("with `contrast_weighting`", ["interventions.contrast_weighting={}"]),
    "longer": ("with 8 epochs", ["train.epochs=8"]),
}
_COLUMNS = {  # the data that was trained on, the judge, and its score
    "Held out": ("restaurant", "perturbed", "original"),
    "Perturbed ARS": ("restaurant", "perturbed", "ars"),
    "MAMS": ("restaurant", "mams", "accuracy"),
    "CEBaB": ("cebab", "cebab", "accuracy"),
    "CEBaB ARS": ("cebab", "cebab", "ars"),
}

Line = dict[str, Any]


def table(lines: Sequence[Line]) -> str:
    """Return each row's means over its seeds, without `label_prior` and with it."""
    rows = [["", "Seeds", *_COLUMNS], ["---", *["--:"] * (1 + len(_COLUMNS))]]
    for name in sorted({line["row"] for line in lines}, key=_place):
        runs = {data: _of(lines, name, data) for data in ("restaurant", "cebab")}
        seeds = dict.fromkeys(str(len(own)) for own in runs.values() if own)
        cells = [_cell(runs[data], judge, score) for data, judge, score in _COLUMNS.values()]
        title = ", ".join(ROWS[part][0] for part in name.split("+")).replace(", with", ",")
        rows.append([title, " and ".join(seeds), *cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _place(name: str) -> tuple[int, list[int]]:
    return name.count("+"), [list(ROWS).index(part) for part in name.split("+")]


def _of(lines: Sequence[Line], name: str, data: str) -> list[Line]:
    return [line for line in lines if (line["row"], line["data"]) == (name, data)]


def _cell(runs: Sequence[Line], judge: str, score: str) -> str:
    if not runs:
        return ""
    means = (fmean(run["scores"][judge][strength][score] for run in runs) for strength in "01")
    return " / ".join(f"{mean:.1f}" for mean in means)


def sources(data: str, folder: Path, registry: Registry) -> tuple[Line, Source, dict[str, Source]]:
    """Return a run's recipe key `data`, its training rows, and the rows of each of its judges."""

    def split(dataset: str, name: str) -> list[Any]:
        source = registry.get("dataset", dataset).split(name)
        return [row.values for row in read_rows(source, registry)]

    if data == "cebab":
        key = {"name": data, "dev": None, "test": None}
        return key, split(data, "train"), {"cebab": split(data, "dev")}
    rows = split(data, "train")
    texts = sorted({row["sentence"] for row in rows})
    held = set(Random(0).sample(texts, len(texts) // 5))
    train = folder / "train.jsonl"
    write_rows(train, [row for row in rows if row["sentence"] not in held])
    perturbed = causalnlp.perturb([row for row in rows if row["sentence"] in held]).rows
    judges: dict[str, Source] = {"perturbed": perturbed, "mams": split("mams", "dev")}
    return {"name": data, "train": str(train), "test": None}, train, judges


def scores(
    run: Run, train: Sequence[Example], judge: Sequence[Example], registry: Registry
) -> Iterator[tuple[str, dict[str, float]]]:
    """Yield each strength of `label_prior`, and the scores with it. The model runs once."""
    hardware = Hardware("auto", alone=True)
    model = load_model(run.folder / MODEL, registry, hardware.device)
    evaluation = evaluate(model, judge, hardware, Progress(shown=False))
    part = registry.get("intervention", "label_prior")
    for strength in STRENGTHS:
        # The run has already fitted the temperature that the part would find on the dev set.
        prior = part(part.Options(strength=strength * model.temperature), model.graph)
        prior.finish(SimpleNamespace(examples=train, dev=()))
        logits = prior.prediction(torch.from_numpy(evaluation.logits), None).numpy()
        full = full_scores(replace(evaluation, logits=logits).outcomes())
        found = {name: full[name] for name in ("accuracy", "macro_f1", "ars") if full[name]}
        found |= {name: variant["accuracy"] for name, variant in full["variants"].items()}
        yield str(strength), {name: round(score, 2) for name, score in found.items()}


def measure(name: str, data: str, seed: int, folder: Path) -> Line:
    """Train one run, or go on with it, and return its line of scores."""
    registry = Registry()
    key, train, judges = sources(data, folder, registry)
    changes = [change for part in name.split("+") for change in ROWS[part][1]]
    run = causalnlp.run(
        "robust",
        [f"data={json.dumps(key)}", *changes, f"seed={seed}"],
        preset="small",
        out=folder / data / name / f"seed-{seed}",
        resume=True,
        overwrite=True,
        progress=False,
    )

    def read(source: Source) -> list[Example]:
        return read_examples(source, ASPECT_SENTIMENT, registry)

    return {
        "row": name,
        "data": data,
        "seed": seed,
        "precision": run.metrics["device"]["precision"],
        "scores": {
            judge: dict(scores(run, read(train), read(rows), registry))
            for judge, rows in judges.items()
        },
    }


def _row(name: str) -> str:
    if not ROWS.keys() >= set(name.split("+")):
        raise argparse.ArgumentTypeError(f"'{name}' is not made of: {', '.join(ROWS)}")
    return "+".join(part for part in ROWS if part in name.split("+"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", type=_row, help=f"{', '.join(ROWS)}, or A+B for both")
    parser.add_argument("--data", action="append", choices=("restaurant", "cebab"))
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("runs/ablation"))
    parser.add_argument("--scores", type=Path, default=SCORES)
    arguments = parser.parse_args()
    logging.disable()
    wanted = product(
        range(arguments.seeds), arguments.data or ("restaurant", "cebab"), arguments.rows
    )
    for seed, data, name in wanted:
        if all(line["seed"] != seed for line in _of(read_lines(arguments.scores), name, data)):
            append_line(arguments.scores, measure(name, data, seed, arguments.out))
    print(table(read_lines(arguments.scores)))


if __name__ == "__main__":
    main()
