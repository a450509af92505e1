"""Finding aspects: the marks in the data, the loss, the scores, and the trained model."""

import json
import math
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
import torch
from pytest import approx

import causalnlp
from causalnlp import Encoded, Example, Graph, Marks, Mention, Registry, Tokens, UserError, hookimpl
from causalnlp.backbones import unpadded
from causalnlp.data.data_options import Data
from causalnlp.data.splits import load_splits
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.migrations import read_stored
from causalnlp.model.graph import Node
from causalnlp.recipes.resolving import load_recipe
from causalnlp.recipes.schema import Architecture
from causalnlp_absa.datasets.dmaste import as_written
from causalnlp_reviews.extraction_f1 import pair_f1, term_f1
from causalnlp_reviews.tagger import AspectTagger
from causalnlp_robust.interventions.context_resampling import ContextResampling
from causalnlp_robust.interventions.opinion_reversal import OpinionReversal
from tests import tiny

GRAPH = Graph(ASPECT_SENTIMENT, tiny.LABELS, {"review": Node(("text",), 3, 1)})


def marked(rows, **data):
    given = Data(train="-", **{"hold_out": 0} | data)
    return load_splits(given, "aspect_sentiment", tiny.REGISTRY, {"train": rows}, marked=True).train


def test_each_row_carries_its_texts_marks_and_no_text_is_lost():
    def row(text, *aspects):
        return {"text": text, "aspects": [{"aspect": a, "label": label} for a, label in aspects]}

    rows = [
        row("Hot tea, cold soup, odd rice", ("soup", "bad"), ("tea", "Good"), ("rice", "conflict")),
        row("We sat down."),
        row("Love it, fine tea", (None, "good"), ("tea", "good")),
        row("Hate it", (None, "BAD")),
        row("Odd rice", ("rice", "conflict")),
    ]
    soup, tea, nothing, _, unnamed, odd = marked(rows)
    good, bad = tea.label, soup.label
    assert soup.marks == tea.marks == Marks(((4, 7, good), (14, 18, bad), (24, 28, None)), ())
    assert [e.label for e in (nothing, unnamed, odd)] == [None] * 3
    assert [e.marks for e in (nothing, unnamed, odd)] == [
        ((), ()),
        ((), (bad,)),
        (((4, 8, None),), ()),
    ]
    assert marked(rows[:2])[0].marks.unnamed is None  # this source marks no unnamed aspect
    assert marked([*rows, row("Hm", (None, "conflict"))])[-1].marks.unnamed is None
    assert soup.blind.marks is None


def test_pooled_datasets_join_the_training_set_by_their_share_of_texts():
    own = tiny.sample("dev")
    texts = {
        e.fields["text"]
        for e in marked(own, pool={"sample": 0.5}, hold_out=0.2)
        if e.id[:7] == "sample:"
    }
    assert len(texts) == round(len({row["text"] for row in tiny.sample("train")}) / 2)


def test_rewrites_keep_every_mark_on_its_aspect():
    rows, random = marked(tiny.sample("train")), Random(0)
    aspects = {row.fields["aspect"].lower() for row in rows}
    for part in (AspectTagger, OpinionReversal, ContextResampling):
        before, rows = rows, part(part.Options(), GRAPH).examples(rows, random)
        assert rows != before
    assert len(rows) == len({row["text"] for row in tiny.sample("train")})
    for row in rows:
        assert (*row.span[1:], row.label) in row.marks.mentions
        assert {row.fields["text"][m.start : m.end].lower() for m in row.marks.mentions} <= aspects


def test_reversing_another_aspect_swaps_its_label_in_the_marks():
    text = "The soup is good and the tea is bad."
    soup, _ = marked(
        [
            {"text": text, "aspect": a, "label": y}
            for a, y in [("soup", "positive"), ("tea", "negative")]
        ]
    )
    reversal = OpinionReversal(OpinionReversal.Options(probability=0, others=1), GRAPH)
    (row,) = reversal.examples([soup], Random(0))
    assert [mention.label for mention in row.marks.mentions] == ["positive", "positive"]


def test_the_loss():
    tagger = AspectTagger(AspectTagger.Options(tag_weight=0.5), GRAPH).eval()
    for layer in (tagger.tagger, tagger.classifier, tagger.unnamed):  # logits are the state
        layer.load_state_dict({"weight": torch.eye(*layer.weight.shape), "bias": 0 * layer.bias})
    odds = torch.tensor([[[1.0, 2, 3], [2, 1, 1], [1, 4, 1], [1, 1, 9], [7, 7, 1]]])
    segment = torch.tensor([[-1, 0, 0, 0, -1]])
    offsets = torch.tensor([[[0, 0], [0, 1], [2, 6], [7, 11], [0, 0]]])
    tokens = Tokens(
        states=odds.log(), mask=segment > -2, segment=segment, offsets=offsets, span=None
    )
    marks = Marks((Mention(2, 11, "positive"), Mention(90, 95, "neutral")), ("negative",))
    step = SimpleNamespace(
        examples=[Example(fields={}, marks=marks)],
        outputs=SimpleNamespace(encoded={"review": Encoded(None, tokens)}),
        cross_entropy=torch.tensor([5.0]),
    )
    tags = math.log(4 / 2) + math.log(6 / 4) + math.log(11 / 9)  # outside, first, later
    label = math.log((1 + 2 + 3) / 3)  # the geometric mean of 1:4:1 and 1:1:9
    unnamed = math.log((1 + 2 + 3 + 1) / 2)
    assert tagger.loss(step.cross_entropy, step).item() == approx(0.5 * tags + label + unnamed)


def test_f1_is_by_exact_span():
    true = Marks(
        (Mention(0, 3, "a"), Mention(5, 9, "a"), Mention(10, 12, "b"), Mention(20, 22, None))
    )
    found = Marks(
        (Mention(0, 3, "a"), Mention(5, 8, "a"), Mention(10, 12, "a"), Mention(20, 22, "a"))
    )
    texts = [(true, found), (Marks((), ("a",)), Marks((Mention(0, 1, "a"),), ("a",)))]
    predictions = SimpleNamespace(texts=texts, examples=())
    assert term_f1(predictions) == approx(100 * 2 * 3 / (4 + 5))
    assert pair_f1(predictions) == approx(100 * 2 * 1 / (3 + 4))
    assert term_f1(SimpleNamespace(texts=[])) is None


@pytest.fixture(scope="module")
def extractor(train, tmp_path_factory):
    texts = [("It was great.", "positive"), ("We hated it.", "negative")] * 6
    unnamed = [
        {"text": t + " ." * n, "aspects": [{"aspect": None, "label": y}]}
        for n, (t, y) in enumerate(texts)
    ]
    rows = [
        row | {"aspects": [{"aspect": row.pop("aspect"), "label": row.pop("label")}]}
        for row in map(dict, tiny.sample("train")[:100])
    ]
    setting = {"data.train": rows + unnamed, "data.test": rows, "backbone.max_length": 40}
    setting |= {
        "train": {"epochs": 14, "lr": 0.01},
        "interventions": ["aspect_tagger"],
        "backbone.dropout": 0,
    }
    return train("extract", setting, out=tmp_path_factory.mktemp("extractor"))


def test_it_learns_to_find_aspects_and_evaluate_agrees_with_the_run(extractor, cli):
    assert extractor.metrics["test"]["term_f1"] > 90
    tiny.write_rows(Path("rows.jsonl"), tiny.sample("train")[:100])
    scores = cli("evaluate", extractor.folder, "rows.jsonl", "--json").json()
    assert scores["pair_f1"] == extractor.metrics["test"]["pair_f1"] <= scores["term_f1"]
    assert "term_f1" in cli("evaluate", extractor.folder, "rows.jsonl").out
    assert "term_f1" not in extractor.load().evaluate(tiny.sample("test"))  # which is rewritten


def test_a_file_without_aspects_gives_a_result_for_each_one_found(extractor, cli, monkeypatch):
    text = tiny.sample("train")[0]["text"]
    Path("new.csv").write_text(f'review,row\n"{text}",a\n"{text} " ,b\n'.replace('" ,', '",'))
    read, states = [], unpadded.states
    monkeypatch.setattr(
        unpadded, "states", lambda e, s, *a, **k: read.extend(s) or states(e, s, *a, **k)
    )
    said = list(map(json.loads, cli("predict", extractor.folder, "new.csv").out.splitlines()))
    assert len(read) == 1
    assert list(said[0]) == [
        "review",
        "input_row",
        "row",
        "aspect",
        "start",
        "end",
        "prediction",
        "probabilities",
    ]
    assert {row["row"] for row in said} == {1, 2}
    assert (
        said[0]["aspect"]
        == text[said[0]["start"] : said[0]["end"]]
        == tiny.sample("train")[0]["aspect"]
    )
    (given,) = extractor.load().predict(text=text, aspect=said[0]["aspect"])
    assert given["probabilities"] == approx(said[0]["probabilities"], abs=1e-5)
    (unnamed,) = extractor.load().predict(text="It was great.")
    assert (unnamed["aspect"], unnamed["start"], unnamed["prediction"]) == (None, None, "positive")


def test_a_long_review_is_read_to_its_end_without_a_warning(extractor, caplog):
    text = " ".join([tiny.sample("train")[0]["text"]] * 30)
    starts = [row["start"] for row in extractor.load().predict(text=text) if row["aspect"]]
    assert starts == sorted(set(starts)) and starts[-1] > 0.9 * len(text)
    assert "cut" not in caplog.text


@pytest.mark.slow
def test_its_export_finds_the_same(extractor):
    causalnlp.export(extractor.folder, out="onnx")
    texts = [{"text": row["text"]} for row in tiny.sample("dev")] + [
        {"text": "It was great. " * 30}
    ]
    ours, theirs = (causalnlp.load(each).predict(texts) for each in (extractor.folder, "onnx"))
    assert len(ours) > 20
    for old, new in zip(ours, theirs, strict=True):
        assert new == old | {"probabilities": approx(old["probabilities"], abs=1e-4)}


def test_a_plugins_metric_and_model_are_used_by_name(finished, quick):
    class Plugin:
        @hookimpl
        def register_metrics(self, register):
            register("rows", lambda predictions: len(predictions.predicted))

        @hookimpl
        def register_models(self, register):
            register("mine", finished.folder / "model")

    scores = causalnlp.load("mine", registry=Registry([Plugin()])).evaluate(quick["data.test"])
    assert scores["rows"] == 25 and "term_f1" not in scores


def test_what_cannot_be_found_is_said_before_training(train):
    with pytest.raises(UserError, match="must read only 'text'"):
        train("bert", {"interventions": ["aspect_tagger"]})
    rows = [{"text": "Fine.", "aspect": "noise", "label": label} for label in tiny.LABELS]
    with pytest.raises(UserError, match="no aspect stands in its text"):
        train("extract", {"data.train": rows, "backbone.max_length": 40})


def test_split_words_are_joined_with_their_spans():
    row = {
        "text": "I don 't like the ( chef 's ) soup , ok !",
        "aspect": [{"aspect": "chef 's ) soup", "start": 20, "end": 34}],
    }
    joined = as_written(row)
    assert joined["text"] == "I don't like the (chef's) soup, ok!"
    assert joined["aspect"] == [{"aspect": "chef's) soup", "start": 18, "end": 30}]


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("cebab", {"train": 5049, "dev": 4902, "test": 4934}),
        ("dmaste", {"train": 3831, "dev": 159 + 173, "test": 325 + 353}),
        ("mams", {"train": 4297 - 10, "dev": 250, "test": 250}),
        ("laptop_xml", {"test": 800}),
        ("restaurant_xml", {"test": 800}),
    ],
)
def test_the_datasets_have_their_known_sizes(name, sizes, shared, monkeypatch):
    monkeypatch.setenv("CAUSALNLP_DATA", str(shared / "data"))
    for split, size in sizes.items():
        ids = [row["id"] for row in tiny.REGISTRY.get("dataset", name).split(split)]
        sentences = {each.rpartition("_")[0] or each for each in ids}
        assert len(ids if name == "cebab" else sentences) == size


SHIPPED = {"reviews_en": "statements", "reviews_en_terms": "extract_reviews"}
SHIPPED |= {"reviews_en_base": "statements_base", "reviews_multi": "statements_multi"}


@pytest.mark.parametrize("name", tiny.REGISTRY.names("model"))
def test_a_shipped_model_is_a_small_adapter_of_its_recipe(name):
    folder = tiny.REGISTRY.get("model", name)
    assert sum(file.stat().st_size for file in folder.iterdir()) < 3e6
    description = json.loads((folder / "model.json").read_bytes())
    recipe = load_recipe(SHIPPED[name], {}, None, tiny.REGISTRY).to_dict()
    stored = Architecture(
        **read_stored("model", folder / "model.json", tiny.REGISTRY)["architecture"]
    )
    stored = stored.model_dump(mode="json")
    for key in ("backbone", "branches", "interventions"):
        assert stored[key] == recipe[key]
    assert description["language"] == ("en" if "_en" in name else None)


def test_the_shipped_model_reads_words_beside_emoji_and_finds_whole_words(small_encoder):
    wanted = {
        "The room was dirty😡": [("room", 4, "negative")],
        "Loved the coffee☕ but the wifi📶 was slow": [
            ("coffee", 10, "positive"),
            ("wifi", 26, "negative"),
        ],
        "😍Pizza was great": [("Pizza", 1, "positive")],
        "Great check-in.": [("check-in", 6, "positive")],
        "The chef's special was bland.": [("chef's special", 4, "negative")],
        "The cafe\u0301 was lovely.": [("cafe\u0301", 4, "positive")],
    }
    model = causalnlp.load("reviews_en")
    for text, aspects in wanted.items():
        named = [result for result in model.predict(text=text) if result["aspect"]]
        assert [(r["aspect"], r["start"], r["prediction"]) for r in named] == aspects
