"""Predicting from lists, Series and arrays."""

import numpy as np
import pandas
import pytest

from causalnlp import UserError
from tests.data.reading import saved
from tests.inference.by_words import ByWords

TEXTS = ["Great soup and tea", "Awful soup"]


@pytest.fixture(scope="module")
def model(finished):
    return finished.load()


@pytest.mark.parametrize("kind", [pandas.Series, np.array, pandas.Index, tuple])
def test_series_and_arrays_are_lists(model, kind):
    by_text = model.predict(text=kind(TEXTS), aspect="soup")
    assert [row["text"] for row in by_text] == TEXTS
    assert by_text == model.predict(text=TEXTS, aspect="soup")
    by_aspect = model.predict(text=TEXTS[0], aspect=kind(["soup", "tea"]))
    assert [row["aspect"] for row in by_aspect] == ["soup", "tea"]
    found = model.predict(kind(TEXTS), aspect=kind(["soup"]))
    assert [(row["text"], row["start"]) for row in found] == [(text, 6) for text in TEXTS]


def test_a_list_column_of_a_parquet_file(model):
    pandas.DataFrame({"text": TEXTS, "aspect": [["soup", "tea"], ["soup"]]}).to_parquet("a.parquet")
    results = model.predict(pandas.read_parquet("a.parquet"))
    assert [row["aspect"] for row in results] == ["soup", "tea", "soup"]


def test_other_objects_are_refused(model):
    with pytest.raises(UserError, match="'text' must be text, not a DataFrame"):
        model.predict(text=pandas.DataFrame({"text": TEXTS}), aspect="soup")
    with pytest.raises(UserError, match="'aspect' must be text, not a set"):
        model.predict(TEXTS, aspect={"soup"})
    with pytest.raises(UserError, match="one value for each field"):
        model.explain(text="a", aspect=[])


def test_each_aspect_of_a_row_gets_a_result_and_texts_without_any_a_warning(model, caplog):
    saved("a.csv", 'id,text,aspect\n7,"Good soup, bad tea","[""soup"", ""tea""]"\n8,Hello,[]\n')
    results = model.predict("a.csv")
    assert [(row["id"], row["aspect"]) for row in results] == [("7", "soup"), ("7", "tea")]
    assert "texts without aspects, which get no result: 1" in caplog.text


def test_data_aspects_asks_every_row_about_each_category(model):
    results = model.predict(TEXTS, ["data.aspects=[food,service]"])
    assert [row["aspect"] for row in results] == ["food", "service"] * 2


def test_a_category_is_answered_for_every_row_and_another_term_where_it_stands(caplog):
    model = ByWords(categories=["food", "service"])
    results = model.predict(["The waiter was rude", "Good tea"], aspect=["Service", "tea"])
    assert [(row["text"], row["aspect"]) for row in results] == [
        ("The waiter was rude", "service"),
        ("Good tea", "service"),
        ("Good tea", "tea"),
    ]
    assert not caplog.text
