"""A method that fits on the dev rows is scored on dev rows that it was not given."""

from pathlib import Path
from zlib import crc32

import torch

from causalnlp import Head
from tests import tiny


class Memorises(Head):
    """Says neutral for the texts that `finish` was given, and else positive."""

    def __init__(self, options, graph):
        super().__init__(options, graph)
        self.register_buffer("seen", torch.empty(0, dtype=torch.int64))

    def finish(self, preparation):
        self.seen = torch.cat([self.seen, keys(preparation.dev)])

    def head(self, encoded, examples):
        known = torch.isin(keys(examples), self.seen).float()
        return torch.stack([0 * known, known, 1 - known], dim=1)


def keys(examples):
    return torch.tensor([crc32(example.fields["text"].encode()) for example in examples])


def test_no_dev_row_is_scored_by_a_model_that_was_fitted_on_its_text(train, quick):
    registry = tiny.registry_with(interventions={"memorises": Memorises})
    run = train("bert", {"interventions": ["memorises"], "train.epochs": 0}, registry=registry)
    assert [outcome.prediction for outcome in run.outcomes_on("dev")] == ["positive"] * 9
    kept = run.load().predict(quick["data.dev"])
    assert [row["prediction"] for row in kept] == ["neutral"] * 9


def test_dfr_is_not_flattered_by_dev_labels_that_are_noise(train):
    rows = {row["text"]: row for row in tiny.sample("train")[33:]}.values()
    noise = [row | {"label": tiny.LABELS[n % 3]} for n, row in enumerate(rows)][:18]
    dev = tiny.write_rows(Path("noise.jsonl"), noise)
    run = train("dfr", {"data.dev": dev, "interventions.dfr": {"c": 1e6, "repeats": 1}})
    assert run.load().evaluate(dev)["accuracy"] > 90
    assert run.metrics["dev"]["accuracy"] < 60
    assert run.metrics["calibration"]["temperature"] > 10


def test_a_label_with_one_dev_row_cannot_be_got_right_by_dfr(train):
    rows = tiny.sample("train")
    dev = [row for row in rows if row["label"] != "neutral"][:12]
    dev.append(next(row for row in rows if row["label"] == "neutral"))
    file = tiny.write_rows(Path("dev.jsonl"), dev)
    run = train("dfr", {"data.dev": file, "interventions.dfr.c": 1e6})
    assert run.outcomes_on("dev")[-1].prediction != "neutral"
    assert run.load().predict(file)[-1]["prediction"] == "neutral"
