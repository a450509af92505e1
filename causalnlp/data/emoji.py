"""Setting emoji apart from words. WordPiece makes one unknown token of a word and its emoji."""

from itertools import pairwise

import regex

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
