"""Loading encoders: revisions, poolers, and families and tokenizers that are unlike BERT's."""

import json
import shutil
from pathlib import Path

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from torch.testing import assert_close

import causalnlp
from benchmarks.plain import PlainDiner
from causalnlp import UserError
from causalnlp.backbones.transformer import TransformerBackbone
from causalnlp.testing import write_encoder
from causalnlp_baselines.language_model import LanguageModel
from tests import tiny

OLD, NEW = "1234567890" * 4, "b" * 40  # YAML would read the first as a number


def backbone(folder, **options):
    options = TransformerBackbone.Options(model=str(folder), **options)
    made = TransformerBackbone(options, ("text", "aspect"))
    made.load_pretrained()
    return made.eval()


def family(name, encoders, **sizes):
    """A tiny encoder of that family, with BERT's tokenizer."""
    folder = shutil.copytree(encoders["bert"], name)
    words = json.loads(Path(folder, "config.json").read_bytes())["vocab_size"]
    sizes |= {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"intermediate_size": 32, "max_position_embeddings": 130, "pad_token_id": 1}
    config = transformers.AutoConfig.for_model(name, vocab_size=words, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return Path(folder).resolve()


@pytest.fixture
def hub(monkeypatch, encoders):
    """The Hub's cache, with two commits of `us/tiny` that differ in their family."""
    repository = Path("cache/models--us--tiny").resolve()
    for commit, name in ((OLD, "roberta"), (NEW, "bert")):
        shutil.copytree(encoders[name], repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(NEW)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(repository.parent))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


@pytest.mark.parametrize(
    ("pin", "commit", "kind"), [([], NEW, "bert"), ([f"backbone.revision={OLD}"], OLD, "roberta")]
)
def test_a_revision_is_pinned_and_a_run_records_its_commit(hub, words, pin, commit, kind):
    run = causalnlp.run("bert", [*words, "backbone.model=us/tiny", *pin], progress=False)
    assert run.metrics["revisions"] == {"us/tiny": commit}
    shutil.rmtree("cache")
    assert run.load().model.backbone("fused").config.model_type == kind


def test_a_revision_that_cannot_apply_is_named(hub, encoders):
    with pytest.raises(UserError, match="us/tiny@v2: no such folder or cached model"):
        backbone("us/tiny", revision="v2")
    with pytest.raises(UserError, match="is a folder"):
        backbone(encoders["bert"], revision="main")


def test_no_model_is_loaded_with_kernels_from_the_hub(encoders, stand_ins, monkeypatch):
    load, asked = transformers.PreTrainedModel.from_pretrained.__func__, []

    def spy(cls, *arguments, **options):
        asked.append(options.get("use_kernels"))
        return load(cls, *arguments, **options)

    monkeypatch.setattr(transformers.PreTrainedModel, "from_pretrained", classmethod(spy))
    backbone(encoders["bert"])
    LanguageModel(LanguageModel.Options(model=stand_ins.t5), ["text"]).load_pretrained()
    PlainDiner(str(encoders["bert"]), tiny.LABELS, 2, "longest")
    assert asked == [False] * 5


@pytest.mark.parametrize("name", ["camembert", "mpnet"])
def test_the_limit_allows_for_positions_that_start_after_the_padding(name, encoders):
    folder = family(name, encoders)
    with pytest.raises(UserError, match="to 128 tokens"):
        backbone(folder, max_length=129)
    longest = backbone(folder, max_length=128)([tiny.example("soup " * 200, "soup")], tokens=True)
    assert longest.tokens.states.shape == (1, 128, 16)


def test_by_default_it_reads_what_the_encoder_takes_and_counts_a_cut_each_time(encoders):
    model, row = backbone(encoders["roberta"]), tiny.example("soup " * 200, "soup")
    for _ in range(2):
        assert model([row], tokens=True).tokens.states.shape == (1, 128, 16)
        assert model.cut.pop() == hash(("soup " * 200, "soup"))


def test_the_recipe_text_reads_past_120_tokens(train):
    rows = [{"text": f"{n} " + "the " * 124 + word, "label": word} for n, word in
            enumerate(["good", "bad"] * 4)]  # fmt: skip
    data = {"data.train": rows, "data.dev": None, "data.test": None, "train.epochs": 1}
    model = train("text", data).load()
    good, bad = model.predict(text=["the " * 124 + word for word in ("soup", "screen")])
    assert good["probabilities"] != bad["probabilities"]


def without_weights(encoder, part):
    folder = Path(shutil.copytree(encoder, "model")).resolve()
    weights = load_file(folder / "model.safetensors")
    save_file({k: v for k, v in weights.items() if part not in k}, folder / "model.safetensors")
    return folder


def test_missing_weights_are_an_error(encoders):
    with pytest.raises(
        UserError, match=r"lacks 16 of the encoder's weights, such as encoder\.layer"
    ):
        backbone(without_weights(encoders["bert"], "layer.2."))


def test_a_missing_pooler_is_an_error_only_if_it_is_used(encoders):
    folder = without_weights(encoders["bert"], "pooler")
    backbone(folder)
    with pytest.raises(UserError, match=r"lacks 2 of .* Set pooling=first"):
        backbone(folder, pooling="pooler")


@pytest.mark.parametrize("damage", ["shape", "file"])
def test_weights_that_cannot_be_loaded_get_a_message(encoders, damage):
    folder = without_weights(encoders["bert"], "pooler")
    weights = load_file(folder / "model.safetensors") | {"embeddings.LayerNorm.bias": torch.ones(3)}
    (folder / "model.safetensors").unlink()
    torch.save(weights, folder / "pytorch_model.bin")
    if damage == "file":
        (folder / "pytorch_model.bin").write_bytes(b"no weights")
    with pytest.raises(UserError, match=r"LayerNorm\.bias" if damage == "shape" else "cannot load"):
        backbone(folder)


def test_a_model_that_always_calls_its_pooler_trains_and_loads(train, encoders):
    groups = {f"{part}_groups": 2 for part in ("q", "k", "v", "intermediate", "output")}
    folder = family("squeezebert", encoders, embedding_size=16, **groups)
    run = train("bert", {"backbone.model": folder, "train.epochs": 1})
    assert (
        run.load().evaluate(tiny.sample("test")[:25])["accuracy"] == run.metrics["test"]["accuracy"]
    )


@pytest.mark.parametrize(
    ("kind", "tokenizer", "file", "cause"),
    [
        ("xlm-roberta", {}, "sentencepiece.bpe.model", "pip install sentencepiece protobuf"),
        ("bert", {"word_tokenizer_type": "mecab"}, "vocab.txt", "fugashi|no fast tokenizer"),
        ("bert", {"word_tokenizer_type": "basic"}, "vocab.txt", "no fast tokenizer"),
    ],
)
def test_a_tokenizer_that_cannot_be_used_gets_its_cause(kind, tokenizer, file, cause):
    folder = write_encoder("model", kind).resolve()
    (folder / "tokenizer.json").unlink()
    (folder / file).write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n寿\n司\n", "utf-8")
    name = "BertJapaneseTokenizer" if tokenizer else "XLMRobertaTokenizer"
    (folder / "tokenizer_config.json").write_text(json.dumps(tokenizer | {"tokenizer_class": name}))
    with pytest.raises(UserError, match=cause):
        backbone(folder)


def test_the_pooler_gives_transformers_own_pooled_output(encoders):
    row = tiny.examples(tiny.sample("train"))[0]
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoders["bert"])
    inputs = tokenizer(*row.fields.values(), return_tensors="pt")
    expected = transformers.AutoModel.from_pretrained(encoders["bert"])(**inputs).pooler_output
    for unpad in (True, False):
        model = backbone(encoders["bert"], pooling="pooler", unpad=unpad)
        assert_close(model([row]).feature, expected)
        assert_close(model([row], tokens=True).feature, expected)
    with pytest.raises(UserError, match="has no pooler"):
        backbone(encoders["distilbert"], pooling="pooler")
