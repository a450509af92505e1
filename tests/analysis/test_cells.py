"""Stars and dates, as people export them."""

from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from causalnlp import UserError
from causalnlp.analysis.dates import read_dates
from causalnlp.analysis.ratings import read_ratings


def column(*cells):
    return [(f"line {number}", cell) for number, cell in enumerate(cells, 2)]


def test_ratings():
    cells = {"4,5": 4.5, "5.0 out of 5 stars": 5, " 3 ": 3, "4/5": 4, "1 star": 1, 2.0: 2, 0: 0}
    cells |= {"Rated 4 out of 5": 4, "4,0 von 5 Sternen": 4, "★★★☆☆": 3, "⭐️⭐️": 2}
    cells |= dict.fromkeys(["", " ", None, float("nan"), "N/A"])
    assert read_ratings(column(*cells)) == list(cells.values())


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("great", "line 3: 'great' is not a rating"),
        ("-1", "is not a rating"),
        ("3-4", "is not a rating"),
        (datetime(2025, 4, 5), "is not a rating"),  # what a spreadsheet makes of 4/5
        ("8/10", "line 3: the rating is out of 10, and in line 2 of 5"),
    ],
)
def test_a_cell_that_is_no_rating_is_named(cell, message):
    with pytest.raises(UserError, match=message):
        read_ratings(column("4/5", cell))


def test_dates():
    cells = ["2025-03-04", "2025-03-04T23:10:00Z", datetime(2025, 3, 4, 9), date(2025, 3, 4)]
    cells += ["March 4, 2025", "4 Mar 2025", "04-Mar-25", "2025/03/04", "20250304", 45720]
    cells += ["Reviewed in the United States on March 4, 2025", 1741089600, "1741089600000"]
    assert read_dates(column(*cells, "", None), None) == [date(2025, 3, 4)] * 13 + [None] * 2


@given(
    st.lists(st.dates(date(1990, 1, 1), date(2060, 1, 1))),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M"]),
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
    for cell in ("3 weeks ago", "yesterday", "31/02/2025", "March 4", "45 days ago"):
        with pytest.raises(UserError, match="is not a date"):
            read_dates(column(cell), None)
