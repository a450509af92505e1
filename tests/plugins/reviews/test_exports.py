"""The reviews that `analyse` reads from the exports of shops, app stores and survey tools."""

import json

import pytest

from causalnlp import UserError
from causalnlp.data.sources import Reading
from causalnlp_reviews.analysis.review_sheet import read_reviews
from tests.data.reading import saved
from tests.data.test_exports import QUALTRICS, texts
from tests.tiny import REGISTRY

HOTEL = """Hotel_Name,Negative_Review,Review_Total_Negative_Word_Counts,Positive_Review,Score
Arena, The room was small ,5, Kind staff at the desk ,7
Arena,No Negative,0, A lovely park outside ,10
Arena, The lift was broken ,5,No Positive,4
Arena, Nothing ,2,n/a,8
Arena,Nothing worked,2,,2
"""


def read(source, held=(), **named):
    return read_reviews(source, named, Reading(), REGISTRY, held=held)


def in_order(reviews, *columns):
    return [cells[1:] for cells in sorted(zip(reviews.rows, reviews.texts, *columns, strict=True))]


@pytest.mark.parametrize("text", [["title", "body"], ["Title,Body"], "title, body"])
def test_a_title_and_a_body_are_one_review(text):
    table = "title,body,stars\nCold soup,Never again.,1\n,Fine tea.,4\nGood,,5\nFive Stars,Yum.,5\n"
    reviews = read(saved("a.csv", table), text=text, rating="stars")
    assert reviews.text_column == "title + body"
    assert in_order(reviews, reviews.ratings) == [
        ("Cold soup\nNever again.", 1),
        ("Fine tea.", 4),
        ("Good", 5),
        ("Yum.", 5),
    ]


@pytest.mark.parametrize("text", [None, ["Negative_Review", "Positive_Review"]])
def test_the_two_sides_of_a_review_are_read_without_their_fillers(text):
    reviews = read(saved("a.csv", HOTEL), text=text, rating="Score")
    assert [(said.strip(), score) for said, score in in_order(reviews, reviews.ratings)] == [
        ("The room was small\nKind staff at the desk", 7),
        ("A lovely park outside", 10),
        ("The lift was broken", 4),
        ("Nothing worked", 2),
    ]


def test_a_filler_alone_is_no_review():
    cells = ["None.", "N/A", "no comment", "-", "Nothing at all!", "No good", "👍"]
    assert sorted(read([{"text": cell} for cell in cells]).texts) == ["No good", "👍"]


def test_a_wrong_column_among_several_is_named():
    with pytest.raises(UserError, match="has no column 'Positive'"):
        read(saved("a.csv", HOTEL), text=["Negative_Review", "Positive"])
    with pytest.raises(UserError, match="'Score' holds no reviews"):
        read("a.csv", text=["Negative_Review", "Score"])


def test_nested_keys_are_ratings_groups_and_held_columns():
    entry = {"author": {"name": {"label": "Ann"}}, "im:rating": {"label": "2"}}
    entry |= {"content": {"label": "Cold soup."}, "app": {"version": "1.2"}}
    file = saved("a.json", json.dumps({"feed": {"entry": [entry]}}))
    for rating in ("im:rating", "im:rating.label"):
        reviews = read(file, ["app.version"], rating=rating, by="author.name")
        assert in_order(reviews, reviews.ratings, reviews.groups) == [("Cold soup.", 2, "Ann")]
        assert (reviews.held, reviews.lines) == ({"app.version": ["1.2"]}, None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("kept", [(0, 1, 2, 3), (0, 1, 3)])
@pytest.mark.parametrize("text", [None, "Q2"])
def test_a_survey_of_one_answer_is_one_review(kept, encoding, text):
    table = "".join(QUALTRICS[number] for number in kept).replace("The soup was cold", "Cold soup")
    reviews = read(saved("a.csv", table.encode(encoding)), rating="Q1", text=text)
    assert (reviews.texts, reviews.ratings) == (["Cold soup."], [2])
    assert (reviews.rows, reviews.lines) == ([1], [len(kept)])


@pytest.mark.parametrize(
    "table",
    [
        "stars,verified_reviews,feedback\n5,The speaker sounds great.,1\n",
        "review,Why?\n12,The speaker sounds great.\n",
        "Exported on,Monday\nstars,Comment\n5,The speaker sounds great.\n",
        "userName,content,replyContent\nA B,The speaker sounds great.,Thank you for your words.\n",
        "stars,pros,cons\n5,The speaker sounds great.,None\n",
        "Q1,Q2\n5,The speaker sounds great.\n",
    ],
)
def test_predict_and_suggest_find_the_text_that_analyse_finds(table):
    assert read(saved("a.csv", table)).texts == texts("a.csv") == ["The speaker sounds great."]
