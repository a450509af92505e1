"""Writing `report.html`: one file that needs no network."""

import base64
import calendar
import hashlib
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from causalnlp.toolkit import Axis, templates_of
from causalnlp_reviews.analysis import wording
from causalnlp_reviews.analysis.effects import FEWEST
from causalnlp_reviews.analysis.evidence import Evidence
from causalnlp_reviews.analysis.page_reviews import PageReviews
from causalnlp_reviews.analysis.sharing import FEWEST_USERS

_MOST_LABELS = 4  # under a chart over time, which must fit a phone


class Period(NamedTuple):
    """A day, month, quarter or year, and its place in a chart over time."""

    first: date
    last: date
    label: str
    x: float = 0.0
    """Its middle, in percent of the chart's width."""
    width: float = 0.0
    labelled: bool = False


def write_page(path: Path, figures: Mapping[str, Any], evidence: Evidence) -> None:
    """Write the page. It carries the reviews too, unless their texts are to be left out."""
    templates = templates_of("causalnlp_reviews.analysis")
    script = templates.get_template("reviews.js").render()
    by_name = {theme["name"]: theme for theme in figures["themes"] if theme["reviews"]}
    top = [by_name.pop(name) for name in figures["top_themes"] if name in by_name]
    days = [day for day in evidence.reviews.dates or () if day]
    ratings = [rating for rating in evidence.reviews.ratings or () if rating is not None]
    templates.globals |= {
        "findings": figures,
        "themes": top,
        "smaller_themes": list(by_name.values()),
        "with_texts": evidence.with_texts,
        "reviews": PageReviews(figures, evidence),
        "days": [min(days).isoformat(), max(days).isoformat()] if days else None,
        "rating_range": (min(ratings), max(ratings)) if ratings else None,
        "periods": placed([period["name"] for period in figures["timeline"]]),
        "around": Axis.around,
        "words": wording,
        "fewest": FEWEST,
        "fewest_users": FEWEST_USERS,
    }
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = templates.get_template("report.html").render(script=script, script_hash=digest)
    path.write_text(page, "utf-8", errors="replace", newline="\n")


def placed(names: Sequence[str]) -> dict[str, Period]:
    """Lay periods out by their dates, so that a time without reviews shows as a gap."""
    periods = {name: _period(name) for name in names}
    if not periods:
        return {}
    start = min(period.first for period in periods.values())
    days = (max(period.last for period in periods.values()) - start).days + 1
    labelled_at = -100.0
    for name, period in periods.items():
        width = 100 * ((period.last - period.first).days + 1) / days
        x = 100 * (period.first - start).days / days + width / 2
        labelled = x - labelled_at > 90 / _MOST_LABELS
        labelled_at = x if labelled else labelled_at
        periods[name] = period._replace(x=round(x, 2), width=round(width, 2), labelled=labelled)
    return periods


def _period(name: str) -> Period:
    """Read a name such as 2025-03-31, 2025-03, 2025 Q1 or 2025."""
    year, *rest = map(int, name.replace(" Q", "-").split("-"))
    if len(rest) == 2:
        day = date(year, *rest)
        return Period(day, day, f"{day.day} {day:%b %y}")
    first, last, label = 1, 12, name
    if "Q" in name:
        first, last = 3 * rest[0] - 2, 3 * rest[0]
    elif rest:
        first, last, label = rest[0], rest[0], f"{calendar.month_abbr[rest[0]]} {year}"
    end = date(year, last, calendar.monthrange(year, last)[1])
    return Period(date(year, first, 1), end, label)
