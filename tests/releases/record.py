"""`python -m tests.releases.record FOLDER`: what a release stores, and its interface.

Run it from outside the checkout's root with the release's wheel installed, so that the release
itself writes the files. They are never edited afterwards.
"""

import contextlib
import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

import causalnlp
from causalnlp.testing import write_encoder
from causalnlp.training.trainer import Trainer
from tests.releases import interface

ROWS = {"train": 33, "dev": 9, "test": 25}
TRANSFORMER = [*interface.TINY, "backbone.model=encoder"]
RUNS = {
    # Without the encoder's dropout, a resumed run can be held to the unbroken one's answers.
    "diner": [*TRANSFORMER, "backbone.dropout=0"],
    "senta": [*TRANSFORMER, "interventions.senta.alpha=confounder"],
    "robust": TRANSFORMER,
    "bert": TRANSFORMER,
    "nads": TRANSFORMER,
    "td_lstm": [*interface.TINY, "backbone.vectors=vectors.txt", "interventions.td_lstm.hidden=8"],
}
UNFINISHED = [*RUNS["diner"], "train.checkpoint_minutes=0"]
"""`diner` again, stopped in its second epoch."""


def write_inputs():
    write_encoder("encoder")
    sample = causalnlp.Registry().get("dataset", "sample")
    for split, count in ROWS.items():
        lines = sample.split(split).read_text("utf-8").splitlines(keepends=True)
        Path(f"{split}.jsonl").write_text("".join(lines[:count]), "utf-8")
    words = sorted(json.loads(Path("encoder/tokenizer.json").read_bytes())["model"]["vocab"])
    table = np.random.default_rng(0).normal(size=(len(words), 8)).round(2)
    lines = (f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, table, strict=True))
    Path("vectors.txt").write_text("".join(lines), "utf-8")


def write_unfinished_run():
    step, steps = Trainer.step, []

    def stopping(*arguments):
        steps.append(None)
        if len(steps) == 5 + 5 + 3:  # the warm-up stage and each epoch have five
            raise KeyboardInterrupt
        return step(*arguments)

    Trainer.step = stopping
    with contextlib.suppress(KeyboardInterrupt):
        causalnlp.run("diner", UNFINISHED, out="unfinished")
    Trainer.step = step


def write_json(name, value):
    Path(name).write_text(json.dumps(value, indent=0) + "\n", "utf-8")


def main(folder):
    folder.mkdir()
    with contextlib.chdir(folder):
        write_inputs()
        for recipe, overrides in RUNS.items():
            causalnlp.run(recipe, overrides, out=recipe)
        write_unfinished_run()
        causalnlp.export("robust", out="export")
        probabilities = {
            name: [row["probabilities"] for row in causalnlp.load(name).predict("test.jsonl")]
            for name in (*RUNS, "export")
        }
        write_json("probabilities.json", probabilities)
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copytree(".", scratch, dirs_exist_ok=True)
            with contextlib.chdir(scratch):
                json_keys = interface.json_keys()
        pinned = {
            "python": interface.python_interface(),
            "abstract": interface.abstract_methods(),
            "names": interface.names(),
            "json": json_keys,
        }
        write_json("interface.json", pinned)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
