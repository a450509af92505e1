from functools import cache

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from causalnlp import UserError
from causalnlp.backbones import unpadded
from causalnlp.backbones.transformer import TransformerBackbone
from causalnlp.devices import kernels
from tests.tiny import FAMILIES, example, examples, sample

PAIR = ("text", "aspect")
WORDS = sorted({word for row in sample("train")[:40] for word in row["text"][:-1].split()})
TEXTS = st.integers(1, 60).flatmap(
    lambda n: st.lists(st.sampled_from(WORDS), min_size=n, max_size=n)
)
BATCHES = st.lists(TEXTS.map(lambda w: example(" ".join(w), w[-1])), min_size=1, max_size=12)


@cache
def backbone(folder, fields=PAIR, **options):
    made = TransformerBackbone(TransformerBackbone.Options(model=str(folder), **options), fields)
    made.load_pretrained()
    return made.eval()


def seen(model, row):
    """The text of the tokens that the encoder reads: of each field, and of the span."""
    tokens = model([row], tokens=True).tokens

    def text(field, where):
        return " ".join(row.fields[field][a:b] for a, b in tokens.offsets[where].tolist())

    fields = [text(field, tokens.segment == n) for n, field in enumerate(model.fields)]
    return (*fields, text("text", tokens.span))


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "mpnet"])
@settings(max_examples=25)
@given(BATCHES, st.sampled_from([PAIR, ("text",)]), st.booleans(), st.sampled_from([None, 2]))
def test_the_fast_path_equals_the_padded_one(encoders, family, batch, fields, tokens, layers):
    results = []
    for unpad in (True, False):
        model = backbone(encoders[family], fields, dropout=0, unpad=unpad).train()
        for parameter in model.parameters():
            parameter.grad = torch.zeros_like(parameter)
        encoded = model(batch, tokens=tokens, layers=layers)
        states = encoded.tokens.states[encoded.tokens.mask] if tokens else encoded.feature
        logits = states @ torch.linspace(-1, 1, 48).sin().view(16, 3)
        logits.log_softmax(dim=-1)[:, 0].mean().backward()
        results.append({"logits": logits} | {n: p.grad for n, p in model.named_parameters()})
    assert unpadded.is_supported(model.config)
    assert results[0]["encoder.embeddings.word_embeddings.weight"].any()
    assert_close(*results, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("family", ["bert", "mpnet"])
def test_attention_with_dropout_is_the_same_attention(encoders, family):
    batch = examples(sample("train")[:20])
    expected = backbone(encoders[family], unpad=False)(batch).feature
    torch.manual_seed(0)
    assert_close(backbone(encoders[family], dropout=1e-12).train()(batch).feature, expected)
    assert not torch.allclose(
        backbone(encoders[family], dropout=0.1).train()(batch).feature, expected
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_a_feature_is_the_models_own_in_any_batch(encoders, family):
    model = backbone(encoders[family])
    batch = examples(sample("train")[:200] + sample("train")[:3])  # repeats, and several runs
    encoded = model(batch, tokens=True)
    assert_close(model(batch).feature, encoded.feature)
    for index in (0, 7, 150, 201):
        inputs = model.tokenizer(*batch[index].fields.values(), return_tensors="pt")
        (states,) = model.encoder(**inputs).last_hidden_state
        assert_close(encoded.tokens.states[index, encoded.tokens.mask[index]], states)


def test_an_unchecked_family_takes_the_padded_path(encoders):
    assert not unpadded.is_supported(backbone(encoders["distilbert"]).config)


def test_a_repeated_input_is_encoded_once_when_predicting(encoders, monkeypatch):
    sizes, states = [], unpadded.states
    monkeypatch.setattr(
        unpadded, "states", lambda e, s, *a, **k: sizes.append(len(s)) or states(e, s, *a, **k)
    )
    batch = [example("the soup", "soup"), example("cold soup", "soup"), example("a fan", "fan")]
    backbone(encoders["bert"], ("aspect",))(batch)
    assert sizes == [2]


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
@pytest.mark.parametrize("onednn", [False, True])
@pytest.mark.parametrize("rows", [1, 32, 45])
def test_either_matrix_product_gives_the_layers_values_and_gradients(monkeypatch, onednn, rows):
    monkeypatch.setattr(kernels, "_ONEDNN", onednn)
    torch.manual_seed(0)
    layer, x = torch.nn.Linear(7, 5), torch.randn(rows, 7, requires_grad=True)
    ours, plain = (
        (y, *torch.autograd.grad(y.square().sum(), (x, *layer.parameters())))
        for y in (kernels.linear(x, layer), layer(x))
    )
    assert_close(ours, plain)


@pytest.mark.parametrize("p", [0.1, 0.5])
def test_dropout_drops_its_share_and_keeps_the_mean(p):
    torch.manual_seed(0)
    x = torch.ones(1001, 333, requires_grad=True)
    y = kernels.dropout(x, torch.nn.Dropout(p))
    assert y.unique().tolist() == pytest.approx([0, 1 / (1 - p)], abs=1e-4)
    for lane in range(4):  # four values share one draw
        assert (y.flatten()[lane::4] == 0).float().mean().item() == pytest.approx(p, abs=0.006)
    assert_close(torch.autograd.grad(y.sum(), x)[0], y.detach())
    assert kernels.dropout(x, torch.nn.Dropout(p).eval()) is x


def test_a_long_text_is_read_around_its_span(encoders):
    model = backbone(encoders["bert"], max_length=16)
    text = "We sat down. " * 300 + "The soup was cold."
    read, aspect, span = seen(model, example(text, "soup"))
    assert read == "sat down . We sat down . The soup was cold ."
    assert (len(read.split()), aspect, span) == (12, "soup", "soup")
    middle = example("a " * 50 + "cold soup today " + "b " * 50, "soup")
    assert seen(model, middle)[0] == "a a a a cold soup today b b b b b"
    assert len(model.cut) == 2


def test_the_whole_span_stays_under_a_tight_limit(encoders):
    row = example("We all agreed that we loved the red wine list", "red wine list")
    read, _, span = seen(backbone(encoders["bert"], max_length=8), row)
    assert read == span == "red wine list"


def test_an_aspect_longer_than_the_limit_is_cut(encoders):
    read, aspect, _ = seen(backbone(encoders["bert"], max_length=9), example("a b c d", "x " * 40))
    assert (read, aspect) == ("a b c", "x x x")


def test_the_span_follows_the_offsets(encoders):
    row = example("The lunch menu is dull but the dinner menu is superb.", "menu", start=38)
    tokens = backbone(encoders["roberta"])([row], tokens=True).tokens
    assert tokens.offsets[tokens.span].tolist() == [[38, 42]]


def test_a_special_token_in_a_text_stays_text(encoders):
    assert (
        seen(backbone(encoders["bert"]), example("soup [SEP] fan", "fan"))[0] == "soup [ SEP ] fan"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [({"max_length": 129}, "takes 6 to 128 tokens"), ({"max_length": 5}, "takes 6 to 128 tokens")],
)
def test_an_impossible_limit_is_refused(encoders, options, message):
    with pytest.raises(UserError, match=message):
        backbone(encoders["roberta"], **options)


def test_a_folder_that_holds_no_encoder_is_refused(tmp_path):
    with pytest.raises(UserError, match="no such model folder"):
        backbone(tmp_path / "absent")
    with pytest.raises(UserError, match="cannot load"):
        backbone(tmp_path)
    (tmp_path / "config.json").write_text('{"model_type": "t5"}')
    with pytest.raises(UserError, match="neither a bidirectional text encoder"):
        backbone(tmp_path)
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(UserError, match="tokenizer"):
        backbone(tmp_path)
