"""The reviews that the page carries, so that each figure can lead to those behind it."""

import base64
import gzip
import json
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any
from urllib.parse import urlencode

from causalnlp_reviews.analysis.evidence import Evidence
from causalnlp_reviews.analysis.quotes import Opinion
from causalnlp_reviews.analysis.themes import GENERAL

ROOM = 25_000_000
"""The characters of reviews that a page holds. A larger one is slow to open and hard to send."""
_OVERHEAD = 50  # characters, for a review's rating, date, group and marks
_NEUTRAL, _PRAISE, _COMPLAINT, _REQUEST = range(4)  # as in reviews.js


class PageReviews:
    """All reviews, or a sample if they are too many, and the links that select among them."""

    def __init__(self, figures: Mapping[str, Any], evidence: Evidence) -> None:
        self._figures, self._evidence = figures, evidence
        themes, reviews = figures["themes"], evidence.reviews
        names = [*figures["top_themes"], *(theme["name"] for theme in themes), GENERAL, None]
        self._themes = {name: number for number, name in enumerate(dict.fromkeys(names))}
        issues = [(t["name"], i["name"], i["request"]) for t in themes for i in t["issues"]]
        self._issues = {issue: number for number, issue in enumerate(issues)}
        self._lines = dict(zip(reviews.rows, reviews.lines or reviews.rows, strict=True))
        self.line_word = "line" if reviews.lines else "row"
        # The reviews are ordered by a hash of their texts, so the first ones are a fair sample.
        fitting = bisect_right(list(accumulate(len(t) + _OVERHEAD for t in reviews.texts)), ROOM)
        quoted = {q["row"] for t in themes for own in t["quotes"].values() for q in own}
        self._kept = [n for n, row in enumerate(reviews.rows) if n < fitting or row in quoted]

    def __len__(self) -> int:
        return len(self._kept)

    def line(self, row: int) -> int:
        """Return a review's line as a spreadsheet numbers it, or its row if there is none."""
        return self._lines[row]

    def link(
        self, theme: str | None = None, issue: Mapping[str, Any] | None = None, **filters: object
    ) -> str:
        """Return the address of a theme's or an issue's reviews. `filters` name other controls."""
        if theme is not None:
            filters["theme"] = self._themes[theme]
        if issue is not None:
            filters["issue"] = self._issues[theme, issue["name"], issue.get("request", True)]
        return "#reviews?" + urlencode({k: v for k, v in filters.items() if v is not None})

    def packed(self) -> str:
        """Return what reviews.js reads: JSON, gzipped, in base 64."""
        reviews, figures = self._evidence.reviews, self._figures
        marks: dict[int, list[tuple[int, ...]]] = {number: [] for number in self._kept}
        for theme, opinions in self._evidence.opinions.items():
            for opinion in opinions:
                if opinion.review in marks:
                    marks[opinion.review].append(self._mark(theme, opinion))
        columns: dict[str, Sequence[object] | None] = {
            "lines": reviews.lines or reviews.rows,
            "texts": reviews.texts,
            "ratings": reviews.ratings,
            "dates": reviews.dates,
            "groups": reviews.groups,
        }
        content = {name: own and [own[n] for n in self._kept] for name, own in columns.items()} | {
            "marks": list(marks.values()),
            "themes": [{GENERAL: "overall", None: "no theme"}.get(n, n) for n in self._themes],
            "topThemes": len(figures["top_themes"]),
            "issues": [(self._themes[theme], name) for theme, name, _ in self._issues],
            "rating": figures["rating"],
            "unhappy": (figures["explained"] or {}).get("limit"),
            "lineWord": self.line_word,
        }
        text = json.dumps(content, ensure_ascii=False, separators=(",", ":"), default=str)
        return base64.b64encode(gzip.compress(text.encode(errors="replace"), 4, mtime=0)).decode()

    def _mark(self, theme: str | None, opinion: Opinion) -> tuple[int, ...]:
        """Return an opinion's theme, feeling, issue or -1, and the start and end of its words."""
        feeling = _PRAISE if opinion.label == self._evidence.polarities["positive"] else _NEUTRAL
        if opinion.label == self._evidence.polarities["negative"]:
            feeling = _REQUEST if opinion.request else _COMPLAINT
        issue = self._issues.get((theme, opinion.issue, opinion.request), -1)
        place = opinion.statement or (opinion.start or 0, opinion.end or 0)
        return self._themes[theme], feeling, issue, *place
