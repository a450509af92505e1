"""`python -m tests.releases.record CHECKOUT FOLDER`: what a release stores, and what its docs show.

CHECKOUT is a checkout of the release, whose wheel must be the installed one, so that the release
itself writes the files. They are never edited afterwards. The runs below are those of the newest
release: for the next, replace them by what it newly stores.
"""

import contextlib
import json
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

import causalnlp
from causalnlp.testing import write_encoder
from causalnlp.training.trainer import Trainer
from tests.releases import documented

ROWS = {"train": 33, "dev": 9, "test": 25}
TRANSFORMER = [*documented.TINY, "backbone.model=encoder", "train.precision=fp32"]
ADAPT = ["init=extract", "data.train=sheet.xlsx", "data.folds=2", "train.min_steps=0", "device=cpu"]
RUNS = {
    "extract": [*TRANSFORMER, "backbone.lora=2", "backbone.max_length=120"],
    "robust": [*TRANSFORMER, "interventions.opinion_reversal.rules=plain"],
}
SWEEP = [*TRANSFORMER, "train.epochs=1", "train.lr=[0.001,0.01]"]


def write_inputs():
    write_encoder("encoder")
    sample = causalnlp.Registry().get("dataset", "sample")
    for split, count in ROWS.items():
        lines = sample.split(split).read_text("utf-8").splitlines(keepends=True)
        Path(f"{split}.jsonl").write_text("".join(lines[:count]), "utf-8")


def write_unfinished_run():
    """`robust` again, stopped after seven of its ten steps."""
    step, steps = Trainer.step, []

    def stopping(*arguments):
        steps.append(None)
        if len(steps) == 8:
            raise KeyboardInterrupt
        return step(*arguments)

    with mock.patch.object(Trainer, "step", stopping), contextlib.suppress(KeyboardInterrupt):
        causalnlp.run("robust", [*RUNS["robust"], "train.checkpoint_minutes=0"], out="unfinished")


def write_documented(checkout):
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(".", scratch, dirs_exist_ok=True)
        with contextlib.chdir(scratch):
            json_keys = documented.json_keys()
    every = documented.members_and_parameters()
    names = documented.shown_in(checkout, {name for name in every if " " not in name})
    names |= set(documented.public_names())
    shown = {
        "python": {name for name in every if name.split()[0] in names and name[-5:] != " self"},
        "flags": documented.flags(),
        "parts": documented.shown_in(checkout, documented.parts_and_options()),
        "json": documented.shown_in(checkout, json_keys),
    }
    write_json("documented.json", {kind: sorted(names) for kind, names in shown.items()})


def write_json(name, value):
    Path(name).write_text(json.dumps(value, indent=0) + "\n", "utf-8")


def main(checkout, folder):
    folder.mkdir()
    with contextlib.chdir(folder):
        write_inputs()
        for recipe, overrides in RUNS.items():
            causalnlp.run(recipe, overrides, out=recipe)
        causalnlp.suggest("extract", "train.jsonl", n=20, out="sheet.xlsx")
        causalnlp.run("adapt", ADAPT, out="adapt")
        causalnlp.sweep("bert", SWEEP, out="sweep")
        write_unfinished_run()
        causalnlp.export("extract", out="export")
        reviews = checkout / "examples/reviews.csv"
        documented.output(["analyse", str(reviews), "--rating", "stars", "--out", "findings"])
        for name in ("report.html", "mentions.csv"):  # nothing opens these again
            Path("findings", name).unlink()
        probabilities = {
            name: [row["probabilities"] for row in causalnlp.load(name).predict("test.jsonl")]
            for name in (*RUNS, "adapt", "export")
        }
        write_json("probabilities.json", probabilities)
        write_documented(checkout)


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
