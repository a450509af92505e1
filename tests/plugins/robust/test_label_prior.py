from math import log
from types import SimpleNamespace

import pytest
import torch
from torch.testing import assert_close

import causalnlp
from tests import tiny


def adjusted(labels, logits, dev=(), **options):
    """The model gives these logits for every row. `labels` and `dev` are the rows' labels."""
    component = tiny.REGISTRY.get("intervention", "label_prior")
    prior = component(component.Options(**options), tiny.graph())
    preparation = SimpleNamespace(
        examples=[tiny.example("tea", "tea", label) for label in labels],
        dev=[tiny.example("tea", "tea", label) for label in dev],
        model=SimpleNamespace(
            predict=lambda rows: torch.tensor([logits] * len(rows)), device="cpu"
        ),
        batches=lambda rows: [rows[:2], rows[2:]],
        pool=lambda total: total,
    )
    prior.finish(preparation)
    return prior.prediction(torch.tensor([logits]), None)[0]


@pytest.mark.parametrize(
    ("strength", "expected"),
    [(0, [0.2, 0.2, 0.6]), (1, [4 / 15, 8 / 15, 3 / 15]), (2, [16 / 83, 64 / 83, 3 / 83])],
)
def test_each_probability_is_divided_by_its_labels_share(strength, expected):
    # The shares are 2, 1 and 8 elevenths. With strength 1: 0.2/2 : 0.2/1 : 0.6/8 = 4 : 8 : 3.
    labels = ["negative"] * 2 + ["neutral"] + ["positive"] * 8 + [None]
    logits = adjusted(labels, [log(0.2), log(0.2), log(0.6)], strength=strength)
    assert_close(logits.softmax(dim=0), torch.tensor(expected))


def test_the_probabilities_that_are_divided_are_calibrated_on_the_dev_set():
    # The smoothed dev targets are 3 + 1 : 1 + 1 : 1 + 1, so logits of log 4, 0, 0 need T = 2.
    dev = ["negative"] * 3 + ["neutral", "positive"]
    logits = adjusted(["negative", "neutral", "neutral", "positive"], [log(4), 0.0, 0.0], dev)
    assert_close((logits / 2).softmax(dim=0), torch.tensor([8, 2, 4]) / 14, atol=1e-4, rtol=0)


def test_a_label_without_rows_counts_as_one_row():
    logits = adjusted(["negative", "positive", "positive"], [0.0, 0.0, 0.0])
    assert_close(logits, torch.tensor([log(4), log(4), log(2)]))


def test_it_leaves_training_alone_and_is_saved_whatever_the_task(train):
    nli = {"data.columns": {"premise": "text", "hypothesis": "aspect"}, "train.epochs": 1}
    nli["data.dev"] = None
    plain = train("nli", nli, out="plain").load("cpu").model
    model = train("nli", nli | {"interventions.label_prior": {}}).load("cpu").model
    rows = [causalnlp.Example(fields={"premise": "The tea is good", "hypothesis": "tea"})]
    labels = [row["label"] for row in tiny.sample("train")[:33]]
    shares = torch.tensor([[labels.count(label) / 33 for label in tiny.LABELS]])
    assert shares.max() > 1.2 * shares.min()
    assert_close(model.predict(rows), plain.predict(rows) - shares.log())


@pytest.mark.slow
def test_an_export_keeps_the_adjustment(train):
    run, row = train("label_prior"), {"text": "The tea is good", "aspect": "tea"}
    causalnlp.export(run.folder, out="onnx")
    (exported,), (trained,) = (
        model.predict([row]) for model in (causalnlp.load("onnx"), run.load())
    )
    assert exported["probabilities"] == pytest.approx(trained["probabilities"], abs=1e-4)
