"""Telling that two English words are the singular and the plural of one noun."""

from functools import cache, lru_cache
from typing import Any


@lru_cache(maxsize=2**17)
def noun_key(word: str) -> str:
    """Return what a lower-case noun's singular and plural share. It need not be a word."""
    if not (len(word) > 2 and word.isascii() and word.isalpha()):
        return word
    # inflect takes any word for a plural ("lens" gives "len"), and knows only most endings
    # ("smoothies" gives "smoothy"). Both forms meet if they go there twice and back again.
    english = _english()
    for _ in range(2):
        word = english.singular_noun(word) or word
    return english.plural_noun(word)


@cache
def _english() -> Any:
    from unittest.mock import patch

    # To check its arguments' types, inflect would parse its own source for two seconds.
    with patch("typeguard.typechecked", lambda function: function):
        import inflect
    return inflect.engine()
