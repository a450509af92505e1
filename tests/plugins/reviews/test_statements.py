"""Reading statements: decoding them, every way of asking for them, and `analyse` by them."""

import csv
import json
import re
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import causalnlp
from causalnlp import Classifier, UserError
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.evaluation.mention_decoding import Tagged
from causalnlp.serving.request_limits import Limits
from tests import tiny

TOPICS = [
    ("food", "soup", "cold", "tasty"),
    ("delivery", "late", "lost", "prompt"),
    ("overall", "love"),
    ("risotto",),
]
OPENERS = ("the", "it", "they", "please", "we", "love")


class ByWords(Classifier):
    """Reads 30 words at once. Some words start a statement, and some give its label or topic.

    "late" and "lost" are about delivery, and each a little about something of its own.
    """

    def __init__(self, language="en"):
        super().__init__(ASPECT_SENTIMENT, tiny.LABELS, 1.0, (), tiny.REGISTRY, True, (), language)
        self.statement_flags = ("request",)

    def _tag(self, texts):
        return [self._one(list(re.finditer(r"\w+|\S", text))[:30]) for text in texts]

    def _one(self, found):
        def among(*some):
            return np.array([word[0].lower() in some for word in found], float)

        labels = [
            9 * among("cold", "late", "lost"),
            0.01 + among(),
            9 * among("tasty", "prompt", "love"),
        ]
        vectors = [*(among(*topic) for topic in TOPICS), 0.9 * among("late"), 0.9 * among("lost")]
        statements = (
            among(*OPENERS) - 0.5,
            99 * among("please")[:, None] - 1,
            np.stack(vectors, 1),
        )
        offsets = np.array([word.span() for word in found], int).reshape(-1, 2)
        places = 9 * np.eye(3)[among("soup", "risotto").astype(int)]
        return Tagged(offsets, places, np.stack(labels, 1), 9 * np.eye(4)[0], statements)

    explain = logits = None


@pytest.fixture
def by_words(monkeypatch):
    monkeypatch.setattr("causalnlp_reviews.analysis.analysing.load", lambda *_, **__: ByWords())


def said(text):
    return [row["statement"] for row in ByWords().predict(text=text, statements=True)]


def test_a_result_for_each_statement_has_its_place_and_flags():
    rows = [{"text": " the soup was cold it came late, please add tea", "aspect": "x", "start": 1}]
    first, second, third = ByWords().predict(rows, statements=True)
    assert first == {
        **{"text": rows[0]["text"], "aspect": "x", "input_start": 1, "row": 1},
        **{"statement": "the soup was cold", "start": 1, "end": 18, "request": False},
        **{"prediction": "negative", "probabilities": first["probabilities"]},
    }
    assert first["probabilities"]["negative"] == approx(
        np.exp(2.25) / np.exp([2.25, 0.01, 0]).sum()
    )
    assert [(r["statement"], r["request"]) for r in (second, third)] == [
        ("it came late,", False),
        ("please add tea", True),
    ]
    frame = ByWords().predict_frame(pd.DataFrame({"text": ["it is late we wait"]}), statements=True)
    assert frame.iloc[:, 1:6].values.tolist() == [
        ["it is late", 0, 10, False, "negative"],
        ["we wait", 11, 18, False, "neutral"],
    ]


def test_line_breaks_and_wide_full_stops_end_a_statement_but_a_wrapped_line_does_not():
    assert said("Great\nVery good and\nvery cheap\n\nfine") == [
        "Great",
        "Very good and\nvery cheap",
        "fine",
    ]
    assert said("汤很冷。服务很好！") == ["汤很冷。", "服务很好！"]  # noqa: RUF001


def test_a_long_text_loses_no_statement_and_none_is_endless():
    parts = [f"it came {'late' if n % 3 else 'prompt'} {'so ' * (n % 7)}{n}." for n in range(300)]
    results = ByWords().predict(text=" ".join(parts), statements=True)
    assert [row["statement"] for row in results] == parts
    assert [row["prediction"] == "positive" for row in results] == [n % 3 == 0 for n in range(300)]
    pieces = said("so " * 500)
    assert sum(len(each.split()) for each in pieces) == 500 and max(map(len, pieces)) < 3 * 64


def test_what_cannot_give_statements_says_so(finished):
    with pytest.raises(UserError, match="not trained to read statements"):
        finished.load().predict(["Fine."], statements=True)
    with pytest.raises(UserError, match="texts alone"):
        ByWords().predict(text="Fine soup", aspect="soup", statements=True)


def test_the_server_gives_statements_on_request(finished):
    from fastapi.testclient import TestClient

    from causalnlp.serving.routes import create_app

    def post(model, query):
        with TestClient(create_app(model, "m", Limits(), None), "http://localhost") as client:
            return client.post(f"/predict{query}", json=["the soup is cold please help"])

    assert [r["aspect"] for r in post(ByWords(), "").json()["results"]] == ["soup"]
    results = post(ByWords(), "?statements=true").json()["results"]
    assert [list(r.values())[:5] for r in results] == [
        [1, "the soup is cold", 0, 16, False],
        [1, "please help", 17, 28, True],
    ]
    assert post(finished.load(), "?statements=true").status_code == 422


def reviews():
    """Food is worth 2 stars, and delivery 1. No complaint about delivery names an aspect."""
    random, rows = Random(0), []
    for number in range(120):
        food, delivery = random.random() < 0.5, random.choice(["prompt", "prompt", "late", "lost"])
        text = f"The soup is {'tasty' if food else 'cold'}. It was {delivery} again."
        rows.append({"id": number, "text": text, "stars": 1 + 2 * food + (delivery == "prompt")})
    return rows


def counts(findings):
    return {t["name"]: (t["positive"], t["negative"]) for t in findings.themes}


@pytest.mark.parametrize(
    "themes",
    [
        ["food", "delivery"],
        {"a": ["soup"], "b": ["prompt"]},
        {"a": ["It was cold and tasty"], "b": ["It was late and lost."]},
    ],
)
def test_themes_are_given_by_names_terms_or_sentences(by_words, themes):
    findings, (food, delivery) = causalnlp.analyse(reviews(), rating="stars", themes=themes), themes
    cold, late = (sum(word in r["text"] for r in reviews()) for word in ("cold", "was l"))
    assert counts(findings) == {food: (120 - cold, cold), delivery: (120 - late, late)}
    effects = {theme["name"]: theme["effect"]["adjusted"] for theme in findings.themes}
    assert effects == approx({food: 2, delivery: 1})


def test_themes_and_issues_are_found_in_any_order_and_can_be_given_back(by_words):
    rows = [
        *reviews(),
        {"text": "Love it"},
        *({"id": n, "text": "please be prompt"} for n in (1, 2)),
    ]
    findings = causalnlp.analyse(rows, out="findings")
    delivery, soup = findings.themes
    late, lost = (sum(word in row["text"] for row in rows) for word in ("late", "lost"))
    assert (delivery["name"], soup["name"], soup["terms"]) == ("delivery", "soup", ["soup"])
    assert {tuple(issue.values()) for issue in delivery["issues"]} == {
        ("It was late again", late, False),
        ("It was lost again", lost, False),
        ("please be prompt", 2, True),
    }
    assert findings.to_dict()["general"] == {"positive": 1, "negative": 0}
    assert "It was lost again" in Path("findings/report.html").read_text("utf-8")
    for other in (
        causalnlp.analyse(rows[::-1]),
        causalnlp.analyse(rows, themes="findings/themes.yaml"),
    ):
        assert counts(other) == counts(findings)
        assert other.themes[0]["issues"] == delivery["issues"]


def test_a_doubtful_feeling_counts_as_none(by_words):
    # One word in eight gives the complaint a probability of 0.605, and one in nine 0.575.
    rows = [{"text": "It came late" + " x" * more} for more in (5, 6)]
    found = causalnlp.analyse(rows, themes=["delivery"]).mentions()
    assert [row["prediction"] for row in found] == ["negative", "neutral"]


def test_mentions_has_a_row_for_each_statement_under_a_theme(by_words):
    text = "We came. The soup was cold and late. The risotto was tasty please fix delivery"
    themes = {"food": [], "delivery": [], "rice": ["risottos"]}
    causalnlp.analyse([text], themes=themes, out="findings")
    header, *rows = csv.reader(Path("findings/mentions.csv").read_text("utf-8-sig").splitlines())
    assert header == [
        *("row", "theme", "aspect", "start", "end", "prediction", "probability", "quote"),
        *("request", "issue", "statement_start", "statement_end"),
    ]
    assert [(*row[1:4], row[5], row[7], row[8].lower(), *row[10:]) for row in rows] == [
        ("food", "soup", "13", "negative", "The soup was cold and late.", "false", "9", "36"),
        ("rice", "risotto", "41", "neutral", "The risotto was tasty", "false", "37", "58"),
        ("food", "", "", "positive", "The risotto was tasty", "false", "37", "58"),
        ("delivery", "", "", "negative", "please fix delivery", "true", "59", "78"),
    ]


@pytest.mark.parametrize("texts", [["We came."], ["Love it"], ["It was late"], ["ok !"]])
def test_few_statements_are_no_error(by_words, texts):
    assert causalnlp.analyse(texts, out="findings").to_dict()["reviews"] == 1


def test_a_fair_share_of_other_languages_takes_the_multilingual_model(monkeypatch, caplog):
    caplog.set_level("INFO")
    loaded = []

    def load(name, **_):
        loaded.append(name)
        return ByWords("en" if name == "reviews_en" else None)

    monkeypatch.setattr("causalnlp_reviews.analysis.analysing.load", load)
    english = [f"The soup was cold, and we waited for {n} minutes at the door." for n in range(30)]
    german = [f"Die Suppe war leider kalt, und wir warteten {n} Minuten." for n in range(10)]
    causalnlp.analyse(english + german[:2])
    assert "English" not in caplog.text
    causalnlp.analyse(english + german)
    assert "25% of the reviews do not look English, so reviews_multi reads them" in caplog.text
    causalnlp.analyse(english + german, model="reviews_en")
    assert "This model reads English only" in caplog.text
    assert loaded == ["reviews_en", "reviews_multi", "reviews_en"]


def test_suggest_offers_statements_that_can_be_excluded():
    model, text = ByWords(), "The soup is cold it was late"
    rows = causalnlp.suggest(model, [text], out="a.jsonl", registry=tiny.REGISTRY)
    assert {(r["aspect"], r["start"], r["is_statement"]) for r in rows} == {
        ("The soup is cold", 0, True),
        ("it was late", 17, True),
    }
    with pytest.raises(UserError, match="every row is excluded"):
        causalnlp.suggest(model, [text], exclude="a.jsonl", registry=tiny.REGISTRY)


def test_suggest_offers_the_aspects_of_a_statement_if_they_disagree(monkeypatch):
    model = ByWords()
    (tags,) = model._tag(["the soup and risotto"])
    tags.labels[1, 0] = tags.labels[3, 2] = 5
    monkeypatch.setattr(model, "_tag", lambda _: [tags])
    rows = causalnlp.suggest(model, ["the soup and risotto"], registry=tiny.REGISTRY)
    assert {(r["aspect"], r["prediction"], r["is_statement"]) for r in rows} == {
        ("soup", "negative", False),
        ("risotto", "positive", False),
    }


SAID = {
    "the soup was great": "soup+",
    "the soup was filthy": "soup-",
    "the waiter was great": "waiter+",
    "the waiter was filthy": "waiter-",
    "we were there": "=",
    "please more soup": "soup?",
}


@pytest.fixture(scope="module")
def reader(train, tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("reader"), Random(0)
    lines = (
        "cafe :: " + " ".join(f"{text} [{SAID[text]}]" for text in random.sample(list(SAID), 3))
        for _ in range(100)
    )
    (folder / "cafe.txt").write_text("\n".join(lines))
    setting = {"data.train": str(folder / "cafe.txt"), "data.dev": None, "data.test": None}
    setting |= {
        "backbone.max_length": 40,
        "backbone.dropout": 0,
        "train": {"epochs": 15, "lr": 0.01},
    }
    setting["interventions"] = [{"name": "aspect_tagger", "statements": True}]
    return train("extract", setting, out=folder / "run")


def check_reading(model):
    texts = ["the waiter was filthy", "please more soup", "the soup was great"]
    ((_, statements),) = model.read([" ".join(texts)])
    assert [(s.start, s.prediction, s.flags) for s in statements] == [
        (0, "negative", ()),
        (22, "negative", ("request",)),
        (39, "positive", ()),
    ]
    cosines = np.array([s.vector for s in statements]) @ model.embed(["soup", "waiter"]).T
    assert (cosines > 5 / 12).tolist() == [[False, True], [True, False], [True, False]]


def test_a_model_learns_statements_from_a_file_and_keeps_them_when_it_is_adapted(reader, cli):
    check_reading(reader.load())
    out = cli(
        "predict", reader.folder, "--text", "we were there the soup was filthy", "--statements"
    ).out
    assert [json.loads(line)["statement"] for line in out.splitlines()] == [
        "we were there",
        "the soup was filthy",
    ]
    rows = [
        {"text": text, "aspect": text, "label": label, "is_statement": True}
        for text, label in zip(list(SAID)[3:5], tiny.LABELS, strict=False)
    ]
    setting = {"init": str(reader.folder), "data.train": rows + tiny.sample("train")[:8]}
    setting |= {"data.folds": None, "data.hold_out": 0, "train.min_steps": 20}
    check_reading(causalnlp.run("adapt", setting, out="mine", registry=tiny.REGISTRY).load())


def test_a_new_head_on_a_trained_model_is_not_held_to_its_random_start(
    reader, stand_ins, monkeypatch
):
    held = []
    monkeypatch.setattr("causalnlp_reviews.tagger.drift", lambda *_: held.append(1) or 0)
    setting = {"data.train": tiny.sample("train")[:8], "data.folds": None, "data.hold_out": 0}
    setting |= {
        "train.min_steps": 0,
        "train.epochs": 1,
        "interventions.aspect_tagger.statements": True,
    }
    for init, is_held in ((stand_ins.extractor, False), (str(reader.folder), True)):
        causalnlp.run("adapt", setting | {"init": init}, out=str(is_held), registry=tiny.REGISTRY)
        assert bool(held) == is_held


@pytest.mark.slow
def test_its_export_reads_the_same(reader):
    causalnlp.export(reader.folder, out="onnx")
    check_reading(causalnlp.load("onnx"))
    text = " ".join(list(SAID) * 9)
    ours, theirs = (
        causalnlp.load(m).predict([text], statements=True) for m in (reader.folder, "onnx")
    )
    for old, new in zip(ours, theirs, strict=True):
        assert new == old | {"probabilities": approx(old["probabilities"], abs=1e-4)}
