"""Finding where a text mentions a term."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Literal
from unicodedata import normalize

Doubt = Literal["moved", "absent", "several"]
Place = tuple[int, int]

# Of a script that has spaces between its words. Slow to compile, so no term's pattern holds it.
_LETTER = re.compile(r"[^\W\u0e00-\u0eff\u3040-\u9fff]")
# Of the Latin, Greek or Cyrillic script. Korean, Arabic and others attach particles to a word.
_ALPHABETIC = re.compile(r"(?=[^\W\d_])[\0-\u052f\u1e00-\u1fff]")
_PLURAL = re.compile(r"(?:s|(?<=[osxzh])es)(?![^\W\d_])", re.IGNORECASE)
_QUOTES = ("'\u2018\u2019\u02bc", '"\u201c\u201d')  # each as typed, and as editors replace it


def mentions(text: str, term: str) -> list[Place]:
    """Return each place where the term stands as whole words, in any letter case."""
    return _whole_words(text, term, _lenient_pattern(term))


def locate(
    text: str,
    term: str,
    start: int | None = None,
    end: int | None = None,
    ordinal: int | None = None,
    *,
    for_hash: bool = False,
) -> tuple[Place | None, Doubt | None]:
    """Return the term's characters in the text, and what is doubtful about them, if anything.

    Offsets that give the term are kept, in any of their `_readings`. So is an `ordinal`, which
    counts exact occurrences from 0 as SetFit does. Otherwise the term is looked for in any letter
    case, whole words first: nearest to the offsets, or else the first match. It may have a plural
    ending, but it is not found inside another word.

    With `for_hash`, it gives the place that goes into a row's hash, by which stored runs are
    matched. So that must never change. It takes a match inside a word too, and a line end as it is.
    """
    if start is not None and end is not None and 0 <= start < end:
        for place in islice(_readings(text, start, end), 2 if for_hash else None):
            if given := _at(text, term, place):
                return given, None
    if start is None and ordinal is not None:
        exact = [match.span() for match in re.finditer(re.escape(term), text)]
        if ordinal in range(len(exact)):
            return exact[ordinal], None
    as_typed = r"\s+".join(map(re.escape, term.split()))
    found = (
        _whole_words(text, term, as_typed)
        or mentions(text, term)
        or [
            match.span()
            for match in re.finditer(_lenient_pattern(term), text, re.IGNORECASE)
            if for_hash or not _is_inside_a_word(text, *match.span())
        ]
    )
    if not found:
        return None, "absent"
    if start is None:
        return found[0], "several" if len(found) > 1 else None
    nearest = min(found, key=lambda span: abs(span[0] - start))
    return nearest, None if end is None and nearest[0] == start else "moved"


def marked_span(text: str, start: int, end: int) -> Place | None:
    """Return the characters that offsets without a term mark, or None if they are past the end.

    They count characters, unless only another of their `_readings` gives whole words.
    """
    possible = [place for place in _readings(text, start, end) if place and place[1] <= len(text)]
    whole = [place for place in possible if is_whole_words(text, *place)]
    return next(iter(whole or possible), None)


def is_whole_words(text: str, start: int, end: int) -> bool:
    """Return whether some characters begin and end where words do."""
    marked = text[start:end]
    return marked == marked.strip() and not _cuts_a_word(text, marked, start, end)


def _at(text: str, term: str, place: Place | None) -> Place | None:
    """Return the place without the white space at its ends, if the term stands there."""
    if place is None or place[1] > len(text):
        return None
    marked = text[place[0] : place[1]]
    if marked == term:
        return place
    match = re.fullmatch(rf"\s*({_lenient_pattern(term)})\s*", marked, re.IGNORECASE)
    return (place[0] + match.start(1), place[0] + match.end(1)) if match else None


def _readings(text: str, start: int, end: int) -> Iterator[Place | None]:
    """Yield the characters that offsets mean, for each way in which annotation tools count.

    They count characters or UTF-16 units, and a Windows line end as two characters or as one.
    """
    yield start, end
    yield _from_utf16(text, start, end)
    if "\r\n" in text:
        line_ends = [match.start() - n for n, match in enumerate(re.finditer("\r\n", text))]
        for place in (start, end), _from_utf16(text.replace("\r\n", "\n"), start, end):
            if place:
                first, last = (edge + bisect_left(line_ends, edge) for edge in place)
                yield first, last


def _from_utf16(text: str, start: int, end: int) -> Place | None:
    """Return the characters that offsets in UTF-16 units give. Browsers count an emoji as two."""
    units = text.encode("utf-16-le", "surrogatepass")
    if 2 * end > len(units):
        return None
    try:
        return len(units[: 2 * start].decode("utf-16-le")), len(
            units[: 2 * end].decode("utf-16-le")
        )
    except UnicodeDecodeError:
        return None


def _whole_words(text: str, term: str, pattern: str) -> list[Place]:
    found: list[Place] = []
    for match in re.finditer(f"(?=({pattern}))", text, re.IGNORECASE):
        start, end = match.span(1)
        overlaps = found and start < found[-1][1]
        if not (overlaps or _cuts_a_word(text, term, start, end)):
            found.append((start, end))
    return found


def _cuts_a_word(text: str, term: str, start: int, end: int) -> bool:
    joined_before = start > 0 and _LETTER.match(term[0]) and _LETTER.match(text, start - 1)
    return bool(joined_before or (_LETTER.match(term[-1]) and _LETTER.match(text, end)))


def _is_inside_a_word(text: str, start: int, end: int) -> bool:
    """Return whether a match is part of another word: "tea" is in "steak", but not in "teas"."""

    def is_joined(edge: int) -> bool:
        return edge > 0 and all(_ALPHABETIC.match(text, place) for place in (edge - 1, edge))

    return is_joined(start) or (is_joined(end) and not _PLURAL.match(text, end))


@lru_cache(maxsize=512)
def _lenient_pattern(term: str) -> str:
    """Return a pattern for the term with any spacing, any quotes, and accents composed or not."""

    def either_form(character: str) -> str:
        for quotes in _QUOTES:
            if character in quotes:
                return f"[{quotes}]"
        decomposed = normalize("NFD", character)
        if decomposed == character:
            return re.escape(character)
        return f"(?:{re.escape(character)}|{re.escape(decomposed)})"

    def word_pattern(word: str) -> str:
        pattern = "".join(map(either_form, normalize("NFC", word)))
        return pattern if re.fullmatch(pattern, word) else f"(?:{pattern}|{re.escape(word)})"

    return r"\s+".join(map(word_pattern, term.split()))
