"""Files in the shapes that shops, app stores and survey tools export."""

import csv
import gzip
import io
import json
import sys

import pytest
from openpyxl import Workbook

from causalnlp import UserError
from causalnlp.data.parser import Parser
from causalnlp.data.readers.nested_columns import nested_again
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.inference.row_questions import RowQuestions
from causalnlp.recipes.layers import reading_options
from tests.data.reading import inspected, read, saved
from tests.tiny import REGISTRY

SOUP, TEA = {"text": "Cold soup.", "stars": 2}, {"text": "Fine tea.", "stars": 5}
QUALTRICS = [
    "Q1,Q2\n",
    "Rate us from 1 to 5,What did you think?\n",
    '{"ImportId":"QID1"},{"ImportId":"QID2"}\n',
    "2,The soup was cold.\n",
]


def parser(source, *options):
    return Parser(source, ASPECT_SENTIMENT, REGISTRY, reading_options(options), labels="unread")


def rows(source, *options):
    return [row.values for row in parser(source, *options).rows(find_text=True)]


def texts(source, *options):
    """The texts that `predict` and `suggest` read."""
    asked = RowQuestions(parser(source, *options), finds=True)
    return [question.example.fields["text"] for question in asked]


def as_json(content):
    return saved("a.json", json.dumps(content, indent=1))


def as_xlsx(lines):
    workbook = Workbook()
    for cells in csv.reader(lines):
        workbook.active.append([int(cell) if cell.isdigit() else cell or None for cell in cells])
    workbook.save("a.xlsx")
    return "a.xlsx"


@pytest.mark.parametrize(
    "content",
    [
        {"summary": {"count": 2}, "reviews": [SOUP, TEA]},
        {"summary": {"text": "People like the tea."}, "reviews": [SOUP, TEA]},
        {"summary": {"count": 2}, "reviews": {"a": SOUP, "b": TEA}},
        {"id": "B01", "message": "OK", "tags": ["new"], "errors": [], "data": [SOUP, TEA]},
        {"result": {"photos": [{"width": 9}], "reviews": [SOUP, TEA]}, "status": "OK"},
        {"data": {"shop": {"reviews": {"nodes": [SOUP, TEA], "pageInfo": {"next": None}}}}},
        [{"page": 1, "results": [SOUP]}, {"page": 2, "results": [TEA]}, {"results": []}],
        {"products": [{"description": "A bowl of our own soup.", "reviews": [SOUP, TEA]}]},
        {"B01": {"name": "Soup", "reviews": [SOUP]}, "B02": {"name": "Tea", "reviews": [TEA]}},
        {
            "columns": ["text", "stars"],
            "index": [0, 1],
            "data": [[*SOUP.values()], [*TEA.values()]],
        },
        {"text": ["Cold soup.", "Fine tea."], "stars": [2, 5]},
    ],
)
def test_the_inner_rows_of_json_are_read(content):
    found = rows(as_json(content))
    assert [{"text": row["text"], "stars": row["stars"]} for row in found] == [SOUP, TEA]


@pytest.mark.parametrize("wrap", [lambda row: [row], lambda row: {"r": row}, lambda row: row])
def test_one_inner_row_is_read(wrap):
    assert texts(as_json({"summary": {"count": 1}, "reviews": wrap(SOUP)})) == ["Cold soup."]


@pytest.mark.parametrize("wrap", [lambda row: [row], lambda row: row])
def test_a_feeds_wrapped_cells_are_values_and_its_nested_keys_are_columns(wrap):
    entry = {
        "author": {"name": {"label": "Ann"}, "label": ""},
        "im:rating": {"label": "2"},
        "content": {"label": "Cold soup.", "attributes": {"type": "text"}},
    }
    links = [{"attributes": {"rel": "self"}}]
    file = as_json({"feed": {"title": {"label": "Reviews"}, "entry": wrap(entry), "link": links}})
    (row,) = rows(file)
    assert (row["author.name"], row["im:rating"], texts(file)) == ("Ann", "2", ["Cold soup."])
    assert nested_again(row) == entry


def test_a_products_own_values_never_stand_in_for_a_reviews():
    file = saved("a.jsonl", [{"stars": 4.5, "reviews": [SOUP, {"text": "Hm."}]}])
    assert [(row.get("stars"), row["parent.stars"]) for row in rows(file)] == [
        (2, 4.5),
        (None, 4.5),
    ]


def test_a_posts_comments_and_a_texts_spans_are_not_the_rows():
    post = {"story": "We went out for some soup.", "comments": [{"text": "Nice."}]}
    assert texts(as_json([post])) == ["We went out for some soup."]
    assert texts("a.json", "data.rows=comments") == ["Nice."]
    row = {"text": "Cold soup", "items": [{"text": "soup", "start": 5, "end": 9, "label": "bad"}]}
    assert read("a.json", json.dumps(row)) == [("soup", "bad", (5, 9))]


def test_several_lists_of_texts_get_a_question():
    file = as_json({"shop": {"soup": [SOUP], "tea": [TEA]}})
    with pytest.raises(
        UserError, match=r"could be in shop\.soup, shop\.tea.*data\.rows=shop\.soup"
    ):
        rows(file)
    assert texts(file, "data.rows=shop.tea") == ["Fine tea."]
    assert [row["parent.key"] for row in rows(file, "data.rows=shop.*")] == ["soup", "tea"]
    with pytest.raises(UserError, match=r"no rows under 'shop\.te'.*shop\.tea"):
        rows(file, "data.rows=shop.te")


def test_nested_keys_are_columns_to_train_on():
    lines = [{"review": {"text": "Cold soup."}, "by": {"name": "A"}, "label": {"label": "bad"}}]
    found = inspected(saved("a.jsonl", lines))
    assert (found["columns"]["text"], found["other_columns"]) == ("review.text", ["by.name"])
    assert found["labels"] == {"bad": 1}


def test_an_object_of_aspects_stays_whole():
    lines = [{"text": "Fair value", "aspects": {"value": "good"}}]
    assert read("a.jsonl", lines) == [("value", "good", (5, 10))]


@pytest.mark.parametrize("save", [lambda lines: saved("a.csv", "".join(lines)), as_xlsx])
@pytest.mark.parametrize("kept", [(0, 1, 2, 3), (0, 1, 3), (0, 2, 3)])
def test_a_surveys_further_headers_are_no_data(save, kept):
    file = save([QUALTRICS[number] for number in kept])
    (row,) = parser(file).rows(find_text=True)
    assert (str(row.values["Q1"]), row.values["Q2"]) == ("2", "The soup was cold.")
    assert row.line == len(kept)


def test_a_question_names_its_column_too_and_two_exports_may_be_joined():
    file = saved("a.csv", "".join(QUALTRICS * 2))
    assert texts(file) == ["The soup was cold."] * 2
    file = saved("a.csv", "".join(QUALTRICS))
    assert texts(file, "data.columns.text=What did you think?") == ["The soup was cold."]


def test_the_parts_of_a_question_are_named_by_the_second_header():
    lines = "Respondent ID,Rate us,,Why?\n,Food,Staff,Open-Ended Response\n11,2,4,Cold soup.\n"
    (row,) = rows(saved("a.csv", lines))
    assert list(row) == ["Respondent ID", "Rate us - Food", "Rate us - Staff", "Why?"]


@pytest.mark.parametrize(
    "first",
    [
        "stars,text\nN/A,Why is it so slow?",
        "stars,text\nPrefer not to say,Please fix it",
        "Q1,text\n2,Why is it so slow?",
        "Q1,text\n,Why is it so slow?",
        "Q1,Q2\nN/A,Why is it so slow?",
        "Q1,Q2\nPrefer not to say,Why is it so slow?",
    ],
)
def test_a_first_answer_is_no_header(first):
    assert len(rows(saved("a.csv", f"{first}\n4,Good soup.\n5,Fine tea.\n"))) == 3


def test_a_question_that_a_form_asks_twice_is_numbered():
    assert rows(saved("a.csv", "text,Why?,Why?\nSoup,a,b\n")) == [
        {"text": "Soup", "Why? (1)": "a", "Why? (2)": "b"}
    ]
    with pytest.raises(UserError, match="'text' stands twice"):
        rows(saved("a.csv", "text,text\na,b\n"))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-8"])
def test_a_byte_order_mark_is_honoured(encoding, monkeypatch):
    table = "\ufefftext\tstars\r\nCafé 👍\t5\r\n".encode(encoding)
    lines = '\ufeff{"text": "Café 👍"}\r\n'.encode(encoding)
    for name, content in (("a.csv", table), ("a.csv.gz", gzip.compress(table)), ("a.json", lines)):
        assert texts(saved(name, content)) == texts(name, "data.encoding=cp1252") == ["Café 👍"]
    for content in (table, lines):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
        assert texts("-") == ["Café 👍"]


def test_lines_are_numbered_as_a_spreadsheet_shows_them():
    lines = ['"Our\n', 'reviews"\n', "\n", "text,n\n", '"Cold\n', 'soup",1\n', "\n", "Tea,2\n"]
    for file in (saved("a.csv", "".join(lines)), as_xlsx(lines)):
        assert [row.line for row in parser(file).rows()] == [4, 6]
    assert [row.line for row in parser(saved("a.csv", "sep=;\ntext;n\nTea;2\n")).rows()] == [2]


def test_several_columns_are_one_text():
    table = "title,body\nCold soup,Never again.\n,Fine tea.\nGood,n/a\nWe wait…,We waited long.\n"
    found = texts(saved("a.csv", table), "data.columns.text=title,body")
    assert found == ["Cold soup\nNever again.", "Fine tea.", "Good", "We waited long."]
    with pytest.raises(UserError, match="has no column 'bdy'"):
        texts("a.csv", "data.columns.text=title,bdy")
    assert texts(saved("a.csv", '"Why, then?",n\nCold.,1\n'), "data.columns.text=Why, then?") == [
        "Cold."
    ]


def test_two_columns_of_prose_get_a_question():
    table = "Review Content,Comment\nCold soup.,We are sorry to hear that.\n"
    with pytest.raises(UserError, match=r"'Review Content'.*'Comment'.*data\.columns\.text=NAME"):
        texts(saved("a.csv", table))


TERMS = "text,thing,label\nThe soup was cold.,soup,bad\nWe liked the tea.,tea,good\n"


def test_terms_under_an_unknown_name_get_a_message(caplog):
    assert inspected(saved("a.csv", TERMS))["task"] == "text_classification"
    assert "'thing' holds terms of the texts" in caplog.text
    assert "data.columns.aspect=thing" in caplog.text
    saved("a.csv", f'{TERMS}"Cold soup, fine tea",soup,bad\n"Cold soup, fine tea",tea,good\n')
    with pytest.raises(UserError, match=r"different labels .*data\.columns\.aspect=thing"):
        inspected("a.csv")
    assert inspected("a.csv", "data.columns.aspect=thing")["task"] == "aspect_sentiment"


def test_other_short_columns_get_no_message(caplog):
    inspected(saved("a.csv", TERMS.replace(",soup,", ",web,")))
    assert "terms" not in caplog.text
