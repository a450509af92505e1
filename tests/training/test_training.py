import math
from dataclasses import replace
from random import Random

import pytest
import torch
from torch.nn.functional import cross_entropy
from torch.testing import assert_close

import causalnlp
from causalnlp import Backbone, Encoded, Intervention, Model, Registry, UserError, hookimpl
from tests import tiny

NO_DROPOUT = {"backbone.dropout": 0} | {
    f"branches.{branch}.dropout": 0 for branch in ("fused", "aspect", "review")
}


def with_plugin(kind, part):
    class Plugin:
        @hookimpl(specname=f"register_{kind}s")
        def register(self, register):
            register("mine", part)

    return Registry([Plugin()])


def predictions(run):
    return (run.folder / "predictions.jsonl").read_bytes()


def test_one_seed_gives_the_same_predictions_and_another_does_not(train, finished):
    assert predictions(train("diner")) == predictions(finished)
    assert predictions(train("diner", {"seed": 1}, out="other")) != predictions(finished)


@pytest.mark.parametrize("micro_batch", [3, 8])
def test_training_equals_a_plain_loop(train, micro_batch):
    """Padded, unsplit and unfused, with torch's own clipping and DINER's loss written out."""
    setting = NO_DROPOUT | {"interventions.context_tde.warmup_epochs": 0, "train.weight_decay": 0.5}
    start = setting | {"train.epochs": 0, "backbone.unpad": False}
    model = train("diner", start, out="start").load("cpu").model.train()
    groups = [
        {"params": [p for n, p in model.named_parameters() if decays == (
            "bias" not in n and "LayerNorm" not in n)], "weight_decay": 0.5 * decays}
        for decays in (True, False)
    ]  # fmt: skip
    optimiser = torch.optim.AdamW(groups)
    rates, history = iter([1 / 3, 2 / 3, *(n / 8 for n in range(8, 0, -1))]), []
    for epoch in range(2):
        rows, total = tiny.examples(tiny.sample("train")[:33]), 0
        Random(f"0/{epoch}").shuffle(rows)
        for batch in (rows[start : start + 8] for start in range(0, 33, 8)):
            gold = torch.tensor([tiny.LABELS.index(row.label) for row in batch])
            k, a, r = model(batch).logits.values()
            loss = cross_entropy(k + a.tanh() + r.tanh(), gold)
            loss = loss + 0.8 * cross_entropy(a, gold) + cross_entropy(r, gold)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            groups[0]["lr"] = groups[1]["lr"] = 0.003 * next(rates)
            optimiser.step()
            total += loss.item() * len(batch)
        history.append(total / 33)

    run = train("diner", setting | {"train.micro_batch": micro_batch})
    assert [entry["loss"] for entry in run.metrics["history"]] == pytest.approx(history, rel=1e-4)
    test = tiny.examples(tiny.sample("test")[:25])
    assert_close(run.load("cpu").model(test).fused, model.eval()(test).fused, atol=1e-3, rtol=0)


@pytest.mark.parametrize("optimizer", ["adamw", "adam", "bert_adam", "adagrad", "sgd"])
def test_each_optimiser_lowers_the_loss(train, optimizer):
    lr = 0.1 if optimizer == "sgd" else 0.01
    settings = {"train": {"optimizer": optimizer, "epochs": 6, "lr": lr}, "backbone.dropout": 0}
    history = train("bert", settings).metrics["history"]
    assert history[-1]["loss"] < 0.95 * history[0]["loss"]


def test_select_keeps_the_first_best_epoch_on_dev(train, monkeypatch):
    steady = {"train.schedule": "constant", "train.warmup": 0}
    two = train("bert", steady | {"train.epochs": 2}, out="two")
    scores = iter({"accuracy": 100 - f1, "macro_f1": f1} for f1 in (20, 50, 50, 30))
    monkeypatch.setattr("causalnlp.training.selection.headline_scores", lambda _: next(scores))
    run = train("bert", steady | {"train.select": "macro_f1", "train.epochs": 4})
    assert run.metrics["selected_epoch"] == 2
    assert run.metrics["test"] == two.metrics["test"]
    assert_close(run.load().model.state_dict(), two.load().model.state_dict(), rtol=0, atol=0)


def test_select_loss_keeps_the_epoch_of_least_cross_entropy_on_dev(train):
    run = train("bert", {"train": {"select": "loss", "epochs": 6, "lr": 0.02}})
    losses = [entry["dev"]["loss"] for entry in run.metrics["history"]]
    assert 1 + losses.index(min(losses)) == run.metrics["selected_epoch"] < 6
    dev = tiny.examples(tiny.sample("dev")[:9])
    gold = torch.tensor([tiny.LABELS.index(row.label) for row in dev])
    kept = cross_entropy(run.load("cpu").model.predict(dev), gold).item()
    assert kept == pytest.approx(min(losses), abs=1e-5)


def test_test_data_has_no_part_in_training(train, finished):
    untested = train("diner", {"data.test": None})
    assert untested.metrics["test"] is None
    assert not (untested.folder / "predictions.jsonl").exists()
    assert_close(untested.load().model.state_dict(), finished.load().model.state_dict())


def test_by_default_diner_predicts_with_one_encoder(finished):
    classifier, called = finished.load(), []
    for name in ("fused", "aspect", "review"):
        backbone = classifier.model.backbone(name)
        backbone.register_forward_hook(lambda *_, name=name: called.append(name))
    classifier.predict(text="cold soup", aspect="soup")
    assert called == ["fused"]


def test_a_plugin_acts_at_every_point(train):
    seen = {"batches": [], "draws": []}

    class Mine(Intervention):
        whole_batch = True
        token_branches = ("fused",)

        def __init__(self, options, graph):
            super().__init__(options, graph)
            self.register_buffer("rows", torch.empty(0))

        def prepare(self, preparation):
            count = sum(map(len, preparation.batches(preparation.examples)))
            seen["rows"] = len(preparation.examples)
            self.rows = preparation.pool(torch.tensor([float(count)]))

        def examples(self, examples, random):
            seen["draws"].append(random.random())
            return [replace(row, twin=tiny.example("cold soup", "soup")) for row in examples[:20]]

        def loss(self, losses, step):
            seen["batches"].append(len(step.examples))
            assert step.outputs.encoded["fused"].tokens.span.any()
            twins = step.run([row.twin for row in step.examples]).fused
            return 0 * (losses + twins.sum(dim=-1)) + 7

        def prediction(self, logits, outputs):
            return logits + self.rows * torch.tensor([0.0, 1, 0])

    registry = with_plugin("intervention", Mine)
    run = train("bert", {"interventions": ["mine"], "train.micro_batch": 2}, registry=registry)
    assert seen["batches"] == [8, 8, 4] * 2
    assert len(set(seen["draws"])) == 2
    assert run.metrics["history"][0]["loss"] == 7
    (result,) = run.load("cpu", registry).predict(text="fine", aspect="it")
    lead = math.log(result["probabilities"]["neutral"] / result["probabilities"]["negative"])
    assert lead * run.metrics["calibration"]["temperature"] == pytest.approx(seen["rows"], abs=1)
    with pytest.raises(UserError, match="the model needs the intervention 'mine'"):
        causalnlp.load(run.folder)


def test_a_backbone_never_sees_a_label_and_a_frozen_model_is_not_trained(train):
    class Lengths(Backbone):
        width, depth = 1, 1

        def forward(self, examples, *, tokens=False, layers=None):
            assert not any(row.label or row.group or row.id or row.columns for row in examples)
            return Encoded(torch.tensor([[len(row.fields["text"]) / 50] for row in examples]))

    class Freeze(Intervention):
        def prepare(self, preparation):
            preparation.model.requires_grad_(False)

    class Plugin:
        @hookimpl
        def register_backbones(self, register):
            register("lengths", Lengths)

        @hookimpl
        def register_interventions(self, register):
            register("freeze", Freeze)

    for interventions, epochs in (([], 1), (["freeze"], 0)):
        overrides = {"data": "sample", "backbone": "lengths", "interventions": interventions}
        run = causalnlp.run(
            "bert",
            overrides | {"train.epochs": 1, "device": "cpu"},
            registry=Registry([Plugin()]),
            progress=False,
        )
        assert (len(run.metrics["history"]), run.metrics["test"]["examples"]) == (epochs, 149)


def test_a_loss_that_is_not_finite_says_what_to_change(train, tmp_path):
    class Spoil(Intervention):
        def loss(self, losses, step):
            return losses * math.inf

    with pytest.raises(UserError, match=r"not finite by step 1 of epoch 1\. Lower train\.lr"):
        train("bert", {"interventions": ["mine"]}, registry=with_plugin("intervention", Spoil))
    assert not list(tmp_path.rglob("*.safetensors")) + list(tmp_path.rglob("metrics.json"))


@pytest.mark.parametrize("real", [True, False])
def test_running_out_of_memory_says_what_to_change(train, monkeypatch, real):
    def exhaust(*_):
        if real:
            torch.empty(2**58)  # more than any address space
        raise torch.OutOfMemoryError

    with monkeypatch.context() as patch:
        patch.setattr(Model, "losses", exhaust)
        with pytest.raises(UserError, match=r"out of memory on cpu\. Set train\.micro_batch=4"):
            train()
    assert train("bert", {"train.micro_batch": 4}).metrics["test"]


def test_bfloat16_on_a_cpu_stays_near_float32(train, finished):
    run = train("diner", {"train.precision": "bf16"})
    assert run.metrics["device"]["precision"] == "bf16"
    assert run.metrics["history"][0]["loss"] == pytest.approx(
        finished.metrics["history"][0]["loss"], rel=0.1
    )
