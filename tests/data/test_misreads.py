"""Files that could be read wrongly without a word: each gives the right value or a message."""

import csv
from unicodedata import normalize

import openpyxl
import pytest

from causalnlp import UserError
from causalnlp.data.spans import locate, mentions
from causalnlp.recipes import yaml_text
from tests.data.reading import examples, inspected, read, saved
from tests.data.test_data import labelled, splits
from tests.data.test_formats import workbook


def with_labels(*labels):
    return saved("a.csv", "text,aspect,label\n" + "".join(f"a,a,{x}\n" for x in labels))


def grouped(values, rows, **more):
    return [
        {"text": f"tea {n}", "aspect": "tea", "label": "ab"[n % 2], "group": f"g{n % values}"}
        | more
        for n in range(rows)
    ]


def test_a_column_of_identity_groups_is_an_ordinary_one(caplog):
    found = splits(data_train=saved("a.jsonl", grouped(3, 300)))
    assert {example.columns["group"] for example in found.test} == {"g0", "g1", "g2"}
    assert {example.group for example in found.train} == {None}
    assert "ordinary column. If they are groups for ARS, give data.columns.group=g" in caplog.text
    shown = inspected("a.jsonl")
    assert ("group" in shown["columns"], shown["other_columns"]) == (False, ["group"])


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (grouped(3, 30), []),
        (grouped(20, 300), []),
        (grouped(3, 300, variant="original"), []),
        (grouped(3, 300), ["data.columns.group=group"]),
    ],
)
def test_other_groups_stay_groups(rows, options, caplog):
    assert (examples(rows, *options)[1].group, caplog.text) == ("g1", "")


def test_a_stray_quote_does_not_swallow_rows():
    rows = (
        'text\taspect\tlabel\n"Best pizza\tpizza\ta\nSlow tea\ttea\tb\nScreen at 15"\tscreen\ta\n'
    )
    with pytest.raises(UserError, match=r"line 2: .* up to line 4\. .*data\.quotes=false"):
        read("a.tsv", rows)
    assert len(examples("a.tsv", "data.quotes=false")) == 3
    assert len(examples("a.tsv", "data.quotes=true")) == 1
    assert len(read("a.tsv", 'text\taspect\tlabel\n"Two\nlines of tea"\ttea\ta\n')) == 1


def test_optional_columns_do_not_choose_between_sheets():
    header, row = ["text", "aspect", "label"], ["tea", "tea", "good"]
    with pytest.raises(UserError, match=r"Jan, Feb\. Choose with data\.sheet"):
        examples(workbook(Jan=[["id", *header], [1, *row]], Feb=[header, row]))
    notes = [["id", "group", "variant", "start", "text"], [1] * 5]
    assert len(examples(workbook(Notes=notes, Feb=[header, row]))) == 1


def test_spellings_of_one_number_or_one_letter_are_one_label():
    assert inspected(with_labels(1, 0, "1.0", "0.0", "+1"))["labels"] == {"1": 3, "0": 2}
    mapped = inspected("a.csv", "data.labels={0: negative, 1: positive}")
    assert mapped["labels"] == {"positive": 3, "negative": 2}
    assert inspected(with_labels("Mitigé", normalize("NFD", "Mitigé")))["labels"] == {"Mitigé": 2}


def test_labels_that_do_not_vary_stay_as_typed():
    labels = ["1.0", "2.0", "01", "1.1", "1.10", "None"]
    assert list(inspected(with_labels(*labels))["labels"]) == labels
    found = splits(data_train=labelled("train", "1.0", "0.0"), data_test=labelled("test", 1))
    assert (found.labels, found.test[0].label) == (["0.0", "1.0"], "1.0")


@pytest.mark.parametrize("cell", ["nan", "NaN", "#N/A", "#DIV/0!", "#NAME?", "<NA>"])
def test_a_missing_value_is_no_label(cell):
    with pytest.raises(UserError, match=r"line 3: 'label' is .* missing value"):
        inspected(with_labels("good", cell))
    assert inspected("a.csv", "data.skip_bad=true")["labels"] == {"good": 1}
    assert inspected("a.csv", f"data.labels.{cell}=other")["labels"] == {"good": 1, "other": 1}


def test_an_error_cell_of_a_workbook_is_no_label():
    path = workbook(A=[["text", "aspect", "label"], ["a", "a", "#VALUE!"]])
    assert openpyxl.load_workbook(path).active["C2"].data_type == "e"
    with pytest.raises(UserError, match=r"row 2: .* missing value"):
        examples(path)


def test_minus_100_is_left_out_among_words_and_pointed_out_among_numbers(caplog):
    assert [e.label for e in examples(with_labels(-100, "good", "bad"))] == ["good", "bad"]
    assert "'-100' stands for no label in line 2 (left out" in caplog.text
    found = inspected("a.csv")
    assert (found["examples"], found["rows"][0]["label"], len(found["labels"])) == (2, "good", 2)
    assert len(examples(with_labels(-100, 0, 100))) == 3
    assert "'-100' may stand for no label" in caplog.text


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["-1", "+1"], ["data.labels={-1: negative, +1: positive}"]),
        (["01", "010"], ["data.labels={01: negative, 010: positive}"]),
        (["4", "4.5"], ["data.labels.4=negative", "data.labels.4.5=positive"]),
    ],
)
def test_keys_of_data_labels_are_as_typed(cells, options, caplog):
    assert [e.label for e in examples(with_labels(*cells), *options)] == ["negative", "positive"]
    assert not caplog.text


def test_a_key_that_matches_no_cell_of_any_file_gets_a_warning(caplog):
    examples(with_labels("good"), "data.labels.god=positive")
    assert "data.labels names 'god', which no row has" in caplog.text
    caplog.clear()
    files = {"data_train": labelled("train", "a", "b"), "data_test": labelled("test", "c")}
    splits(**files, data_labels={"c": "a", "d": "b"})
    assert caplog.messages == [
        "train.jsonl and test.jsonl: data.labels names 'd', which no row has as its label."
    ]


def test_target_to_is_inclusive(caplog):
    text = "The lunch menu is dull but the dinner menu is superb."
    opinion = '<Opinion target="menu" target_from="38" target_to="41" polarity="Positive"/>'
    found = read("a.xml", f"<sentence><text>{text}</text>{opinion}</sentence>")
    assert (found, caplog.text) == ([("menu", "Positive", (38, 42))], "")


@pytest.mark.parametrize(
    ("text", "term", "place"),
    [
        ("The chef\u2019s special", "chef's special", (4, 18)),
        ("The chef's special", "chef\u2019s special", (4, 18)),
        ("Le cafe\u0301 noir", "Café", (3, 8)),
        ("Le café noir", "cafe\u0301", (3, 7)),
    ],
)
def test_quotes_and_accents_may_be_typed_either_way(text, term, place):
    assert (locate(text, term), mentions(text, term)) == ((place, None), [place])
    assert locate(text, term, *place) == (place, None)


def test_offsets_that_fit_as_utf16_are_taken_so():
    assert locate("🙂" * 8 + " tea bad, tea good", "tea", 17, 20) == ((9, 12), None)


def test_a_rows_word_does_not_make_it_the_header():
    lines = [["Comment", "Topic", "Rating"], ["Fine", "", "x"], ["Bad review", "review", "bad"]]
    table = saved("a.csv", "May\n" + "".join(",".join(line) + "\n" for line in lines))
    for source in (table, workbook(A=lines)):
        with pytest.raises(UserError, match="The columns are: Comment, Topic, Rating"):
            examples(source)


@pytest.mark.parametrize("text", ["\ufeff", "\u200b", " \u200b "])
def test_an_invisible_text_is_empty(text):
    with pytest.raises(UserError, match="'text' is empty"):
        examples([{"text": text, "aspect": "a", "label": "a"}])


def test_a_recipe_nested_too_deeply_is_refused():
    with pytest.raises(UserError, match="the limit is 100 levels"):
        yaml_text.parse("a: " + "[" * 5000 + "]" * 5000, "a.yaml")


def test_a_cell_of_a_megabyte_can_be_skipped():
    limit = csv.field_size_limit()
    saved("a.csv", f"text,aspect,label\n{'a' * 1_000_000},a,x\nb,b,y\n")
    found = inspected("a.csv", "data.skip_bad=true")
    assert (found["labels"], csv.field_size_limit()) == ({"y": 1}, limit)
    assert found["skipped"] == {"'text' is longer than the limit of 100,000 characters": 1}
