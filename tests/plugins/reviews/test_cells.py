"""Stars and dates, as people export them."""

from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from causalnlp import UserError
from causalnlp_reviews.analysis.bad_cells import Cell
from causalnlp_reviews.analysis.dates import read_dates
from causalnlp_reviews.analysis.ratings import Scale, read_ratings

STARS = [5, 4, 5, 1, 3, 2, 5, 5] * 5


def column(*cells):
    return [Cell.of(f"line {number}", cell) for number, cell in enumerate(cells, 2)]


def test_ratings():
    cells = {"4,5": 4.5, "5.0 out of 5 stars": 5, " 3 ": 3, "4/5": 4, "1 star": 1, 2.0: 2, 0: 0}
    cells |= {"Rated 4 out of 5": 4, "4,0 von 5 Sternen": 4, "★★★☆☆": 3, "⭐️⭐️": 2}
    cells |= dict.fromkeys(["", " ", None, float("nan"), "N/A", "#DIV/0!", "Err:502", "#WERT!"])
    cells |= {"4½": 4.5, "3 ½ stars": 3.5, "★★½": 2.5, "5 - Excellent": 5}
    assert read_ratings(column(*cells))[0] == list(cells.values())
    assert read_ratings(column("\u22121", "-1", "0", *["+1"] * 30))[0][:4] == [-1, -1, 0, 1]


@pytest.mark.parametrize(
    ("cells", "unit"),
    [
        (STARS, "stars"),
        (["1/5", "2/5"], "stars"),
        ([10 * stars for stars in STARS], "points"),
        ([10, 10, 10, 20, 50], "points"),
        (range(11), "points"),
        (range(1, 8), "points"),
        (range(0, 101, 5), "points"),
        (["80%", "20%", "60"], "points"),
        ([-2, -1, 0, 1, 2, 2], "points"),
        ([0, 1, 1], "points"),
    ],
)
def test_whole_scales_pass(cells, unit):
    assert read_ratings(column(*cells))[1].unit == unit


@pytest.mark.parametrize(
    ("cells", "strays", "message"),
    [
        (STARS, [55], "line 42: '55' lies outside the other ratings, which go from 1 to 5"),
        (STARS, [99] * 3, "line 42: '99' lies outside .* Such cells: 3"),
        (STARS, [9] * 15, "'9' lies outside"),
        (STARS, [6], "'6' lies outside"),
        (STARS, [-1], "'-1' lies outside"),
        ([5, 4, 5], [55], "'55' lies outside"),
        ([4], ["80%"], "line 3: '80%' is out of 100, and line 2: '4' may not be"),
        (["4/5"], [9], "line 3: '9' is not a rating out of 5, like the one in line 2"),
        (["4/5"], ["4/10"], "line 3: '4/10' is not a rating out of 5"),
        ([], ["7/5"], "line 2: '7/5' is not a rating out of 5\\."),
    ],
)
def test_a_rating_off_the_scale_is_named_and_a_declared_scale_settles_it(
    cells, strays, message, caplog
):
    with pytest.raises(UserError, match=f"{message}.*--scale 1-5"):
        read_ratings(column(*cells, *strays))
    ratings, _ = read_ratings(column(*cells, *strays), Scale.parse("1-5"))
    assert ratings == [int(str(cell)[0]) for cell in cells] + [None] * len(strays)
    assert f"count as unrated: {len(strays)}." in caplog.text


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("great", "line 3: 'great' is not a rating"),
        (".5", "is not a rating"),
        ("3-4", "is not a rating"),
        (datetime(2025, 4, 5), "is not a rating"),  # what a spreadsheet makes of 4/5
    ],
)
def test_a_cell_that_is_no_rating_is_named(cell, message):
    with pytest.raises(UserError, match=message):
        read_ratings(column("4/5", cell))


@pytest.mark.parametrize(
    ("cells", "ratings", "unit"),
    [
        (["FIVE", "one", "Two Stars", "THREE_STARS", "four out of five"], [5, 1, 2, 3, 4], "stars"),
        (["FIVE", "STAR_RATING_UNSPECIFIED", "Not rated"], [5, None, None], "stars"),
        (
            ["true", "FALSE", True, False, "WAHR", "Yes", "no", 1],
            [1, 0, 1, 0, 1, 1, 0, 1],
            "points",
        ),
        (["👍", "👎", "👍🏽", "Recommended", "Not Recommended"], [1, 0, 1, 1, 0], "points"),
    ],
)
def test_ratings_as_words(cells, ratings, unit):
    found, shared = read_ratings(column(*cells))
    assert (found, shared.unit) == (ratings, unit)


def test_a_thumb_among_stars_is_not_one_star():
    with pytest.raises(UserError, match=r"line 2: '4' is not a rating out of 1, like .* '👍'"):
        read_ratings(column(4, "👍"))
    assert read_ratings(column(4, "👍"), Scale.parse("1-5"))[0] == [4, None]


def test_a_scale_of_words_is_given_in_order():
    cells = column("Very satisfied", "unsatisfied", "", "VERY  SATISFIED")
    with pytest.raises(
        UserError, match=r"has 'Very satisfied', 'unsatisfied'.* --scale \"Very bad,"
    ):
        read_ratings(cells)
    scale = Scale.parse("Very unsatisfied, Unsatisfied, Neutral, Satisfied, Very satisfied")
    assert read_ratings(cells, scale)[0] == [5, 2, None, 5]
    cells = column("Neutral", "Don't know")
    with pytest.raises(UserError, match=r"line 3: .* the scale, which lacks 'Don't know'"):
        read_ratings(cells, scale)
    assert read_ratings(cells, scale, skip_bad=True)[0] == [3, None]


def test_a_scale_of_words_may_have_numbers_and_commas():
    assert read_ratings(column("Never", 2, "Sure"), Scale.parse("Never,1,2,Sure"))[0] == [0, 2, 3]
    assert read_ratings(column("Yes, a lot", "No"), Scale.parse("No; Yes, a lot"))[0] == [2, 1]
    for wrong in ("good", "a,,b", "a,A", "5,4,3", "3-3"):
        with pytest.raises(UserError, match="give the scale from its worst"):
            Scale.parse(wrong)


def test_dates():
    cells = ["2025-03-04", "2025-03-04T23:10:00Z", datetime(2025, 3, 4, 9), date(2025, 3, 4)]
    cells += ["March 4, 2025", "4 Mar 2025", "04-Mar-25", "2025/03/04", "20250304", 45720]
    cells += ["Reviewed in the United States on March 4, 2025", 1741089600, "1741089600000"]
    cells += ["4 mars 2025", "4. März 2025 um 10:30", "4 de mar. de 2025", "2025年3月4日"]
    cells += ["202503041200", "20250304120000", "2025-03-04 23:10:00.123-08:00", "Mar 4th, 25"]
    cells += ["Tue Mar 04 10:00:00 +0000 2025", "Tue, 04 Mar 2025 23:00:00 GMT", 45720.5]
    cells += ["March 4, 2025 at 10:30 p.m.", "Commenté en France le 4 mars 2025"]
    assert read_dates(column(*cells, "", None), None) == [date(2025, 3, 4)] * 26 + [None] * 2


def test_a_months_name_is_read_in_any_language():
    cells = column("3 mai 2025", "7. Oktober 2025", "15 de dez. de 2023", "May 2025", "2025-06")
    days = ["2025-05-03", "2025-10-07", "2023-12-15", "2025-05-01", "2025-06-01"]
    assert list(map(str, read_dates(cells, None))) == days


def test_the_order_holds_wherever_the_date_stands_in_its_cell():
    cells = ["Sat 04/01/2025", "Reviewed on 03/04/2025", "10:30 03/04/2025", "3. 4. 2025 9:05 PM"]
    days = [date(2025, 1, 4), *[date(2025, 4, 3)] * 3]
    assert read_dates(column(*cells), "dmy") == days
    assert read_dates(column(*cells, "Fri 25/04/2025"), None)[:4] == days
    for cell in cells:
        with pytest.raises(UserError, match="could have the day or the month first"):
            read_dates(column(cell), None)
    with pytest.raises(UserError, match="'04/25/2025' is not a date"):
        read_dates(column("04/25/2025"), "dmy")


def test_a_short_year_may_come_first():
    cells = column("25-03-31", "25-04-02")
    with pytest.raises(UserError, match="'25-03-31' could have the day or the year first"):
        read_dates(cells, None)
    assert read_dates(cells, "ymd") == [date(2025, 3, 31), date(2025, 4, 2)]
    assert read_dates(column("31-03-25", "02-04-25"), None) == read_dates(cells, "ymd")


def test_unreadable_cells_can_be_left_without_a_value(caplog):
    cells = column("3 weeks ago", "2025-03-04", "a month ago")
    assert read_dates(cells, None, skip_bad=True) == [None, date(2025, 3, 4), None]
    assert "without a date: 2. In line 2: '3 weeks ago'" in caplog.text
    assert read_ratings(column("great", 4), skip_bad=True)[0] == [None, 4]


@given(
    st.lists(st.dates(date(1990, 1, 1), date(2060, 1, 1))),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%a %m-%d-%Y"]),
)
def test_one_telling_date_settles_the_order_of_all(days, form):
    days = [*days, date(2025, 1, 31)]
    assert read_dates(column(*(day.strftime(form) for day in days)), None) == days


def test_dates_that_cannot_be_told_get_a_message():
    unclear = column("05/05/2025", "03/04/2025")
    with pytest.raises(UserError, match=r"line 3: '03/04/2025' could have the day or the month"):
        read_dates(unclear, None)
    assert [read_dates(unclear, order)[1].month for order in ("dmy", "mdy")] == [4, 3]
    with pytest.raises(UserError, match=r"line 2: .* has the day first, and line 3: .* the month"):
        read_dates(column("31/01/2025", "01/31/2025"), None)
    cells = ["3 weeks ago", "yesterday", "31/02/2025", "March 4", "45 days ago", "Q3 2025", "10:30"]
    cells += ["Mrach 4, 2025", "4 Mrach 2025", "2025-13-01", "1/2/2025 to 5/2/2025", "0", "3/4"]
    for cell in cells:
        with pytest.raises(UserError, match=f"line 2: '{cell}' is not a date"):
            read_dates(column(cell), None)
