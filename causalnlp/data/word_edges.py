"""Moving the ends of the spans that a model has tagged to the ends of words."""

from collections.abc import Iterable

import regex

from causalnlp.data.emoji import emoji_places
from causalnlp.data.spans import Place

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
