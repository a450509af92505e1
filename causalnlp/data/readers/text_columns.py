"""Telling which columns of a table hold its texts, from their names and their cells."""

import re
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from causalnlp.data.cell_values import is_empty
from causalnlp.data.readers.reader import Row, column_key
from causalnlp.errors import UserError

TEXT_ALIASES = ("sentence", "review", "review_text")
"""The names that stand for `text` in any file."""
TEXT_NAMES = (
    *("text", *TEXT_ALIASES, "reviews", "review_body", "body", "content"),
    *("comment", "comments", "comment_text", "feedback", "message", "tweet", "utterance"),
)
"""The usual names of a column of texts."""
TEXT_KEYS = frozenset(map(column_key, TEXT_NAMES))

_LIKELY = re.compile("review|comment|text|body|content|feedback")
# A name with one of these words says that its column holds something other than the text.
_OTHER = re.compile(
    r"(title|headline|summary|subject|reply|response|name|author|reviewer|date|time|rating"
    r"|location|address|url|link|\bid)s?\b|^(reply|response)"
)
_NESTING = re.compile(r"\.(?=[^\W\d])")  # as in author.name, but not in a sentence or Q1.2
_OTHERS_OBJECT = re.compile("reply|response|developer|owner|author|reviewer|product|parent")
_SIDES = (
    re.compile(r"\b(pros?|positives?|liked?|advantages?)\b"),
    re.compile(r"\b(cons?|negatives?|disliked?|disadvantages?)\b"),
)
# Scripts without spaces have about two characters in a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|\S*[^\W\d_]\S*")
_NO_TEXT = {"yes", "no", "y", "n", "true", "false", "na", "n/a", "nan", "null", "none"}
_SAMPLE = 1000  # distinct cells


def text_columns(columns: Mapping[str, Sequence[Any]]) -> list[str]:
    """Return the columns of words with a usual name, the columns of prose, or the only column."""
    words = {name: mean_words(cells) for name, cells in columns.items()}
    return [
        name
        for name, cells in columns.items()
        if words[name]
        and (
            len(columns) == 1
            or column_key(name) in TEXT_KEYS
            or _is_prose(name, cells, words[name])
        )
    ]


def find_text_columns(columns: Mapping[str, Sequence[Any]], source: str, option: str) -> list[str]:
    """Return the one column that holds the texts, or a pair such as pros and cons, or none.

    If there are several others, the error tells the user to choose with `option`.
    """
    fitting: list[str] = []
    for name in text_columns(columns):
        if all(columns[name] != columns[other] for other in fitting):
            fitting.append(name)
    sides = [
        [name for name in columns if side.search(name_in_words(name)) and mean_words(columns[name])]
        for side in _SIDES
    ]
    pair = [name for name in columns if [name] in sides]
    if len(pair) == 2 and (
        set(fitting) <= set(pair) if fitting else all(mean_words(columns[n]) > 1 for n in pair)
    ):
        return pair
    if len(fitting) > 1:
        listed = ", ".join(f"'{name}' ({_example(columns[name])})" for name in fitting)
        raise UserError(
            f"{source}: several columns hold prose: {listed}. Which has the texts? Name it with "
            f"{option}NAME. To read several as one text, give {option}NAME,NAME."
        )
    return fitting


def cells_by_column(rows: Iterable[Row]) -> dict[str, list[Any]]:
    """Return the cells of each column that any row has."""
    cells: dict[str, list[Any]] = {}
    for row in rows:
        for column, value in row.values.items():
            cells.setdefault(str(column), []).append(value)
    return cells


def _example(cells: Sequence[Any]) -> str:
    text = next(" ".join(c.split()) for c in cells if isinstance(c, str) and not is_empty(c))
    return repr(text if len(text) <= 40 else f"{text[:40]}…")


def mean_words(cells: Sequence[Any]) -> float:
    """Return how many words a column's distinct cells have. Numbers, or yes and no, give 0."""
    texts = sorted({cell[:500] for cell in cells if isinstance(cell, str) and not is_empty(cell)})
    sample = texts[:: len(texts) // _SAMPLE + 1]
    counts = [len(_WORD.findall(text)) for text in sample if text.strip().lower() not in _NO_TEXT]
    return fmean(counts) if 2 * counts.count(0) < len(counts) else 0


def name_in_words(name: str) -> str:
    """Return a column's name in lower case, with spaces where it has `_` or a new capital."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()


def _is_prose(name: str, cells: Sequence[Any], words: float) -> bool:
    *outer, spaced = _NESTING.split(name_in_words(name))
    if any(map(_OTHERS_OBJECT.search, outer)):
        return False
    if outer and column_key(spaced) in TEXT_KEYS:
        return True
    if _OTHER.search(spaced) and len(spaced.split()) <= 3:  # a longer one is a survey's question
        return False
    if _LIKELY.search(spaced):
        return words >= 2
    texts = [cell for cell in cells if isinstance(cell, str) and not is_empty(cell)]
    return words >= 4 and 5 * len(set(texts)) > len(texts)  # products' names are few, and repeat
