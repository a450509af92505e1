import math
import shlex
from collections import Counter
from pathlib import Path

import pytest
from pytest import approx

import causalnlp
from causalnlp import UserError
from causalnlp.data.parser import read_examples
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.recipes.layers import reading_options
from causalnlp_cli.explain_command import _coloured
from tests import tiny

TEXT = "The soup was cold, but our [bold]waiter was kind"


def read(path):
    return read_examples(path, ASPECT_SENTIMENT, tiny.REGISTRY)


def test_perturb_makes_groups_with_right_offsets_and_counts_the_rest(cli, quick):
    counts = cli("perturb", quick["data.train"], "--out", "p.jsonl", "--json").json()
    rows = tiny.read_rows(Path("p.jsonl"))
    assert Counter(row["variant"] for row in rows) == {k: v["examples"] for k, v in counts.items()}
    assert counts.keys() == {"original", "revtgt", "revnon", "adddiff"}
    assert {c["examples"] + sum(c["skipped"].values()) for c in counts.values()} == {33}
    originals = {row["group"]: row for row in rows if row["variant"] == "original"}
    assert len({row["id"] for row in rows}) == len(rows)
    for row in rows:
        assert row["text"][row["start"] : row["end"]].lower() == row["aspect"]
        assert (row["label"] != originals[row["group"]]["label"]) == (row["variant"] == "revtgt")
    assert causalnlp.perturb(quick["data.train"], out="p.csv").rows == rows
    assert [(e.fields, e.span, e.group) for e in read("p.csv")] == [
        (e.fields, e.span, e.group) for e in read("p.jsonl")
    ]
    assert causalnlp.perturb(quick["data.train"], seed=1).rows != rows


def test_perturb_takes_other_labels_repeated_ids_and_files_with_variants():
    names = {"negative": 1, "neutral": 3, "positive": 5}
    rows = [row | {"label": names[row["label"]], "id": "x"} for row in tiny.sample("test")]
    unknown = causalnlp.perturb(rows).counts
    assert unknown["original"] == {"examples": 48, "skipped": {"already a variant": 101}}
    assert unknown["revtgt"]["skipped"] == {"it does not know which labels are opposites": 48}
    known = causalnlp.perturb(rows, ["positive=5", "negative=1"])
    assert known.counts["revtgt"]["examples"] > 0
    assert len({row["group"] for row in known.rows}) == 48
    with pytest.raises(UserError, match="Did you mean 'positive'"):
        causalnlp.perturb(rows, ["positiv=5"])


def test_perturb_loses_nothing_and_writes_no_formula():
    path = tiny.write_rows(Path("a.jsonl"), [{"text": "=1+1 tea", "aspect": "tea", "label": -1}])
    with pytest.raises(UserError, match="is the input"):
        causalnlp.perturb(path, out="./a.jsonl")
    with pytest.raises(UserError, match="'=1\\+1 tea' for a formula"):
        causalnlp.perturb(path, out="b.csv")
    assert [file.name for file in Path().iterdir()] == ["a.jsonl"]


def test_evaluate_says_when_the_rules_flatter_the_model(cli, train, finished, quick):
    causalnlp.perturb(quick["data.dev"], out="p.csv")
    plain = cli("evaluate", finished.folder, "p.csv", "--json")
    assert (plain.json()["groups"], "labels come from rules" in plain.err) == (9, True)
    assert "flatter" not in plain.err
    robust = train("robust").folder
    assert "flatter the model" in cli("evaluate", robust, "p.csv").err
    assert "warning" not in cli("evaluate", robust, quick["data.test"]).err


def test_audit_finds_a_planted_shortcut_and_counts_by_hand(cli):
    def row(text, aspect, label):
        return {"text": text, "aspect": aspect, "label": label}

    # Each of 30 texts praises the tea and blames the bill, and says the same of both.
    rows = [
        row(f"tea and bill n{n}", aspect, label)
        for n in range(30)
        for aspect, label in (("tea", "good"), ("bill", "bad"))
    ]
    rows += [row("some tea", "tea", "good"), row("Some  TEA", "Tea", "Good")]
    rows += [
        row("some tea", "tea", "good"),
        row("a bill", "bill", "bad"),
        row("a bill", "bill", "good"),
    ]
    tiny.write_rows(Path("a.jsonl"), rows)
    tiny.write_rows(Path("b.jsonl"), [row("A BILL", "bill", "bad"), row("new tea", "tea", "bad")])
    report = cli("audit", "a.jsonl", "--against", "b.jsonl", "--json").json()
    assert (report["labels"], report["texts"]) == ({"good": 34, "bad": 31}, 32)
    assert report["majority"] == approx(100 * 34 / 65)
    assert report["alone"]["aspect"] == approx(100 * 64 / 65)
    assert report["alone"]["text"] <= 100 * 34 / 65
    telling = {entry["value"]: (entry["label"], entry["share"]) for entry in report["telling"]}
    assert telling == {"tea": ("good", 100), "bill": ("bad", approx(100 * 31 / 32))}
    assert report["one_label"] == {"values": 1, "share": 50, "seen_once": 0}
    assert list(report["disagreeing"].values()) == [30, 100 * 30 / 32, 30, 100 * 60 / 65]
    assert report["repeated"] == {"examples": 2, "ids": ["62", "63"]}
    assert report["contradictory"] == {"examples": 2, "ids": ["64", "65"]}
    assert report["leaked"] == {"b.jsonl": {"examples": 1, "ids": ["1"]}}
    assert "The aspect alone beats the majority class by 46.2 points" in cli("audit", "a.jsonl").out


def test_audit_takes_a_dataset_and_refuses_what_is_too_small(cli):
    assert cli("audit", "sample", "--json").json()["leaked"].keys() == {"dev", "test"}
    assert "Did you mean 'sample'" in cli("audit", "sampel").err
    with pytest.raises(UserError, match="needs two labels and 5 distinct texts"):
        causalnlp.audit(tiny.sample("train")[:3])


def test_audit_names_imbalance_and_tiny_labels_and_recommends_adapt_for_few_rows(cli, monkeypatch):
    def rows(says):
        labels = ["good"] * 48 + ["bad"] * 20 + ["so-so"] * 4
        return [
            {"Comment": f"tea n{n} {label if says else ''}", "aspect": "tea", "label": label}
            for n, label in enumerate(labels)
        ]

    tiny.write_rows(Path("my rows.jsonl"), rows(says=False))
    option = "data.columns.text=Comment"
    report = cli("audit", "my rows.jsonl", option, "--json").json()
    assert (report["imbalance"], report["tiny_labels"]) == (12, ["so-so"])
    imbalance, few, *others, adapt = report["advice"]
    assert "'good' has 12.0 times the rows of 'so-so'" in imbalance and "66.7%" in imbalance
    assert "'so-so' (4)" in few and "'bad'" not in few
    _, _, recipe, data, *reading = shlex.split(adapt.partition(": ")[2])
    assert (recipe, data) == ("adapt", "data.train=my rows.jsonl")
    assert reading_options(reading) == reading_options([option])
    assert report["alone"]["text"] <= report["majority"]
    assert "disagree" in others[0] and "mood" not in others[0] and "robust" not in str(others)

    categories = [row | {"aspect": "price"} for row in rows(says=True)]
    assert "adapt" not in str(causalnlp.audit(categories, [option])["advice"])
    monkeypatch.setattr(causalnlp.Audit, "is_small", False)
    (*_, mood, _, robust) = causalnlp.audit(rows(says=True)[28:68], [option])["advice"]
    assert "overall mood is nearly always right" in mood and "causalnlp run robust " in robust


def test_explain_agrees_with_predict(cli, finished):
    found = cli("explain", finished.folder, "--text", TEXT, "--aspect", "soup", "--json").json()
    classifier, label = finished.load(), found["prediction"]

    def chance(text):
        return classifier.predict(text=text, aspect="soup")[0]["probabilities"][label]

    assert found["probabilities"][label] == approx(chance(TEXT), abs=1e-5)
    assert found["branches"]["fused"]["probabilities"] == approx(found["probabilities"], abs=1e-5)
    tde, counterfactual = found["interventions"]
    assert tde["before"] != tde["after"] == counterfactual["before"] != counterfactual["after"]
    assert (
        " ".join(w["word"] for w in found["words"]) == "The was cold but our bold waiter was kind"
    )
    for word in found["words"]:
        p, q = chance(TEXT), chance(TEXT[: word["start"]] + TEXT[word["end"] :])
        assert word["probability"] == approx(q, abs=1e-5)
        assert word["effect"] == approx(math.log(p / (1 - p) / (q / (1 - q))), abs=1e-4)


def test_explain_moves_the_span_and_shows_the_text_as_it_is(cli, train):
    classifier = train("robust").load()
    found = classifier.explain(text=TEXT, aspect="soup")
    without = classifier.predict(text=TEXT.removeprefix("The"), aspect="soup")[0]["probabilities"]
    assert found["words"][0]["probability"] == approx(without[found["prediction"]], abs=1e-5)
    assert TEXT in cli("explain", "run", "--text", TEXT, "--aspect", "soup").out
    strongest = max(found["shapley"]["parts"], key=lambda part: abs(part["value"]))
    styles = {(span.start, span.end): span.style for span in _coloured(found, "text").spans}
    colour = "green" if strongest["value"] > 0 else "red"
    assert styles[strongest["start"], strongest["end"]].startswith(colour)
    assert "underline" in styles[4, 8]


def test_perturb_analyses_a_text_and_each_of_its_aspects_once(monkeypatch):
    from causalnlp_robust.english import opinion_words

    plan, planned = opinion_words.plan, []
    monkeypatch.setattr(opinion_words, "plan", lambda *given: planned.append(1) or plan(*given))
    text = ". ".join(f"the dish{n} was {('great', 'awful')[n % 2]}" for n in range(30))
    labels = ("positive", "negative")
    rows = [{"text": text, "aspect": f"dish{n}", "label": labels[n % 2]} for n in range(30)]
    counts = causalnlp.perturb(rows).counts
    assert (counts["revtgt"]["examples"], counts["revnon"]["examples"]) == (30, 30)
    assert len(planned) == 2 * 30
