"""Keeping what could identify a writer out of findings that are shared without their texts."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from causalnlp_reviews.analysis.evidence import ByTheme
from causalnlp_reviews.analysis.quotes import WORD, Opinion, words_of
from causalnlp_reviews.analysis.themes import Themes

FEWEST_USERS = 5
"""A word stays in an issue's name only if this many reviews use it."""


def without_rare_words(
    texts: Sequence[str], opinions: ByTheme, terms: Themes
) -> tuple[ByTheme, Themes]:
    """Return the opinions and each theme's terms without numbers and rare words, such as names.

    An issue is named by a statement, and a term is a few words of one, so both would otherwise
    quote a review. The counts stay as they are.
    """
    users = Counter(word for text in texts for word in set(words_of(text)))

    def is_usual(word: str) -> bool:
        return users[word.casefold()] >= FEWEST_USERS and not any(map(str.isdigit, word))

    @cache
    def masked(text: str) -> str:
        gaps = WORD.sub(lambda word: word[0] if is_usual(word[0]) else "…", text)
        return re.sub(r"…(\W*…)+", "…", gaps)

    def blanked(own: Sequence[Opinion]) -> list[Opinion]:
        names: dict[str | None, str | None] = {None: None}
        for issue in sorted({opinion.issue for opinion in own if opinion.issue}):
            name = masked(issue)
            while name in names.values():  # two issues must not become one
                name += "…"
            names[issue] = name
        return [o._replace(term=o.term and masked(o.term), issue=names[o.issue]) for o in own]

    return (
        {theme: blanked(own) for theme, own in opinions.items()},
        {theme: [term for term in own if masked(term) == term] for theme, own in terms.items()},
    )
