"""Choosing the sentences that show best what reviews say of a theme."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

QUOTES = 3
_CONTEXT = 110  # characters on each side
SENTENCE_END = re.compile(r"[.!?]+(?=\s|$)|\n|[。！？]")  # noqa: RUF001


class Opinion(NamedTuple):
    """What one review says of one aspect, or in one statement."""

    review: int
    """The review's position."""
    term: str | None
    start: int | None
    end: int | None
    label: str
    confidence: float
    statement: tuple[int, int] | None = None
    """Where its statement starts and ends, if the model reads statements."""
    request: bool = False
    fit: float = 1.0
    """The higher, the more clearly it is about the theme that it is filed under."""
    issue: str | None = None


def quote(text: str, start: int | None, end: int | None) -> dict[str, str]:
    """Return the sentence around a span, as `before`, `aspect` and `after`. Long ones are cut."""
    if start is None or end is None:
        return {"before": "", "aspect": "", "after": _cut_after(text, 2 * _CONTEXT)}
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT + 1]
    if stops := list(SENTENCE_END.finditer(before + "x")):
        before = before[stops[-1].end() :].lstrip()
    elif start > _CONTEXT:
        before = "… " + before.partition(" ")[2]
    stop = SENTENCE_END.search(after)
    after = after[: stop.end()].rstrip() if stop else _cut_after(after, _CONTEXT)
    return {"before": before, "aspect": text[start:end], "after": after}


def quote_of(text: str, opinion: Opinion) -> dict[str, str]:
    """Return an opinion's statement, or else its sentence, in the form of `quote`."""
    if opinion.statement is None:
        return quote(text, opinion.start, opinion.end)
    first, last = opinion.statement
    start, end = (first, first) if opinion.term is None else (opinion.start, opinion.end)
    return {"before": text[first:start], "aspect": text[start:end], "after": text[end:last]}


def typical(
    opinions: Iterable[Opinion], texts: Sequence[str], rows: Sequence[int]
) -> list[dict[str, Any]]:
    """Return a few quotes of which the model is surest, that do not repeat each other."""
    quotes: list[dict[str, Any]] = []
    seen: dict[int, frozenset[str]] = {}  # each quoted review's words
    for opinion in sorted(opinions, key=lambda opinion: -opinion.confidence * opinion.fit):
        parts = quote_of(texts[opinion.review], opinion)
        words = frozenset(re.findall(r"\w+", "".join(parts.values()).casefold()))
        repeats = any(len(words & old) > 0.7 * min(len(words), len(old)) for old in seen.values())
        if opinion.review not in seen and not repeats:
            seen[opinion.review] = words
            quotes.append({"row": rows[opinion.review], **parts})
        if len(quotes) == QUOTES:
            break
    return quotes


def _cut_after(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0] + " …"
