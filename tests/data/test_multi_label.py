"""Rows with several labels, from reading them to scoring what a model says of them."""

import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

import causalnlp
from causalnlp import Example, UserError
from causalnlp.data.holding_out import hold_out
from causalnlp.data.labels import LabelSet
from causalnlp.evaluation.predictions import Evaluation
from tests import tiny

SETS = [["insult"], ["insult", "threat"], [], ["threat"]]
WORDS = ["good fan", "good cold fan", "the fan", "cold fan"]


def write(name, text):
    Path(name).write_text(text, "utf-8")
    return name


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("a.jsonl", '{"text": "a", "labels": ["insult"]}\n{"text": "b", "labels": ["threat", '
         '"insult"]}\n{"text": "c", "labels": []}\n{"text": "d", "labels": ["threat"]}', []),
        ("a.csv", "text,label\na,['insult']\nb,\"['threat', 'insult']\"\nc,[]\nd,['threat']", []),
        ("a.csv", "text,tags\na,insult\nb,threat|insult\nc,\nd,threat", []),
        ("a.csv", 'text,label\na,insult\nb,"threat, insult, threat"\nc,\nd,threat', []),
        ("a.csv", "text,insult,threat\na,1,0\nb,1.0,yes\nc,0,0\nd,false,TRUE",
         ["data.columns.label=insult,threat"]),
    ],
)  # fmt: skip
def test_each_way_of_writing_several_labels_gives_the_same_sets(name, text, options):
    found = causalnlp.inspect(write(name, text), options, registry=tiny.REGISTRY)
    assert [row["label"] for row in found["rows"]] == SETS
    assert (found["labels"], found["examples"]) == ({"insult": 2, "threat": 2}, 4)


@pytest.mark.parametrize(
    ("name", "text", "labels"),
    [
        ("a.csv", 'text,label\na,"food, drink"\nb,sport', ["food, drink", "sport"]),
        ("a.csv", 'text,label\na,"4,5"\nb,4\nc,5\nd,"3,5"\ne,3', None),
        ("a.jsonl", '{"text": "a", "label": ["x"]}\n{"text": "b", "label": ["y"]}', ["x", "y"]),
    ],
)
def test_these_have_one_label_in_a_row(name, text, labels):
    found = causalnlp.inspect(write(name, text), registry=tiny.REGISTRY)
    assert found["task"] == "text_classification"
    assert labels in (None, list(found["labels"]))


def test_a_stray_list_is_a_bad_row_unless_several_labels_are_asked_for():
    file = write("a.csv", "text,label\n" + "a,x\nb,y\n" * 100 + "c,x|y")
    with pytest.raises(UserError, match=r"line 202: .* lists several labels.*task\.multi_label"):
        causalnlp.inspect(file)
    assert causalnlp.inspect(file, task={"multi_label": True})["labels"] == {"x": 101, "y": 101}


def test_yes_or_no_columns_are_suggested_and_checked():
    with pytest.raises(UserError, match=r"for each, give data\.columns\.label=insult,threat"):
        causalnlp.inspect(write("a.csv", "text,insult,threat\na,1,0\nb,0,1"))
    with pytest.raises(UserError, match="line 3: 'threat' must be 1 or 0, or yes or no, not '-1'"):
        file = write("a.csv", "text,insult,threat\na,1,0\nb,0,-1")
        causalnlp.inspect(file, ["data.columns.label=insult,threat"])


def test_scores_agree_with_scikit_learn():
    gold, said = np.random.default_rng(0).random((2, 200, 3)) < 0.3
    names = np.array(["a", "b", "c"])
    rows = [
        {"label": names[own].tolist(), "prediction": names[other].tolist()}
        for own, other in zip(gold, said, strict=True)
    ]
    scores = causalnlp.score(rows)
    assert scores["accuracy"] == pytest.approx(100 * accuracy_score(gold, said))
    for mean in ("macro", "micro"):
        assert scores[f"{mean}_f1"] == pytest.approx(100 * f1_score(gold, said, average=mean))
    each = [own["f1"] for own in scores["classes"].values()]
    assert each == pytest.approx(100 * f1_score(gold, said, average=None))


def test_a_slice_is_split_by_each_labels_yes_and_no():
    text = "label,prediction,site\na|b,a,x\na,a,x\nb,b,y\n,a,y\nb,,x"
    scores = causalnlp.score(write("a.csv", text), slices="site")
    x = scores["slices"]["site"]["x"]
    assert (x["accuracy"], x["examples"]) == (pytest.approx(100 / 3), 3)
    assert {label: own["accuracy"] for label, own in x["labels"].items()} == {
        "a: no": 100, "a: yes": 100, "b: no": 100, "b: yes": 0,
    }  # fmt: skip
    assert (scores["worst_slice"]["value"], scores["worst_slice"]["label"]) == ("x", "b: yes")


def test_each_logit_is_a_yes_or_no():
    row = Example(fields={"text": "a"}, label=pickle.loads(pickle.dumps(LabelSet(["a", "b"]))))
    evaluation = Evaluation([row], ["a", "b", "c"], np.log([[3, 1 / 3, 4]]))
    (record,) = evaluation.records(1.0)
    assert (record["label"], record["prediction"]) == (["a", "b"], ["a", "c"])
    assert record["probabilities"] == pytest.approx({"a": 0.75, "b": 0.25, "c": 0.8})
    assert evaluation.cross_entropy() == pytest.approx(-math.log(0.75 * 0.25 * 0.2))


def test_rare_sets_of_labels_are_held_out_too():
    rows = [Example(fields={"text": str(n)}, label=LabelSet(["a", str(n)])) for n in range(50)]
    assert len(hold_out(rows, "text", ["test"], 0.1, 0)["test"]) == 5


@pytest.fixture
def settings(quick):
    rows = [{"text": WORDS[n % 4], "labels": SETS[n % 4], "site": "xyz"[n % 3]} for n in range(32)]
    file = tiny.write_rows(Path("rows.jsonl"), rows)
    data = {f"data.{split}": file for split in ("train", "dev", "test")}
    own = quick | data | {"data.slices": "site", "train.epochs": 25, "train.lr": 0.01}
    return [f"{key}={value}" for key, value in own.items()]


def test_every_command_works_on_several_labels(cli, settings):
    trained = cli("run", "bert", *settings, "--out", "run", "--json").json()["test"]
    assert {name: own["f1"] for name, own in trained["classes"].items()} == {
        "insult": 100, "threat": 100,
    }  # fmt: skip
    assert [row["prediction"] for row in causalnlp.load("run").predict(WORDS)] == SETS
    assert cli("evaluate", "run", "rows.jsonl", "--json").json()["classes"] == trained["classes"]
    assert cli("score", "run", "--json").json()["classes"] == trained["classes"]

    lines = (
        f"{w},{int('insult' in s)},{int('threat' in s)}" for w, s in zip(WORDS, SETS, strict=True)
    )
    write("wide.csv", "\n".join(["text,insult,threat", *lines]))
    assert cli("predict", "run", "wide.csv", "--out", "said.csv").code == 0
    assert cli("score", "said.csv", "--json").json()["accuracy"] == 100

    rows = cli("compare", "run", "bert", *settings, "train.epochs=0", "--json").json()["rows"]
    assert rows[0]["difference"]["mean"] == pytest.approx(100 - rows[1]["accuracy"]["mean"])


def test_a_method_for_one_label_says_so(cli, settings):
    assert "jtt: it needs one label in each row" in cli("run", "jtt", *settings).err
