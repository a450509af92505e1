"""Finding where a text mentions a term."""

import re
from typing import Literal

Doubt = Literal["moved", "absent", "several"]

# Of a script that has spaces between its words. Slow to compile, so no term's pattern holds it.
_LETTER = re.compile(r"[^\W\u0e00-\u0eff\u3040-\u9fff]")


def mentions(text: str, term: str) -> list[tuple[int, int]]:
    """Each place where the term stands as whole words, in any letter case."""
    found: list[tuple[int, int]] = []
    for match in re.finditer(f"(?=({_pattern(term)}))", text, re.IGNORECASE):
        start, end = match.span(1)
        overlaps = found and start < found[-1][1]
        joined_before = start > 0 and _LETTER.match(term[0]) and _LETTER.match(text, start - 1)
        joined_after = _LETTER.match(term[-1]) and _LETTER.match(text, end)
        if not (overlaps or joined_before or joined_after):
            found.append((start, end))
    return found


def locate(
    text: str,
    term: str,
    start: int | None = None,
    end: int | None = None,
    ordinal: int | None = None,
) -> tuple[tuple[int, int] | None, Doubt | None]:
    """The term's characters in the text, and what is doubtful about them, if anything.

    Offsets that give the term are kept, and so is an `ordinal`, which counts exact occurrences from
    0 as SetFit does. Otherwise it is looked for in any letter case, whole words first: nearest to
    the offsets if there are any, or else the first match.
    """
    pattern = _pattern(term)
    if start is not None and end is not None and 0 <= start < end <= len(text):
        given = re.fullmatch(rf"\s*({pattern})\s*", text[start:end], re.IGNORECASE)
        if given:
            return (start + given.start(1), start + given.end(1)), None
    if start is None and ordinal is not None:
        exact = [match.span() for match in re.finditer(re.escape(term), text)]
        if ordinal in range(len(exact)):
            return exact[ordinal], None
    found = mentions(text, term) or [m.span() for m in re.finditer(pattern, text, re.IGNORECASE)]
    if not found:
        return None, "absent"
    if start is None:
        return found[0], "several" if len(found) > 1 else None
    nearest = min(found, key=lambda span: abs(span[0] - start))
    return nearest, None if end is None and nearest[0] == start else "moved"


def _pattern(term: str) -> str:
    return r"\s+".join(map(re.escape, term.split()))
