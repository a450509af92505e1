"""Low-rank adapters: training them, merging them, and storing them alone."""

import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from torch.testing import assert_close

import causalnlp
from causalnlp import UserError
from causalnlp.devices import kernels
from causalnlp.model.storage import load_model, save_adapter
from tests import tiny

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
