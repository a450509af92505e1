"""What counts as a word, so that whatever finds, matches or rewrites words agrees."""

import re
from collections.abc import Callable, Iterable

import regex

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTERS = rf"[\w--{_UNSPACED}--\ufe0f]+"
_WORD = regex.compile(rf"{_LETTERS}(?:['\u2019]{_LETTERS})*|(?=\S)\X", regex.V1)
_ASCII_WORD = re.compile(r"\w+(?:'\w+)*|\S", re.ASCII)  # the same, and three times as fast
_GAP_IN_UNSPACED = regex.compile(rf"(?<={_UNSPACED}\p{{M}}*) (?={_UNSPACED})")


def word_places(text: str) -> list[tuple[int, int]]:
    """Find where each word of a text starts and ends.

    A punctuation mark or an emoji is a word, and so is each character of a script without spaces.

    Args:
        text: Any text.

    Returns:
        Each word's first character, and the one after its last.
    """
    return [word.span() for word in (_ASCII_WORD if text.isascii() else _WORD).finditer(text)]


def split_words(text: str) -> list[str]:
    """Split a text into the words that `word_places` finds.

    Args:
        text: Any text.

    Returns:
        The words in lower case, with plain apostrophes.
    """
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text.lower().replace("\u2019", "'"))


def join_words(words: Iterable[str]) -> str:
    """Return words as a phrase, which `split_words` splits into them again."""
    return _GAP_IN_UNSPACED.sub("", " ".join(words))


def holding(phrases: Iterable[str]) -> Callable[[str], bool]:
    """Make a test of whether a text holds any of some words, as `audit` counts them.

    Args:
        phrases: Words, or phrases of several words. Letter case does not matter.

    Returns:
        A function from a text to whether it holds one of them as whole words.
    """
    wanted = [f" {' '.join(words)} " for words in map(split_words, phrases) if words]

    def holds(text: str) -> bool:
        spaced = f" {' '.join(split_words(text))} "
        return any(phrase in spaced for phrase in wanted)

    return holds
