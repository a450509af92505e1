import io

import pandas
import pytest
from pandas.testing import assert_frame_equal

from causalnlp import UserError
from causalnlp.data.tasks import TEXT_CLASSIFICATION
from tests import tiny
from tests.inference.by_words import ByWords

PROBABILITIES = [f"probability_{label}" for label in tiny.LABELS]
OURS = ["aspect", "start", "end", "prediction", *PROBABILITIES]
FINDER = ByWords(finds_mentions=True)


def cells(frame, *columns):
    chosen = frame[list(columns)].astype(object)
    return list(chosen.where(chosen.notna(), None).itertuples(name=None))


def test_a_frame_gets_the_answers_of_predict_and_keeps_its_index_and_types(finished):
    model, rows = finished.load(), tiny.sample("dev")[:4]
    frame = pandas.DataFrame(rows)[["text", "aspect"]].assign(
        day=pandas.date_range("2025-01-01", periods=4, tz="UTC"),
        shop=pandas.Categorical(list("abab")),
    )
    frame.index = pandas.MultiIndex.from_tuples([("x", 2), ("x", 2), ("y", 1), ("a", 0)])
    before, results = frame.copy(), model.predict_frame(frame)
    assert list(results.columns) == ["text", "day", "shop", *OURS]
    assert_frame_equal(results[["text", "day", "shop"]], frame[["text", "day", "shop"]])
    assert_frame_equal(frame, before)
    expected = model.predict(frame)
    assert list(results["prediction"]) == [row["prediction"] for row in expected]
    assert results[PROBABILITIES].to_numpy().tolist() == [
        list(row["probabilities"].values()) for row in expected
    ]


def test_a_row_is_repeated_for_several_results_and_stays_without_any():
    texts = ["🙂 tea, soup", "We sat down", "Love it", "rice"]
    results = FINDER.predict_frame(pandas.DataFrame({"review": texts}, index=[7, 7, 3, 7]))
    assert cells(results, "review", "aspect", "start", "end", "prediction") == [
        (7, "🙂 tea, soup", "tea", 2, 5, "positive"),
        (7, "🙂 tea, soup", "soup", 7, 11, "negative"),
        (7, "We sat down", None, None, None, None),
        (3, "Love it", None, None, None, "positive"),
        (7, "rice", "rice", 0, 4, "neutral"),
    ]


def test_lists_of_aspects_terms_to_look_for_and_categories():
    frame = pandas.DataFrame({"text": ["tea, soup", "rice"], "aspect": [["soup", "tea"], []]})
    listed = ByWords().predict_frame(frame)
    assert cells(listed, "aspect", "start") == [(0, "soup", 5), (0, "tea", 0), (1, None, None)]
    wanted = ByWords().predict_frame(frame, aspect=["rice"])
    assert cells(wanted, "input_aspect", "aspect") == [(0, ["soup", "tea"], None), (1, [], "rice")]
    fixed = ByWords(categories=["tea"]).predict_frame(frame[["text"]])
    assert cells(fixed, "aspect", "prediction") == [(0, "tea", "positive"), (1, "tea", "positive")]


def test_columns_and_types_are_the_same_for_no_rows_and_for_only_bad_ones():
    frame = pandas.DataFrame({"text": pandas.array(["tea", None, "Hm"], "string"), "n": [1, 2, 3]})
    whole = FINDER.predict_frame(frame, keep_going=True)
    assert cells(whole, "error") == [(0, None), (1, "row 2: 'text' is empty."), (2, None)]
    for part in (frame[:0], frame[1:2], frame[2:]):
        results = FINDER.predict_frame(part, keep_going=True)
        assert results.dtypes.to_dict() == whole.dtypes.to_dict()
        assert list(results.index) == list(part.index)
    assert_frame_equal(pandas.read_parquet(io.BytesIO(whole.to_parquet())), whole)
    assert list(FINDER.predict_frame(pandas.DataFrame()).columns) == OURS


def test_a_users_columns_are_never_overwritten():
    frame = pandas.DataFrame({"Comment": ["tea"], "start": ["May"], "prediction": [1], 5: [2]})
    results = FINDER.predict_frame(frame, ["data.columns.text=Comment"])
    assert cells(results, "input_start", "input_prediction", 5, "start") == [(0, "May", 1, 2, 0)]


def test_a_task_without_aspects_gets_no_columns_for_them():
    results = ByWords(TEXT_CLASSIFICATION).predict_frame(pandas.DataFrame({"text": ["tea"]}))
    assert list(results.columns) == ["text", "prediction", *PROBABILITIES]


@pytest.mark.parametrize(
    ("frame", "keep_going", "message"),
    [
        (["tea"], False, "takes a DataFrame, not a list"),
        (pandas.DataFrame({"text": ["tea", None]}), False, "row 2: 'text' is empty"),
        (pandas.DataFrame({"a": ["tea"], "b": [1]}), True, "the column 'text' is missing"),
        (pandas.DataFrame([["a", "b"]], columns=["n", "n"]), False, "two columns of one name"),
    ],
)
def test_mistakes(frame, keep_going, message):
    with pytest.raises(UserError, match=message):
        FINDER.predict_frame(frame, keep_going=keep_going)
