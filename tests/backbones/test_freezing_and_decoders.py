import pytest
import torch
import transformers

import causalnlp
from causalnlp import TransformerBackbone, UserError
from tests import tiny

ROWS = [tiny.example("Tasty burgers, soggy fries", "fries"), tiny.example("Bad soup", "soup")]


def backbone(model, **options):
    built = TransformerBackbone(TransformerBackbone.Options(model=str(model), **options), ["text"])
    built.load_pretrained()
    return built


@pytest.mark.parametrize("family", ["bert", "distilbert"])
def test_freezing_takes_the_embeddings_and_the_lowest_layers(family, encoders):
    partly = backbone(encoders[family], freeze=1)
    for name, parameter in partly.named_parameters():
        assert parameter.requires_grad == ("embeddings" not in name and ".layer.0." not in name)
    probe = backbone(encoders[family], freeze=True).train()
    assert not any(parameter.requires_grad for parameter in probe.parameters())
    assert torch.equal(probe(ROWS).feature, probe(ROWS).feature)  # no dropout
    with pytest.raises(UserError, match="freeze is 99"):
        backbone(encoders[family], freeze=99)


def test_a_decoder_is_read_at_each_texts_last_token(stand_ins):
    ours = backbone(stand_ins.gpt2).eval()
    theirs = transformers.AutoModel.from_pretrained(stand_ins.gpt2)
    for row, feature in zip(ROWS, ours(ROWS).feature, strict=True):
        ids = ours.tokenizer(row.fields["text"], return_tensors="pt").input_ids
        assert torch.allclose(feature, theirs(ids).last_hidden_state[0, -1], atol=1e-5)


def test_a_decoder_trains_with_an_adapter_and_loads(train, stand_ins, quick):
    run = train("bert", {"backbone.model": stand_ins.gpt2, "backbone.lora": 2, "train.epochs": 1})
    written = tiny.read_rows(run.folder / "predictions.jsonl")
    for old, new in zip(written, run.load().predict(quick["data.test"]), strict=True):
        assert new["probabilities"] == pytest.approx(old["probabilities"], abs=1e-4)


@pytest.mark.slow
def test_a_decoder_exports(train, stand_ins, quick):
    pytest.importorskip("onnxscript")
    run = train("bert", {"backbone.model": stand_ins.gpt2, "train.epochs": 1})
    causalnlp.export(run.folder)
    written = tiny.read_rows(run.folder / "predictions.jsonl")
    for old, new in zip(
        written, causalnlp.load("run/onnx").predict(quick["data.test"]), strict=True
    ):
        assert new["probabilities"] == pytest.approx(old["probabilities"], abs=1e-4)
