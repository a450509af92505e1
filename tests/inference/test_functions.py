"""Functions and scikit-learn pipelines as classifiers, and rows in memory for `score`."""

import json
from itertools import count, islice
from pathlib import Path

import numpy as np
import pandas
import pytest
import transformers
from fastapi.testclient import TestClient
from pytest import approx
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import causalnlp
from causalnlp import UserError
from causalnlp.serving.request_limits import Limits
from causalnlp.serving.routes import create_app
from tests import tiny
from tests.tiny_classifiers import their_probabilities, write_classifier

TEXTS = ["good film", "bad film", "good plot", "not good"]
LABELS = ["pos", "neg", "pos", "neg"]
ROWS = [{"text": text, "label": label} for text, label in zip(TEXTS, LABELS, strict=True)]


def by_label(texts):
    return ["pos" if "good" in text else "neg" for text in texts]


def by_name(texts):
    return [{"neg": 0.9 - 0.7 * ("good" in x), "pos": 0.1 + 0.7 * ("good" in x)} for x in texts]


def by_order(texts):
    return np.array([list(row.values()) for row in by_name(texts)])


@pytest.mark.parametrize("function", [by_label, by_name, by_order])
def test_a_function_may_return_labels_or_probabilities(function):
    model = causalnlp.load(function, labels=["neg", "pos"])
    assert model.evaluate(ROWS)["accuracy"] == 75
    assert list(model.predict_frame(pandas.DataFrame(ROWS))["prediction"]) == by_label(TEXTS)
    found = model.explain(text="a good film")
    gain = 1 if function is by_label else 0.7
    assert [part["value"] for part in found["shapley"]["parts"]] == approx([0, gain, 0])
    json.dumps(found, allow_nan=False)
    endless = model.stream(f"good {n}" for n in count())
    assert [row["text"] for row in islice(endless, 2)] == ["good 0", "good 1"]


def test_a_function_gets_a_list_for_each_field():
    def repeats(claims, sources):
        return [claim in source for claim, source in zip(claims, sources, strict=True)]

    model = causalnlp.load(repeats, fields="claim,source", labels=[False, True])
    rows = [
        {"source": "a b", "claim": "a", "label": True},
        {"source": "a", "claim": "a b", "label": False},
    ]
    assert model.evaluate(rows)["accuracy"] == 100
    with pytest.raises(
        UserError, match="repeats takes 2 texts for each row, and these rows have 1"
    ):
        causalnlp.load(repeats, labels=[False, True]).evaluate(ROWS)
    with pytest.raises(UserError, match="fields="):
        create_app(causalnlp.load(repeats, labels=[False, True]), "repeats", Limits(), None)


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (["other"], "has 'other', which is not a label"),
        ([[2.0, -1.0]], "does not hold probabilities"),
        ([[float("nan"), 0.5]], "does not hold probabilities"),
        ([[0.2, 0.3, 0.5]], "has 3 values"),
        (["neg", "neg"], "a list of 1 texts, and returned 2 answers"),
        ("neg", "returned a str"),
    ],
)
def test_an_answer_that_could_be_misread_is_refused(answers, message):
    with pytest.raises(UserError, match=message):
        causalnlp.load(lambda texts: answers, labels=["neg", "pos"]).predict(text="a")


def test_labels_are_needed_unless_the_function_names_them():
    assert causalnlp.load(by_name).labels == ("neg", "pos")
    with pytest.raises(UserError, match="by_order does not name its labels"):
        causalnlp.load(by_order)
    with pytest.raises(UserError, match="not a fitted classifier"):
        causalnlp.load(make_pipeline(CountVectorizer(), LinearSVC()))


def test_scikit_learn_pipelines_give_their_own_answers():
    pipeline = make_pipeline(CountVectorizer(), LogisticRegression()).fit(TEXTS, [1, 0, 1, 0])
    results = causalnlp.load(pipeline).predict(TEXTS)
    assert [row["probabilities"]["1"] for row in results] == approx(
        pipeline.predict_proba(TEXTS)[:, 1]
    )
    margins = make_pipeline(CountVectorizer(), LinearSVC()).fit(TEXTS, [1, 0, 1, 0])
    assert causalnlp.load(margins, labels=["neg", "pos"]).evaluate(ROWS)["accuracy"] == 100
    frame = pandas.DataFrame({"title": TEXTS, "body": TEXTS[::-1]})
    both = make_column_transformer((CountVectorizer(), "title"), (CountVectorizer(), "body"))
    pipeline = make_pipeline(both, LogisticRegression()).fit(frame, LABELS)
    results = causalnlp.load(pipeline).predict_frame(frame[["body", "title"]])
    assert list(results["probability_pos"]) == approx(pipeline.predict_proba(frame)[:, 1])


def test_a_transformers_pipeline_is_a_model():
    folder = write_classifier("model")
    model = causalnlp.load(transformers.pipeline("text-classification", str(folder)))
    said = [list(row["probabilities"].values()) for row in model.predict(TEXTS)]
    assert said == approx(their_probabilities(folder, zip(TEXTS)), abs=1e-5)


def test_a_function_is_served():
    app = create_app(causalnlp.load(by_name), "by_name", Limits(), None)
    with TestClient(app, base_url="http://localhost") as client:
        (result,) = client.post("/predict", json={"text": "good"}).json()["results"]
    assert result["probabilities"] == approx({"neg": 0.2, "pos": 0.8})


def test_models_of_every_kind_are_paired_with_a_run_whatever_their_spelling(train):
    rows = [row | {"label": row["label"].title()} for row in ROWS]
    test = tiny.write_rows(Path("test.jsonl"), rows)
    run = train("bert", {"data.train": ROWS * 2, "data.dev": None, "data.test": test})
    fitted = make_pipeline(CountVectorizer(), LinearSVC()).fit(TEXTS, [x.upper() for x in LABELS])
    folder = write_classifier("theirs", labels=2)
    overrides = {"data.test": test, "data.labels": {"LABEL_0": "neg", "LABEL_1": "pos"}}
    models = [fitted, by_name, causalnlp.load(by_name), folder, run]
    table = causalnlp.compare(models, overrides, progress=False)
    names = ["Pipeline", "by_name (row 2)", "by_name (row 3)", "theirs", "run"]
    assert [row["name"] for row in table.rows] == names
    right = their_probabilities(folder, zip(TEXTS)).argmax(axis=1) == [1, 0, 1, 0]
    expected = [100, 75, 75, 100 * right.mean()]
    assert [row["accuracy"]["mean"] for row in table.rows[:4]] == expected
    assert all(row["difference"] for row in table.rows[:4])


def test_score_takes_rows_in_memory():
    columns = {"label": LABELS, "prediction": np.array(by_label(TEXTS))}
    frame = pandas.DataFrame(columns)
    predicted = causalnlp.load(by_name).predict(ROWS)
    for rows in (columns, frame, frame.to_dict("records"), iter(predicted)):
        assert causalnlp.score(rows)["confusion"] == {
            "neg": {"neg": 1, "pos": 1},
            "pos": {"neg": 0, "pos": 2},
        }
    with pytest.raises(UserError, match="label has 4, prediction has 1"):
        causalnlp.score(columns | {"prediction": ["pos"]})
    with pytest.raises(UserError, match="the input has no column 'prediction'"):
        causalnlp.score(ROWS)
