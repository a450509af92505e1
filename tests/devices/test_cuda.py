"""On randomly initialised encoders, most of them base-size, so that no network is needed."""

from pathlib import Path

import pytest
import torch
from torch.testing import assert_close

import causalnlp
from benchmarks import workload
from causalnlp import Model, UserError
from causalnlp.backbones.transformer import TransformerBackbone
from causalnlp.testing import simulated_gpu
from causalnlp.training.trainer import Trainer
from tests import tiny

pytestmark = pytest.mark.cuda


@pytest.fixture(autouse=True)
def _rehearsal(pytestconfig, monkeypatch):
    """`--simulate-gpu` shows that these tests work, before a GPU's time is spent on them."""
    if not pytestconfig.getoption("--simulate-gpu"):
        yield
        return
    monkeypatch.setattr(torch.cuda, "set_sync_debug_mode", lambda mode: None)
    with simulated_gpu():
        yield


@pytest.fixture(scope="module")
def base(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("base")
    size = "tiny" if pytestconfig.getoption("--simulate-gpu") else "base"
    return workload.generated(folder, size) | {
        "data.train": str(workload.write_rows(folder, "train", 600)),
        "data.test": str(workload.write_rows(folder, "test", 40)),
        "train.epochs": 2,
        "device": "cuda",
    }


def run(recipe, overrides, **options):
    return causalnlp.run(recipe, overrides, progress=False, **{"out": "run"} | options)


def test_the_fast_path_equals_the_padded_one(base):
    batch, results = tiny.examples(tiny.read_rows(Path(base["data.test"]))), []
    for unpad in (True, False):
        options = TransformerBackbone.Options(model=base["backbone.model"], dropout=0, unpad=unpad)
        backbone = TransformerBackbone(options, ("text", "aspect"))
        backbone.load_pretrained()
        logits = backbone.cuda().train()(batch).feature[:, :3]
        logits.log_softmax(dim=-1)[:, 0].mean().backward()
        results.append({"logits": logits} | {n: p.grad for n, p in backbone.named_parameters()})
    assert_close(*results, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("recipe", ["diner_roberta", "diner_ablation_nwgm", "senta"])
def test_a_model_from_the_gpu_predicts_the_same_on_the_cpu(base, recipe):
    done = run(recipe, base)
    assert done.metrics["device"]["type"] == "cuda"
    written = tiny.read_rows(done.folder / "predictions.jsonl")
    for old, new in zip(written, done.load("cpu").predict(base["data.test"]), strict=True):
        assert new["probabilities"] == pytest.approx(old["probabilities"], abs=1e-4)


@pytest.mark.parametrize("name", tiny.REGISTRY.names("recipe"))
def test_every_recipe_runs_on_the_gpu(name, train, quick, stand_ins):
    parts = stand_ins.overrides(name)
    columns = {"premise": "text", "hypothesis": "aspect"}
    options = {"data.columns": columns} if name.startswith("nli") else {}
    done = train(name, parts | options | {"device": "cuda", "train.precision": "auto"})
    assert done.metrics["device"]["type"] == "cuda"
    written = tiny.read_rows(done.folder / "predictions.jsonl")
    for device in ("cuda", "cpu"):
        again = done.load(device).predict(quick["data.test"], options)
        for old, new in zip(written, again, strict=True):
            assert new["probabilities"] == pytest.approx(old["probabilities"], abs=1e-4)


def test_a_step_never_waits_for_the_gpu(base, monkeypatch):
    step, calls = Trainer.step, []

    def strict(*arguments):
        torch.cuda.set_sync_debug_mode("error" if calls else "default")  # the first sets things up
        calls.append(1)
        try:
            return step(*arguments)
        finally:
            torch.cuda.set_sync_debug_mode("default")

    monkeypatch.setattr(Trainer, "step", strict)
    run("diner_roberta", base | {"interventions.context_tde.warmup_epochs": 0})
    assert len(calls) == 6


def test_resuming_gives_nearly_the_same_losses(base, monkeypatch):
    overrides = base | {"train.checkpoint_minutes": 0}
    whole, step, calls = run("roberta", overrides, out="whole"), Trainer.step, []

    def failing(*arguments):
        calls.append(1)
        if len(calls) == 5:
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(Trainer, "step", failing)
    with pytest.raises(KeyboardInterrupt):
        run("roberta", overrides)
    resumed = run("roberta", overrides, resume=True)
    assert len(calls) == 5 + 2
    losses = [[entry["loss"] for entry in each.metrics["history"]] for each in (whole, resumed)]
    assert losses[1] == pytest.approx(losses[0], rel=0.02)


def test_running_out_of_memory_says_what_to_change(base, monkeypatch):
    monkeypatch.setattr(Model, "losses", lambda *_: torch.empty(2**42, device="cuda"))
    with pytest.raises(UserError, match=r"out of memory on cuda.*train\.micro_batch=128"):
        run("roberta", base)
