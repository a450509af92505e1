"""Low-rank adapters: training them, merging them, and storing them alone."""

import json
import pickle
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from torch.testing import assert_close

import causalnlp
from causalnlp import UserError
from causalnlp.devices import kernels
from causalnlp.errors import Interrupted
from causalnlp.model.storage import load_model, save_adapter
from tests import tiny
from tests.inference.local_hub import in_place_of_the_hub

COMMIT = "a" * 40


@pytest.mark.parametrize("onednn", [False, torch.backends.mkldnn.is_available()])
@pytest.mark.parametrize("family", ["bert", "distilbert"])
def test_only_the_adapter_trains_and_merging_it_changes_no_answer(
    train, encoders, monkeypatch, onednn, family
):
    monkeypatch.setattr(kernels, "_ONEDNN", onednn)
    run = train("bert", {"backbone.model": encoders[family], "backbone.lora": 2})
    model = load_model(run.folder / "model", tiny.REGISTRY, torch.device("cpu"))
    weights, before = (
        model.backbone("fused").encoder.state_dict(),
        load_file(encoders[family] / "model.safetensors"),
    )
    adapters = {name: weight for name, weight in weights.items() if "lora_" in name}
    assert len(adapters) == 3 * 6 * 2 and all(weight.any() for weight in adapters.values())
    for name in weights.keys() - adapters.keys():
        assert torch.equal(weights[name], before[name.replace(".base_layer", "")])
    merged, rows = run.load("cpu").model, tiny.examples(tiny.sample("dev"))
    assert not any("lora_" in name for name in merged.state_dict())
    assert_close(merged.predict(rows), model.predict(rows), atol=1e-4, rtol=0)


def test_an_adapter_is_stored_without_the_encoder_that_it_pins(
    train, encoders, finished, monkeypatch
):
    shutil.copytree(encoders["bert"], f"cache/models--us--tiny/snapshots/{COMMIT}")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(Path("cache").resolve()))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    run = train(
        "bert", {"backbone.model": "us/tiny", "backbone.revision": COMMIT, "backbone.lora": 2}
    )
    save_adapter(run.folder / "model", Path("small"), tiny.REGISTRY)
    assert sorted(path.name for path in Path("small").iterdir()) == [
        "model.json",
        "model.safetensors",
    ]
    assert all(
        "lora_" in n or n.startswith("linears") for n in load_file("small/model.safetensors")
    )
    whole, small = (
        causalnlp.load(each).predict(tiny.sample("dev")) for each in (run.folder, "small")
    )
    for old, new in zip(whole, small, strict=True):
        assert new["probabilities"] == pytest.approx(old["probabilities"], abs=2e-3)
    with pytest.raises(UserError, match=r"backbone\.lora and backbone\.revision"):
        save_adapter(finished.folder / "model", Path("other"), tiny.REGISTRY)


@pytest.fixture
def hub(encoders, monkeypatch, tmp_path):
    """A Hub with `us/tiny`, whose commit is `first`."""
    with in_place_of_the_hub(monkeypatch, tmp_path) as local:
        files = {file.name: file.read_bytes() for file in encoders["bert"].iterdir()}
        local.first = local.commit("us/tiny", files)
        yield local


ON_THE_HUB = {"backbone.model": "us/tiny", "backbone.lora": 2}


def stored_names(run):
    return list(load_file(Path(run, "model", "model.safetensors")))


def assert_answers_as_scored(model, run):
    results = causalnlp.load(model).predict(tiny.sample("test")[:25])
    for new, old in zip(results, tiny.read_rows(run.folder / "predictions.jsonl"), strict=True):
        assert new["probabilities"] == pytest.approx(old["probabilities"], abs=1e-4)


def test_a_run_stores_only_what_it_trained_and_outlives_a_new_commit(train, hub, encoders):
    run = train("bert", ON_THE_HUB)
    assert all("lora_" in name or name.startswith("linears") for name in stored_names("run"))
    stored = json.loads(Path("run/model/model.json").read_text())
    assert stored["architecture"]["backbone"]["revision"] == hub.first
    assert hub.first in Path("run/model/README.md").read_text()
    hub.commit("us/tiny", {file.name: file.read_bytes() for file in encoders["roberta"].iterdir()})
    moved = shutil.copytree("run/model", "elsewhere")
    causalnlp.push(moved, "us/adapter")
    shutil.rmtree("cache")
    for model in (moved, "us/adapter", pickle.loads(pickle.dumps(causalnlp.load(moved)))):
        assert_answers_as_scored(model, run)
    frozen = {"init": "run", "backbone": {"freeze": True}, "train.epochs": 0}
    assert_answers_as_scored(train("bert", frozen, out="again").folder, run)


class Meddling(causalnlp.Intervention):
    """Changes a frozen weight, and stops the run once."""

    stops = 0

    def loss(self, losses, step):
        if step.progress > 0.7 and Meddling.stops:
            Meddling.stops -= 1
            raise KeyboardInterrupt
        return losses

    def finish(self, preparation):
        preparation.model.backbone("fused").encoder.embeddings.LayerNorm.bias += 1


def test_it_resumes_and_keeps_a_pretrained_weight_that_a_method_changed(train, hub, monkeypatch):
    registry = tiny.registry_with(interventions={"meddling": Meddling})
    keys = ON_THE_HUB | {"interventions": ["meddling"]}
    unbroken = train("bert", keys, registry=registry, out="unbroken")
    monkeypatch.setattr(Meddling, "stops", 1)
    with pytest.raises(Interrupted):
        train("bert", keys, registry=registry)
    run = train("bert", keys, registry=registry, resume=True)
    others = [name for name in stored_names("run") if "encoder" in name and "lora_" not in name]
    assert others == ["backbones.0.encoder.embeddings.LayerNorm.bias"]
    assert_answers_as_scored(run.load(), unbroken)


def test_a_held_model_is_stored_as_an_adapter_too(train, hub):
    run = train(
        "senta", ON_THE_HUB | {"train.epochs": 1, "interventions.senta.alpha": "confounder"}
    )
    assert json.loads(Path("run/model/model.json").read_text())["held"]
    assert not [name for name in stored_names("run") if "word_embeddings" in name]
    assert_answers_as_scored("run", run)


def test_a_backbone_that_gained_a_word_is_stored_whole(train, hub):
    run = train("nads", ON_THE_HUB | {"train.epochs": 1})
    assert any("word_embeddings" in name for name in stored_names("run"))
    assert_answers_as_scored("run", run)
