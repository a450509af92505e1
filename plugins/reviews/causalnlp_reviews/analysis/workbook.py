"""The findings as an Excel workbook, with a sheet each for themes, issues and statements."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from causalnlp.toolkit import write_tables
from causalnlp_reviews.analysis import wording
from causalnlp_reviews.analysis.evidence import Evidence

_SHARES = {"reviews": "Mention", "negative": "Complain", "positive": "Praise"}
_TRENDS = {"worse": "rising", "better": "falling", "chance": "could be chance"}

Row = dict[str, Any]


def write_workbook(path: Path, figures: Mapping[str, Any], evidence: Evidence) -> None:
    """Write `findings.xlsx`. A table without rows gets no sheet."""
    tables = {
        "Summary": ({"What customers say": line} for line in _summary(figures) if line),
        "Themes": _themes(figures),
        "Issues": _issues(figures),
        "Statements": _statements(evidence),
    }
    write_tables(path, tables)


def _summary(figures: Mapping[str, Any]) -> Iterator[str]:
    yield from figures["summary"]
    yield wording.explained_sentence(figures)
    for change in figures["rating_changes"]:
        yield wording.rating_change_sentence(figures, change)
    yield wording.check_sentence(figures)
    yield "Low and high are the ends of 95% intervals."


def _themes(figures: Mapping[str, Any]) -> Iterator[Row]:
    """Yield the page's themes in its order, and then the others."""
    places = {name: place for place, name in enumerate(figures["top_themes"])}
    ranks = {name: rank for rank, name in enumerate(figures["fix_first"], 1)}
    for theme in sorted(figures["themes"], key=lambda t: places.get(t["name"], len(places))):
        row = {"Theme": theme["name"]}
        row |= {title: theme[key] for key, title in _SHARES.items()}
        for key, title in _SHARES.items():
            row |= _with_interval(f"{title} %", theme["shares"][key], "percent", 1)
        if figures["rating"]:
            row |= {"Priority": ranks.get(theme["name"])}
            row |= _with_interval("Cost of a complaint", theme["cost"], "adjusted", 2)
            row |= {"Loss in average rating": _rounded(theme["loss"], 3)}
            row |= _with_interval("Praise against complaint", theme["effect"], "adjusted", 2)
        if figures["timeline"]:
            row |= {"Complaints are": _TRENDS.get((theme["direction"] or {}).get("verdict", ""))}
        if figures["check"]:
            row |= {"Corrected by the check": bool(theme["check"])}
        yield row


def _issues(figures: Mapping[str, Any]) -> Iterator[Row]:
    pairs = [(theme, issue) for theme in figures["themes"] for issue in theme["issues"]]
    for theme, issue in sorted(pairs, key=lambda pair: -pair[1]["reviews"]):
        yield {
            "Theme": theme["name"],
            "Issue": issue["name"],
            "Kind": "request" if issue["request"] else "complaint",
            "Reviews": issue["reviews"],
            "% of reviews": round(100 * issue["reviews"] / figures["reviews"], 1),
        }


def _statements(evidence: Evidence) -> Iterator[Row]:
    reviews = evidence.reviews
    lines = dict(zip(reviews.rows, reviews.lines or reviews.rows, strict=True))
    feelings = {evidence.polarities["positive"]: "praise"}
    feelings |= {evidence.polarities["negative"]: "complaint"}
    columns = {"rating": "Rating", "date": "Date", "by": "Group"}
    for mention in evidence.rows():
        feeling = feelings.get(mention["prediction"], "neutral")
        yield {
            "Line" if reviews.lines else "Row": lines[mention["row"]],
            **{title: mention[key] for key, title in columns.items() if key in mention},
            "Theme": mention["theme"],
            "Feeling": "request" if mention.get("request") else feeling,
            **({"Issue": mention["issue"]} if "issue" in mention else {}),
            **({"Statement": mention["quote"]} if evidence.with_texts else {}),
        }


def _with_interval(title: str, figure: Mapping[str, Any] | None, key: str, digits: int) -> Row:
    columns = {title: key, f"{title}, low": "low", f"{title}, high": "high"}
    return {name: _rounded((figure or {}).get(own), digits) for name, own in columns.items()}


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)
