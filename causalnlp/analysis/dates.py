"""Dates, as review sites and spreadsheets export them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any, Literal

from dateutil import parser

from causalnlp.analysis.ratings import NO_VALUE
from causalnlp.data.values import is_empty
from causalnlp.errors import UserError

DateOrder = Literal["dmy", "mdy"]

_NUMERIC = re.compile(r"(\d{1,2})[./-] ?(\d{1,2})[./-] ?(\d{4}|\d{2})(?!\d)")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_NO_YEAR = datetime(1, 1, 1)


def read_dates(cells: Sequence[tuple[str, Any]], order: DateOrder | None) -> list[date | None]:
    """Return the date in each cell, or None for an empty one. Each cell comes after its place.

    Whether the day or the month comes first in 03/04/2025 is taken from the whole column.
    """
    texts = ["" if is_empty(cell) else str(cell).strip() for _, cell in cells]
    places: dict[str, str] = {}
    for text, (where, _) in zip(texts, cells, strict=True):
        if text and text.casefold() not in NO_VALUE:
            places.setdefault(text, where)
    day_first = (order or _order(places)) == "dmy"
    dates = {}
    for text, where in places.items():
        try:
            dates[text] = _date(text, day_first)
        except (ValueError, OverflowError):
            raise UserError(f"{where}: '{text[:40]}' is not a date such as 2025-03-31.") from None
    return [dates.get(text) for text in texts]


def _order(places: dict[str, str]) -> DateOrder:
    """Return the order that the column's dates show, or raise if they show none or both."""
    shown: dict[DateOrder | None, str] = {}
    for text, where in places.items():
        if (found := _NUMERIC.match(text)) and int(found[1]) != int(found[2]):
            order: DateOrder | None = "dmy" if int(found[1]) > 12 else None
            order = order or ("mdy" if int(found[2]) > 12 else None)
            shown.setdefault(order, f"{where}: '{found[0]}'")
    if "dmy" in shown and "mdy" in shown:
        raise UserError(f"{shown['dmy']} has the day first, and {shown['mdy']} the month.")
    if list(shown) == [None]:
        raise UserError(
            f"{shown[None]} could have the day or the month first, and no other date tells. "
            "Give --date-order dmy or --date-order mdy."
        )
    return "dmy" if "dmy" in shown else "mdy"


def _date(text: str, day_first: bool) -> date:
    if found := _NUMERIC.match(text):
        first, second, year = found.groups()
        day, month = (first, second) if day_first else (second, first)
        return datetime.strptime(
            f"{day} {month} {year}", "%d %m %Y" if year[2:] else "%d %m %y"
        ).date()
    if found := re.fullmatch(r"(\d{5}|\d{9,10}|\d{12,13})(\.\d+)?", text):
        number = int(found[1])
        if number < 100_000:  # days, as a spreadsheet counts them
            return _SPREADSHEET_EPOCH + timedelta(number)
        return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC).date()
    with suppress(ValueError):
        return datetime.fromisoformat(text).date()
    parsed = parser.parse(text[:100], default=_NO_YEAR, ignoretz=True, fuzzy=True)
    if parsed.year < 1900 or not re.search(r"\d{4}|\d\W+\w+\W+\d\d", text):  # as in "3 weeks ago"
        raise ValueError(text)
    return parsed.date()
