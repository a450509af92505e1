"""What a plugin can do around training: progress, batches, finishing, freezing and watching."""

import json
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import causalnlp
from causalnlp import Backbone, Callback, Encoded, Intervention, UserError
from causalnlp.errors import Interrupted
from causalnlp.training.trainer import Trainer
from tests import tiny

SEEN = []


class Everything(Intervention):
    def prepare(self, preparation):
        self.model = preparation.model
        SEEN.append(("dev", len(preparation.dev)))

    def batches(self, batches, random):
        return [batch[:2] for batch in batches[:3]]

    def loss(self, losses, step):
        SEEN.append((len(losses), step.progress))
        step.log("progress", step.progress)
        return losses

    def finish(self, preparation):
        self.model.linears[0].weight.zero_()
        self.model.linears[0].bias.copy_(torch.tensor([0, 9, 0]))


class Watching(Callback):
    def step(self, number, values):
        SEEN.append(("step", number, sorted(values)))

    def epoch(self, number, entry):
        SEEN.append(("epoch", number, entry["epoch"]))

    def end(self, metrics):
        SEEN.append(("end", metrics["selected_epoch"]))


class Thawing(Intervention):
    """Trains the head first, and then the encoder in its place."""

    def prepare(self, preparation):
        self.model = preparation.model
        self.model.backbones.requires_grad_(False)

    def loss(self, losses, step):
        if step.progress > 0.3:
            self.model.backbones.requires_grad_(True)
            self.model.linears.requires_grad_(False)
        SEEN.append(self.model.linears[0].weight.sum().item())
        return losses


class Wrapping(Intervention):
    def prepare(self, preparation):
        preparation.model.linears[0] = torch.nn.Sequential(preparation.model.linears[0])


class NoTokens(Backbone):
    width, depth = 8, 3

    def forward(self, examples, *, tokens=False, layers=None):
        return Encoded(torch.ones(len(examples), self.width))


PARTS = {"everything": Everything, "thawing": Thawing, "wrapping": Wrapping}
REGISTRY = tiny.registry_with(interventions=PARTS, backbones={"no_tokens": NoTokens})


@pytest.fixture(autouse=True)
def _nothing_seen():
    SEEN.clear()


def test_the_hooks_are_called_in_order_and_what_finish_does_is_saved(train):
    registry = tiny.registry_with(interventions=PARTS, callbacks={"watching": Watching})
    run = train("bert", {"interventions": ["everything"]}, registry=registry)
    expected = [("dev", 9)]
    for n in range(6):
        expected += [(2, n / 5), ("step", n + 1, ["loss", "loss/progress", "lr"])]
        expected += [("epoch", n + 1, (n + 1) // 3)] if n % 3 == 2 else []
    assert [*expected, ("end", 2)] == SEEN
    terms = [entry["terms"]["progress"] for entry in run.metrics["history"]]
    assert terms == pytest.approx([0.2, 0.8])
    assert {outcome.prediction for outcome in run.outcomes} == {"neutral"}
    (said,) = run.load().predict(text="Great food", aspect="food")  # with the run's registry
    assert said["prediction"] == "neutral"


@pytest.mark.parametrize("optimizer", ["adamw", "adagrad"])
def test_freezing_during_training_reaches_the_optimiser_and_survives_a_resume(
    optimizer, train, encoders, monkeypatch
):
    overrides = {"interventions": ["thawing"], "train.checkpoint_minutes": 0}
    overrides["train.optimizer"] = optimizer
    unbroken = train("bert", overrides, registry=REGISTRY).folder / "model/model.safetensors"
    assert len(set(SEEN[:4])) == 4
    assert set(SEEN[3:]) == {SEEN[3]}
    name = "encoder.layer.0.output.dense.weight"
    before = next(
        v for k, v in load_file(encoders["bert"] / "model.safetensors").items() if name in k
    )
    assert not torch.equal(load_file(unbroken)[f"backbones.0.encoder.{name}"], before)

    step = Trainer.step

    def stopping(self, *arguments):
        if len(SEEN) == 10 + 7:
            SEEN.append("stopped")
            raise KeyboardInterrupt
        return step(self, *arguments)

    monkeypatch.setattr(Trainer, "step", stopping)
    with pytest.raises(Interrupted):
        train("bert", overrides, registry=REGISTRY, out="again")
    train("bert", overrides, registry=REGISTRY, out="again", resume=True)
    assert Path("again/model/model.safetensors").read_bytes() == unbroken.read_bytes()


def test_a_plugins_metric_selects_the_epoch(train):
    values = iter([1.0, 3.0, 2.0, 0.0, 0.0])
    registry = tiny.registry_with(metrics={"mine": lambda predictions: next(values)})
    run = train("bert", {"train.select": "mine", "train.epochs": 3}, registry=registry)
    assert run.metrics["selected_epoch"] == 2
    with pytest.raises(UserError, match=r"unknown score 'acuracy'\. Did you mean 'accuracy'"):
        train("bert", {"train.select": "acuracy"})


def test_few_rows_are_repeated_to_reach_the_least_steps(train):
    train("bert", {"interventions": ["everything"], "train.min_steps": 10}, registry=REGISTRY)
    assert len(SEEN) == 1 + 12  # two epochs of two passes of three steps


def test_mistakes_are_named(train, caplog):
    run = train("bert", {"interventions": ["wrapping"], "train.patience": 2}, registry=REGISTRY)
    assert "train.patience has no effect" in caplog.text
    assert "`prepare` added or removed linears.0.0.bias" in caplog.text
    with pytest.raises(
        UserError, match=r"no tensor linears\.0\.bias.*replaced a module in `prepare`"
    ):
        run.load()
    for recipe in ("diner", "robust"):
        with pytest.raises(UserError, match="the backbone 'no_tokens' gives none"):
            train(recipe, {"backbone": "no_tokens"}, registry=REGISTRY, out=recipe)
    with pytest.raises(UserError, match="Did you mean 'tensorboard'"):
        train("bert", {"train.log_to": "tensorbord"}, out="other")
    with pytest.raises(UserError, match="a name, a path or a dict, and not a list"):
        causalnlp.run(["bert"])


def test_tensorboard_gets_the_losses_and_scores(train):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    run = train("bert", {"train.log_to": "tensorboard"})
    logged = events.EventAccumulator("run/logs/causalnlp").Reload()
    assert [event.step for event in logged.Scalars("loss")] == list(range(1, 11))
    assert [event.step for event in logged.Scalars("dev/accuracy")] == [5, 10]
    assert logged.Scalars("test/ars")[0].value == pytest.approx(run.metrics["test"]["ars"])
    assert train("bert", resume=True).metrics == json.loads(json.dumps(run.metrics))
