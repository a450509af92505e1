"""Reading a sheet of reviews: which column, which rows, and which text."""

from datetime import date

import pytest

from causalnlp import UserError
from causalnlp.data.sources import Reading
from causalnlp_reviews.analysis.review_sheet import mended, read_reviews
from tests import tiny

PROSE = "The speaker sounds great in my kitchen."
LONG = (
    "I bought this for my mother, who has trouble with small buttons, and she now uses it each "
    "day for her radio."
)


def read(rows, **named):
    return read_reviews(rows, named, Reading(), tiny.REGISTRY)


@pytest.mark.parametrize(
    ("row", "column"),
    [
        ({"stars": "5", "verified_reviews": PROSE, "feedback": "1"}, "verified_reviews"),
        ({"Why?": PROSE, "feedback": "Yes", "review": 12, "comments": ""}, "Why?"),
        ({"Summary": PROSE, "Text": "Good", "ProfileName": "A B C of D"}, "Text"),
        ({"userName": "A B", "content": "Good", "replyContent": PROSE}, "content"),
        (
            {"review_date": "Reviewed in Canada on May 3", "review_content": "So good"},
            "review_content",
        ),
        ({"id": "a1", "Why did you give this rating?": PROSE}, "Why did you give this rating?"),
        ({"id": "a1", "评论": "这个音箱的声音非常好听"}, "评论"),
    ],
)
def test_the_column_of_reviews_is_found(row, column):
    reviews = read([row])
    assert (reviews.text_column, reviews.texts) == (column, [row[column]])


def test_long_names_of_products_are_no_prose():
    rows = [{"item": "Echo Dot in Charcoal Fabric", "text": f"Good {n}"} for n in range(10)]
    assert read(rows).text_column == "text"


@pytest.mark.parametrize(
    "row",
    [
        {
            "Review Content": "Cold soup.",
            "Comment": "We are sorry to hear that, and will call you.",
        },
        {"text": "Great!", "body": PROSE},
        {"text": "Great!", "description": PROSE},
    ],
)
def test_two_columns_of_prose_get_a_question(row):
    first, second = row
    with pytest.raises(UserError, match=f"prose: '{first}' .*, '{second}' .* Name it with --text"):
        read([row])
    assert read([row], text=second).texts == [row[second]]


def test_numbers_are_never_the_text():
    with pytest.raises(UserError, match="no column with reviews' texts was found"):
        read([{"stars": "5", "feedback": "1"}], rating="stars")


@pytest.mark.parametrize("text", [None, "comment"])
def test_the_text_column_is_one_for_the_whole_file(text):
    rows = [{"name": "Customer A", "stars": 5, "comment": "Great coffee."}]
    rows += [{"name": "Customer B", "stars": 1}, {"name": "Customer C", "comment": "Hm."}]
    reviews = read(rows, rating="stars", text=text)
    assert set(zip(reviews.texts, reviews.ratings, strict=True)) == {
        ("Great coffee.", 5),
        ("Hm.", None),
    }


def test_a_long_text_counts_once_with_its_earliest_date():
    rows = [{"id": n, "text": LONG + " " * n, "day": date(2025, 1, 20 - n)} for n in range(20)]
    reviews = read([*rows, {"text": "Good"}], date="day")
    assert (set(reviews.dates), reviews.repeats) == ({date(2025, 1, 1), None}, 19)


@pytest.mark.parametrize("copies", [1, 2, 3])
@pytest.mark.parametrize("apart", ["id", "date", None])
def test_twenty_people_who_write_good_stay_twenty(apart, copies):
    texts = ["Good"] * 20 + [f"{PROSE} {n}" for n in range(30)]
    rows = [{"text": text} | ({apart: n} if apart else {}) for n, text in enumerate(texts)]
    reviews = read(rows * copies)
    assert (sorted(reviews.texts), reviews.repeats) == (sorted(texts), 50 * (copies - 1))


def test_exports_that_overlap_count_each_row_once():
    rows = [{"id": n, "text": "Good"} for n in range(30)]
    assert sorted(read(rows[:20] + rows[10:]).rows) == [*range(1, 21), *range(31, 41)]


def test_spellings_of_a_group_are_one():
    groups = ["Classic", "classic ", "Big  Mug", "Big Mug", "A &amp; B", "A & B", 1, "1.0", " "]
    reviews = read([{"text": f"Good {n}", "kind": g} for n, g in enumerate(groups)], by="kind")
    by_row = [group for _, group in sorted(zip(reviews.rows, reviews.groups, strict=True))]
    assert by_row == [*["classic"] * 2, *["Big Mug"] * 2, *["A & B"] * 2, "1", "1", None]


@pytest.mark.parametrize(
    ("scraped", "clean"),
    [
        ("The food wasnâ€™t good.", "The food wasn\u2019t good."),
        ("wasn&#39;t &amp;amp; <I>isn&apos;t</I>", "wasn't & isn't"),
        ("Good.<br /><br />Cheap.&lt;br&gt;Yes.", "Good.\nCheap.\nYes."),
        ('See <a href="x">this</a>', "See this"),
        *[(text, text) for text in ("<3 it, <a bit > ok", "<script>", "R&D \u201cé\u201d ½\r\n")],
    ],
)
def test_scraped_text_is_mended_and_other_text_stays(scraped, clean):
    assert mended(scraped) == clean
