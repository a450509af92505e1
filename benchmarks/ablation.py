"""The parts of `robust` on the data that it was chosen on, none of which is ARTS.

`python -m benchmarks.ablation ATSA_val.xml`, with MAMS's validation file. The small encoder trains
on four fifths of the restaurant training texts. It is scored on the other fifth, on that fifth's
perturbed copy, and on the first 250 MAMS sentences.
"""

import argparse
import logging
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import causalnlp
from benchmarks.mams import mams_rows
from causalnlp import Registry
from causalnlp.data.sources import read_rows
from causalnlp.output.writers import write_rows

ROWS: dict[str, tuple[str, list[str]]] = {
    "bert": ("bert", []),
    "anchoring": ("robust", ["interventions=[aspect_anchoring]"]),
    "anchoring, resampling": ("robust", ["interventions.opinion_reversal=null"]),
    "anchoring, reversal": ("robust", ["interventions.context_resampling=null"]),
    "reversal, resampling": ("robust", ["interventions.aspect_anchoring=null"]),
    "all, target's opinion only": ("robust", ["interventions.opinion_reversal.others=0"]),
    "robust": ("robust", []),
}


def split_training_set(folder: Path) -> tuple[Path, list[dict[str, Any]]]:
    """The file to train on, and the held-out rows with their variants."""
    registry = Registry()
    source = registry.get("dataset", "restaurant").split("train")
    rows = [row.values for row in read_rows(source, registry)]
    texts = sorted({row["sentence"] for row in rows})
    held = set(Random(0).sample(texts, len(texts) // 5))
    write_rows(folder / "train.jsonl", [row for row in rows if row["sentence"] not in held])
    perturbed = causalnlp.perturb([row for row in rows if row["sentence"] in held]).rows
    return folder / "train.jsonl", perturbed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mams", type=Path)
    parser.add_argument("overrides", nargs="*", help="for every row")
    parser.add_argument("--row", action="append", choices=ROWS, help="default: all")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("runs/ablation"))
    arguments = parser.parse_args()
    logging.disable()
    train, perturbed = split_training_set(arguments.out)
    natural = mams_rows(arguments.mams, "choosing")
    print("| | Held out | RevTgt | RevNon | AddDiff | Perturbed ARS | MAMS |")
    for name in arguments.row or ROWS:
        recipe, own = ROWS[name]
        overrides, figures = (
            [f"data.train={train}", "data.hold_out=0", *own, *arguments.overrides],
            [],
        )
        for seed in range(arguments.seeds):
            folder = arguments.out / "-".join([name, *arguments.overrides]) / f"seed-{seed}"
            model = causalnlp.run(
                recipe,
                [*overrides, f"seed={seed}"],
                preset="small",
                out=folder,
                resume=True,
                overwrite=True,
                progress=False,
            ).load()
            scores = model.evaluate(perturbed)
            variants = [variant["accuracy"] for variant in scores["variants"].values()]
            figures.append([*variants, scores["ars"], model.evaluate(natural)["accuracy"]])
        means = (f"{fmean(column):.1f}" for column in zip(*figures, strict=True))
        print(f"| {name} | {' | '.join(means)} |", flush=True)


if __name__ == "__main__":
    main()
