"""Dates, as review sites and spreadsheets export them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Literal

from dateparser.date import DateDataParser

from causalnlp import UserError
from causalnlp_reviews.analysis.bad_cells import Cell, refuse_or_skip

DateOrder = Literal["dmy", "mdy", "ymd"]
ORDERS: dict[DateOrder, str] = {"dmy": "day", "mdy": "month", "ymd": "year"}
"""What comes first in each order."""

_TIME = re.compile(
    r"(?:(?<=\d)T|\b)\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[ap]\.?m\b\.?)?( ?(UTC|GMT)?[+-]\d\d:?\d\d)?",
    re.IGNORECASE,
)
_NUMERIC = re.compile(r"\D*(\d{1,2}|\d{4})[./ -]+(\d{1,2})[./ -]+(\d{1,2}|\d{4})\D*")
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def read_dates(
    cells: Sequence[Cell], order: DateOrder | None, *, skip_bad: bool = False
) -> list[date | None]:
    """Return the date in each cell, or None for an empty one.

    The order of the numbers in 03/04/2025 is one for the whole column.
    """
    texts = [_TIME.sub("", cell.text).strip(" ,") for cell in cells]
    distinct = dict(reversed(list(zip(texts, cells, strict=True))))
    order = order or _order({text: distinct[text] for text in texts})
    dates = {text: _date(text, order) for text in distinct if text}
    found = [dates.get(text) for text in texts]
    unread = [cell for cell, day in zip(cells, found, strict=True) if cell.text and not day]
    refuse_or_skip(unread, "date", "2025-03-31", skip=skip_bad)
    return found


def _order(cells: dict[str, Cell]) -> DateOrder:
    """Return the one order that fits the column's dates, or raise if none or several do."""
    numbers = {
        cell: found.groups()
        for text, cell in cells.items()
        if (found := _NUMERIC.fullmatch(text)) and len(found[1]) < 4
    }
    orders: list[DateOrder] = ["dmy", "mdy"]
    firsts, lasts = ({each[place] for each in numbers.values()} for place in (0, 2))
    if len(firsts) <= len(lasts):  # years vary less than days, so 25-03-31 may open with its year
        orders.append("ymd")
    telling = None
    for cell, each in numbers.items():
        own = [order for order in ORDERS if _from_numbers(each, order)]
        fitting = [order for order in orders if order in own]
        if telling and own and not fitting:
            raise UserError(
                f"{telling} has the {ORDERS[orders[0]]} first, and {cell} the {ORDERS[own[0]]}."
            )
        if fitting and fitting != orders:
            telling, orders = cell, fitting
    for cell, each in numbers.items():
        if len({_from_numbers(each, order) for order in orders}) > 1:
            raise UserError(
                f"{cell} could have the {' or the '.join(ORDERS[order] for order in orders)} "
                f"first, and no other date tells. Give --date-order {' or '.join(orders)}."
            )
    return orders[0]


def _date(text: str, order: DateOrder) -> date | None:
    if found := _NUMERIC.fullmatch(text):
        return _from_numbers(found.groups(), "ymd" if len(found[1]) == 4 else order)
    if found := re.fullmatch(r"(\d{5,})([.,]\d+)?", text):
        return _from_digits(found[1])
    return _from_words(text, order) if len(text) < 100 else None


def _from_numbers(numbers: Sequence[str], order: DateOrder) -> date | None:
    year = "%Y" if len(numbers[order.index("y")]) == 4 else "%y"
    form = " ".join(year if part == "y" else f"%{part}" for part in order)
    with suppress(ValueError):
        return datetime.strptime(" ".join(numbers), form).date()
    return None


def _from_digits(digits: str) -> date | None:
    """Read a spreadsheet's count of days, 20250331 with or without a time, or a Unix time."""
    if len(digits) == 5:
        return _SPREADSHEET_EPOCH + timedelta(int(digits))
    if len(digits) in (8, 10, 12, 14) and digits.startswith(("19", "20")):
        return _from_numbers((digits[:4], digits[4:6], digits[6:8]), "ymd")
    if len(digits) in (9, 10, 12, 13):
        return datetime.fromtimestamp(int(digits[:-3] if digits[10:] else digits), UTC).date()
    return None


def _from_words(text: str, order: DateOrder) -> date | None:
    """Read a day or a month that is named in any language.

    A whole date may follow other words, as in "Reviewed in Canada on March 4, 2025".
    """
    if not (digit := re.search(r"\d", text)):
        return None
    words, rest = text[: digit.start()].split(), text[digit.start() :]
    for lead in (words[-1:], []) if words else ([],):
        parsed = _parser(order).get_date_data(" ".join([*lead, rest]))
        if parsed.date_obj and (
            parsed.period == "day" or (lead == words and parsed.period == "month")
        ):
            return parsed.date_obj.date()
    return None


@cache
def _parser(order: DateOrder) -> DateDataParser:
    """Return a parser that skips no word, and takes nothing from today's date."""
    return DateDataParser(
        settings={
            "PARSERS": ["absolute-time"],
            "REQUIRE_PARTS": ["month", "year"],
            "PREFER_DAY_OF_MONTH": "first",
            "DATE_ORDER": "YMD" if order == "ymd" else "DMY",
        }
    )
