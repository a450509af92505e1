"""Tasks that are declared by their fields, or found from a file's columns."""

import csv
import io
import json
import sys
from pathlib import Path

import pytest

import causalnlp
from causalnlp import UserError
from causalnlp.data.sources import Reading
from causalnlp.data.task_finding import find_task
from causalnlp.recipes.layers import override_layer
from causalnlp.recipes.resolving import load_recipe
from tests import tiny

TEXTS = [row["text"] for row in tiny.sample("train")[:40]]


def table(name, **columns):
    """Write a CSV file. A column is a list, or a function of the row's number."""
    cells = [list(map(c, range(40))) if callable(c) else c for c in columns.values()]
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *zip(*cells, strict=True)])
    return name


def either(*values):
    return lambda row: values[row % len(values)]


def claims(name="claims.csv", **more):
    claim = [f"the fan is good {number}" for number in range(40)]
    evidence = [f"{text} {text}" for text in TEXTS]
    return table(name, claim=claim, evidence=evidence, verdict=either("true", "false"), **more)


def resolved(recipe, **overrides):
    return load_recipe(recipe, override_layer(overrides), None, tiny.REGISTRY).to_dict()


@pytest.fixture
def own(quick):
    """Overrides for a quick run, without the data."""
    return [f"{key}={value}" for key, value in quick.items() if not key.startswith("data.")]


@pytest.mark.parametrize(
    ("columns", "text", "label"),
    [
        ({"text": TEXTS, "label": either("a", "b"), "source": either("x", "y")}, "text", "label"),
        ({"comment_text": TEXTS, "source": either("x", "y"), "toxic": either(0, 1)},
         "comment_text", "toxic"),
        ({"id": str, "keyword": either("k", "l"), "text": TEXTS, "target": either(0, 1)},
         "text", "target"),
        ({"v1": either("ham", "spam"), "v2": TEXTS}, "v2", "v1"),
        ({"Class Index": either(1, 2), "Title": TEXTS, "Description": TEXTS},
         "Description", "Class Index"),
        ({"Kommentar": TEXTS, "Urteil": either("a", "b"), "Datum": either("1.2.24", "3.2.24")},
         "Kommentar", "Urteil"),
        ({"airline": either("p", "q"), "airline_sentiment": either("+", "-"), "tweet": TEXTS},
         "tweet", "airline_sentiment"),
        ({"body": TEXTS, "topic": lambda row: "late" if row > 37 else "early"}, "body", "topic"),
    ],
)  # fmt: skip
def test_the_text_and_the_label_are_found_under_their_own_names(columns, text, label):
    found = causalnlp.inspect(table("a.csv", **columns), registry=tiny.REGISTRY)
    assert (found["columns"]["text"], found["columns"]["label"]) == (text, label)
    assert found["examples"] == 40


@pytest.mark.parametrize(
    ("columns", "task"),
    [
        ({"text": TEXTS, "aspect": either("fan"), "label": either("a", "b")}, "aspect_sentiment"),
        ({"text": TEXTS, "target": either("fan"), "label": either("a", "b")}, "aspect_sentiment"),
        ({"text": TEXTS, "target": [text.split()[1] for text in TEXTS]}, "aspect_sentiment"),
        ({"text": TEXTS, "label": either("a", "b")}, "text_classification"),
        ({"sentence1": TEXTS, "sentence2": TEXTS, "gold_label": either("a", "b")}, "nli"),
    ],
)
def test_a_file_with_a_registered_tasks_columns_has_that_task(columns, task):
    assert resolved("bert", data={"train": table("a.csv", **columns)})["task"] == task


def test_what_is_ambiguous_is_asked(cli):
    table("two.csv", text=TEXTS, topic=either("a", "b"), toxic=either(0, 1))
    assert "could hold the labels: topic, toxic" in cli("inspect", "two.csv").err
    assert "give --fields claim,evidence" in cli("inspect", claims()).err
    assert "Did you mean 'evidence'" in cli("inspect", claims(), "--fields", "claim,evidense").err
    assert "cannot be a field" in cli("inspect", claims(), "--fields", "claim,label").err
    assert "not both" in cli("inspect", claims(), "--fields", "claim", "--task", "nli").err


def test_a_slice_or_a_confounder_is_not_taken_for_the_label():
    table("two.csv", text=TEXTS, topic=either("a", "b"), toxic=either(0, 1))
    task = {"fields": ["text"], "columns": {"label": "toxic"}}
    assert resolved("dfr", data={"train": "two.csv", "slices": "topic"})["task"] == task
    assert find_task("two.csv", tiny.REGISTRY, Reading(), not_labels=["topic"])[0].spec == task


def test_a_second_column_of_texts_is_not_passed_over_in_silence(cli):
    table("a.csv", text=TEXTS, evidence=TEXTS[::-1], label=either("a", "b"))
    assert "give --fields text,evidence" in cli("inspect", "a.csv").err


def test_a_source_that_can_be_read_only_once_loses_no_row(cli, monkeypatch):
    rows = ({"message": text, "spam": number % 2} for number, text in enumerate(TEXTS))
    assert causalnlp.inspect(rows, registry=tiny.REGISTRY)["labels"] == {"0": 20, "1": 20}
    content = Path(table("a.csv", message=TEXTS, spam=either(0, 1))).read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert cli("inspect", "-", "--json").json()["labels"] == {"0": 20, "1": 20}


def test_conflict_is_an_ordinary_label_without_aspects():
    table("news.csv", text=TEXTS, label=either("sport", "conflict"))
    assert causalnlp.inspect("news.csv")["labels"] == {"sport": 20, "conflict": 20}


@pytest.mark.parametrize(
    ("name", "value"),
    [("toxicity", lambda row: row / 41), ("label", lambda row: row**2), ("score", str)],
)
def test_a_numeric_target_gets_a_message(name, value):
    with pytest.raises(UserError, match=rf"'{name}' holds 40 different numbers.*not supported"):
        causalnlp.inspect(table("a.csv", text=TEXTS, **{name: value}))


def test_many_numbered_classes_are_classes():
    assert len(causalnlp.inspect(table("a.csv", text=TEXTS, label=str))["labels"]) == 40


def test_diner_has_a_branch_for_each_field():
    recipe = resolved("diner", data={"train": claims()}, task={"fields": ["claim", "evidence"]})
    assert {name: (b["inputs"], b["loss_weight"]) for name, b in recipe["branches"].items()} == {
        "fused": (["claim", "evidence"], 0),
        "claim": (["claim"], 0.8),
        "evidence": (["evidence"], 1),
    }
    tde, counterfactual = recipe["interventions"]
    assert (tde["branch"], tde["field"]) == ("evidence", "claim")
    assert counterfactual["remove"] == ["claim", "evidence"]
    with pytest.raises(UserError, match="diner: it needs two fields or more"):
        resolved("diner", data={"train": table("a.csv", text=TEXTS, label=either("a", "b"))})


def test_diner_keeps_the_papers_names_on_aspects():
    recipe = resolved({"extends": "diner", "branches": {"review": {"loss_weight": 0.5}}})
    assert {name: (b["inputs"], b["loss_weight"]) for name, b in recipe["branches"].items()} == {
        "fused": (["text", "aspect"], 0),
        "aspect": (["aspect"], 0.8),
        "review": (["text"], 0.5),
    }
    assert recipe["interventions"][1]["remove"] == ["aspect", "review"]


@pytest.mark.parametrize("fields", ["claim,evidence", "evidence,claim"])
def test_the_bias_model_reads_the_short_field_in_any_order(fields):
    recipe = resolved("poe", data={"train": claims()}, task={"fields": fields})
    assert recipe["interventions"][0]["inputs"] == ["claim"]
    assert resolved("poe", data="cad_snli")["interventions"][0]["inputs"] == ["hypothesis"]
    assert resolved("poe")["interventions"][0]["inputs"] == ["text"]


def test_only_the_benchmarks_are_cut_at_120_tokens(quick):
    def limit(recipe, data):
        return resolved(recipe, data=data)["backbone"]["max_length"]

    for recipe in ("bert", "diner", "dfr", "td_lstm"):
        assert limit(recipe, "restaurant") == 120
        assert limit(recipe, {"train": quick["data.train"]}) is None
    assert limit({"extends": "bert", "backbone": {"max_length": 300}}, "laptop") == 300


def test_a_declared_task_is_stored_with_its_model(cli, own):
    fields = ["--fields", "claim,evidence"]
    words = [f"data.train={claims()}", "train.epochs=1", *own, *fields, "--out", "runs", "--json"]
    rows = cli("compare", "diner", "poe", "bert", *words).json()["rows"]
    assert [row["name"] for row in rows] == ["diner", "poe", "bert"]
    run = rows[0]["runs"][0]
    stored = json.loads(Path(run, "model", "model.json").read_text("utf-8"))
    assert stored["architecture"]["task"]["fields"] == ["claim", "evidence"]
    assert "task" not in [part["kind"] for part in stored["needs"]]
    said = cli("predict", run, "--claim", "the fan", "--evidence", "a good fan").json()
    assert set(said["probabilities"]) == {"true", "false"}
    assert cli("evaluate", run, "claims.csv", "--json").json()["examples"] == 40


def test_a_file_of_comments_needs_no_options(cli, own):
    table("c.csv", Comment=TEXTS, source=either("x", "y", "z"), toxic=either(0, 1))
    done = cli("run", "dfr", "data.train=c.csv", "data.hold_out=0.25", *own, "--out", "run")
    assert done.code == 0, done.err
    assert "the text is read from 'Comment'; the label is read from 'toxic'" in done.err
    model = causalnlp.load("run")
    assert model.evaluate("c.csv")["examples"] == 40
    assert model.predict("c.csv")[3]["probabilities"] == pytest.approx(
        model.predict(text=TEXTS[3])[0]["probabilities"], abs=1e-5
    )


def test_three_fields(cli, own):
    words = [f"data.train={claims(note=either('cold', 'good'))}", *own, "--out", "run"]
    done = cli("run", "diner", *words, "--fields", "claim,evidence,note")
    assert done.code == 0, done.err
    said = causalnlp.load("run").predict(claim="fan", evidence="fan", note=["cold", "good"])
    assert said[0]["probabilities"] != said[1]["probabilities"]
