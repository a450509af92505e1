"""Where words end: setting emoji apart from them, and widening tagged spans to whole words."""

from collections.abc import Iterable
from itertools import pairwise

import regex

from causalnlp.data.spans import Place

# One emoji or symbol, with its skin tone and the like. A degree sign belongs to its number, and
# U+FFFD stands for a damaged letter.
_EMOJI = regex.compile(
    r"(?=[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{So}]|[#*0-9]\ufe0f?\u20e3)(?![°\ufffd])\X"
)


def space_emoji(text: str) -> str:
    """Put a space between each emoji and whatever touches it, as the backbones read a text.

    Args:
        text: Any text. Symbols such as ★ count as emoji.

    Returns:
        The text with the spaces, such as "dirty 😡" for "dirty😡".
    """
    edges = [0, *missing_spaces(text), len(text)]
    return " ".join(text[start:end] for start, end in pairwise(edges))


def missing_spaces(text: str) -> list[int]:
    """Return, in order, the positions before which `space_emoji` puts a space."""
    edges = dict.fromkeys(edge for place in emoji_places(text) for edge in place)
    return [
        edge
        for edge in edges
        if 0 < edge < len(text) and not (text[edge - 1].isspace() or text[edge].isspace())
    ]


def emoji_places(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each emoji."""
    return [] if text.isascii() else [match.span() for match in _EMOJI.finditer(text)]


# A letter, digit or accent, in a script that sets each word apart with spaces.
_LETTER = r"[[\p{L}\p{N}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\ufe0f]]"
_HYPHEN, _APOSTROPHE = r"[\-\u2010\u2011]", r"['\u2019]"
_WORD = regex.compile(rf"{_LETTER}+(?:{_HYPHEN}{_LETTER}+)*", regex.V1)
_LOOSE_START = regex.compile(rf"\s*(?:(?<=\w){_APOSTROPHE}s\b|(?<=\w{_APOSTROPHE})s\b)?\s*")
_BEFORE_S = regex.compile(rf"(?<=\w{_APOSTROPHE})s\b")
_POSSESSIVE = regex.compile(rf"{_APOSTROPHE}s?\s*")


def at_word_edges(text: str, spans: Iterable[Place]) -> list[Place]:
    """Return spans, which come in order, as whole words and without any emoji at their ends.

    A word takes in its accents and its hyphens ("check-in"), but not the "'s" of "the food's
    great". Spans that share a word become one, and so do two with only "'s" between them.
    """
    word_at = {place: word.span() for word in _WORD.finditer(text) for place in range(*word.span())}
    emoji = {place for each in emoji_places(text) for place in range(*each)}
    whole: list[Place] = []
    for tagged_start, tagged_end in spans:
        loose = _LOOSE_START.match(text, tagged_start)
        ends_in_possessive = bool(_BEFORE_S.match(text, tagged_end))
        inside = range(loose.end() if loose else tagged_start, tagged_end - ends_in_possessive)
        kept = [place for place in inside if place not in emoji and not text[place].isspace()]
        if not any(text[place].isalnum() for place in kept):
            continue
        start, _ = word_at.get(kept[0], (kept[0], None))
        _, end = word_at.get(kept[-1], (None, kept[-1] + 1))
        if whole and (start < whole[-1][1] or _POSSESSIVE.fullmatch(text, whole[-1][1], start)):
            start = whole.pop()[0]
        whole.append((start, end))
    return whole
