"""Several aspects in one row: a list in a cell, or a column for each."""

import csv
import io
import json

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from causalnlp import UserError
from tests.data.reading import brief, documents, examples, inspected, read, saved

TEXT = "Good soup, bad tea"
BOTH = [("soup", "positive", (5, 9)), ("tea", "negative", (15, 18))]


def table(*lines):
    text = io.StringIO()
    csv.writer(text).writerows(lines)
    return text.getvalue()


@pytest.mark.parametrize("spell", [json.dumps, repr, np.array, tuple])
@pytest.mark.parametrize("header", [("aspect", "label"), ("Aspects", "Polarities")])
def test_lists_of_names_in_a_csv(spell, header):
    row = TEXT, spell(["soup", "tea"]), spell(["positive", "negative"])
    assert read("a.csv", table(("text", *header), row)) == BOTH


def test_lists_give_each_example_an_id_and_its_offsets():
    row = {"id": "r", "text": "tea, tea", "aspect": ["tea"] * 2, "label": [1, 0], "start": [5, 0]}
    found = examples([row])
    assert brief(found) == [("tea", "1", (5, 8)), ("tea", "0", (0, 3))]
    assert [example.id for example in found] == ["r_0", "r_1"]


@pytest.mark.parametrize(
    ("aspect", "label", "message"),
    [
        ("['soup', 'tea']", "['good']", "unequal length: 'aspect' has 2, and 'label' has 1"),
        ("soup", "['good', 'bad']", "unequal length"),
        ("['soup', 'tea'", "good", "'aspect' is not a valid JSON or Python list"),
        ("['soup', 'tea']", "[good, bad]", "'label' is not a valid JSON or Python list"),
        ("[['soup', 'good']]", "good", "must be a list of names, of objects, or of"),
        ("[[5, 99, 'good']]", "good", "the span 5 to 99 is not inside the text"),
        ("[{'word': 'soup'}]", "good", "the column 'aspect' is missing. The columns are: word"),
        pytest.param("[" * 5000 + "'a'" + "]" * 5000, "good", "line 2: 'aspect' is n", id="deep"),
    ],
)
def test_a_bad_list_is_named(aspect, label, message):
    with pytest.raises(UserError, match=message):
        read("a.csv", table(("text", "aspect", "label"), (TEXT, aspect, label)))


@pytest.mark.parametrize("aspect", ["[ok]", "[1]", "(sic)", "[[wiki]]", "['quoted']"])
def test_an_aspect_in_brackets_stays_text(aspect):
    rows = table(("text", "aspect", "label"), ("It says ['quoted']", aspect, "good"))
    assert read("a.csv", rows)[0][0] == aspect


def test_one_label_beside_a_list_goes_to_each_aspect_with_a_warning(caplog):
    found = examples([{"text": TEXT, "aspect": ["soup", "tea"], "label": "good"}])
    assert [example.label for example in found] == ["good", "good"]
    assert "several aspects have one label in row 1" in caplog.text
    caplog.clear()
    examples([{"text": TEXT, "aspect": ["soup", "tea"], "label": ["good", "good"]}])
    assert not caplog.text


@pytest.mark.parametrize("key", ["labels", "opinions", "aspects", "anything"])
@pytest.mark.parametrize("term", ["aspect", "term"])
def test_a_list_of_objects_under_any_key(key, term):
    items = [{term: "soup", "polarity": "positive"}, {term: "tea", "polarity": "negative"}]
    rows = [{"text": "Nothing", key: []}, {"text": TEXT, key: items}, {"text": "More", key: None}]
    assert read("a.jsonl", rows) == BOTH
    assert read("a.csv", table(("text", key), ("Nothing", ""), (TEXT, items))) == BOTH
    assert [(d.text, len(d.terms)) for d in documents(rows)] == [
        ("Nothing", 0),
        (TEXT, 2),
        ("More", 0),
    ]


@pytest.mark.parametrize(
    "aspects",
    [
        {"soup": "positive", "tea": "negative"},
        {"term": ["soup", "tea"], "polarity": ["positive", "negative"]},
    ],
)
def test_an_object_in_place_of_a_list(aspects):
    assert brief(examples([{"text": TEXT, "aspects": aspects}])) == BOTH


def test_an_objects_keys_do_not_replace_the_rows_columns():
    item = {"id": 9, "term": "tea", "label": "negative", "shop": "inner"}
    (found,) = examples([{"id": "r", "text": TEXT, "label": "mixed", "shop": "a", "x": [item]}])
    assert (found.id, found.label) == ("r_0", "negative")
    assert found.columns == {"label": "mixed", "shop": "a", "aspect_id": 9, "aspect_shop": "inner"}


def test_terms_come_before_categories_and_the_user_may_choose():
    kinds = [{"category": "food", "polarity": "positive"}]
    rows = table(
        ("raw_text", "aspectTerms", "aspectCategories"),
        ("Lovely", [{"term": "noaspectterm", "polarity": "none"}], kinds),
        ("Bad tea", [{"term": "tea", "polarity": "negative"}], []),
    )
    assert read("a.csv", rows) == [("tea", "negative", (4, 7))]
    assert inspected("a.csv")["ignored"] == {"a sentence without aspects": 1}
    assert read("a.csv", rows, "data.columns.aspect=aspectCategories") == [
        ("food", "positive", None)
    ]


def test_two_lists_that_fit_are_a_question_and_data_columns_names_keys_too():
    item = {"term": "tea", "label": "ASPECT", "mood": "negative"}
    rows = [{"text": TEXT, "ann": [item], "bob": [item]}]
    with pytest.raises(UserError, match=r"'ann' and 'bob' .* data\.columns\.aspect"):
        examples(rows)
    assert brief(examples(rows, "data.columns.aspect=bob", "data.columns.label=mood")) == BOTH[1:]


@pytest.mark.parametrize(
    "row",
    [
        {"label": [[5, 9, "Positive"]]},
        {"entities": [{"id": 1, "label": "Positive", "start_offset": 5, "end_offset": 9}]},
        {"label": [{"start": 5, "end": 9, "text": "soup", "labels": ["Positive"]}]},
    ],
)
def test_spans_of_annotation_tools(row):
    assert read("a.jsonl", [{"text": "Good soup"} | row]) == [("soup", "Positive", (5, 9))]


def test_spans_without_a_term_are_utf16_only_if_that_alone_gives_whole_words():
    text = "🙂🙂 good soup today"
    rows = [{"text": text, "label": [[start, start + 4, "a"]]} for start in (8, 10)]
    assert brief(examples(rows)) == [("soup", "a", (8, 12))] * 2


def annotation(*labels, cancelled=False, **more):
    place = {"start": 5, "end": 9, "text": "soup"}
    results = [{"value": place | {"labels": list(labels)}}, {"type": "relation"}]
    results += [{"value": place | more}] if more else []
    return {"was_cancelled": cancelled, "result": results}


def test_a_label_studio_export():
    tasks = [
        [],
        [annotation("Negative", cancelled=True), annotation("Positive"), annotation("Positive")],
        [annotation("Positive"), annotation("Negative")],
        [annotation("Food", choices=["Negative"])],
        [annotation("Negative", cancelled=True)],
    ]
    export = [
        {"id": n, "data": {"text": f"Good soup {n}"}, "annotations": annotations}
        for n, annotations in enumerate(tasks)
    ]
    assert read("a.json", json.dumps(export)) == [
        ("soup", "Positive", (5, 9)),
        ("soup", "Negative", (5, 9)),
    ]
    assert inspected("a.json")["skipped"] == {"conflict": 1}
    assert [len(document.terms) for document in documents("a.json")] == [0, 1, 1, 1, 0]
    with pytest.raises(UserError, match="not in Label Studio's layout"):
        examples([{"data": {"text": "a"}, "annotations": [1]}])


WIDE = "text,Food,service\nGood soup but slow,positive,negative\nKind people,,positive\nHm,nan,\n"


def test_one_column_for_each_aspect(caplog):
    assert read("a.csv", WIDE, "data.aspects=[food,service]") == [
        ("food", "positive", None),
        ("service", "negative", None),
        ("service", "positive", None),
    ]
    assert not [record for record in caplog.records if record.levelname == "WARNING"]
    assert [len(d.categories) for d in documents("a.csv", "data.aspects=food,service")] == [2, 1, 0]
    named = read("a.csv", WIDE, "data.aspects=[food]", 'data.labels={"": absent}')
    assert [label for _, label, _ in named] == ["positive", "absent"]


def test_the_error_suggests_the_columns_and_a_wrong_one_is_named():
    saved("a.csv", WIDE.replace("nan", ""))
    with pytest.raises(UserError, match=r"data\.aspects=\[Food,service\]"):
        examples("a.csv")
    with pytest.raises(UserError, match=r"no column 'servise'.*Did you mean 'service'"):
        examples("a.csv", "data.aspects=[food,servise]")


def test_arrays_in_cells_are_lists():
    row = {"text": TEXT, "aspect": ["soup", "tea"], "label": ["positive", "negative"]}
    pandas.DataFrame([row]).to_parquet("a.parquet")
    series = row | {"aspect": pandas.Series(row["aspect"])}
    for source in (pandas.read_parquet("a.parquet"), "a.parquet", [series]):
        assert brief(examples(source)) == BOTH


@pytest.mark.parametrize("column", ["text", "aspect", "label"])
@pytest.mark.parametrize("value", [object(), {"a"}, b"a", pandas.DataFrame({"a": [1]})], ids=type)
def test_any_other_object_is_refused(column, value):
    with pytest.raises(UserError, match=f"'{column}' must be text, not a {type(value).__name__}"):
        examples([{"text": "a", "aspect": "a", "label": "a"} | {column: value}])


def test_rows_of_one_text_are_one_document():
    rows = [{"text": TEXT, "aspect": a, "label": label} for a, label, _ in BOTH]
    first, second = documents([rows[0], rows[0] | {"text": "soup"}, rows[1], rows[1]])
    assert (brief(first.terms), second.text) == (BOTH, "soup")


NAMES = st.text(st.sampled_from("ab '\"\\,[]1é🙂"), min_size=1).map(str.strip).filter(bool)


@given(st.lists(NAMES, min_size=1, max_size=4), st.sampled_from([json.dumps, repr]))
def test_any_names_come_back_from_a_cell(names, spell):
    found = examples([{"text": "x", "aspect": spell(names), "label": "good"}])
    assert [example.fields["aspect"] for example in found] == names


def test_offsets_that_cut_a_word_get_a_warning(caplog):
    examples([{"text": " Good soup", "label": [[5, 9, "a"]]}])
    assert "offsets mark no whole words in row 1" in caplog.text
