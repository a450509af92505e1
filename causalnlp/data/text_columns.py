"""Telling which columns of a table hold its texts, from their names and their cells."""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from causalnlp.data.cell_values import is_empty
from causalnlp.data.readers.reader import column_key
from causalnlp.data.tasks import TEXT_CLASSIFICATION

TEXT_NAMES = (
    *("text", *TEXT_CLASSIFICATION.aliases["text"], "reviews", "review_body", "body", "content"),
    *("comment", "comments", "comment_text", "feedback", "message", "tweet", "utterance"),
)
"""The usual names of a column of texts."""

_USUAL_KEYS = set(map(column_key, TEXT_NAMES))
_LIKELY = re.compile("review|comment|text|body|content|feedback")
# A name with one of these words says that its column holds something other than the text.
_OTHER = re.compile(
    r"(title|headline|summary|subject|reply|response|name|author|reviewer|date|time|rating"
    r"|location|address|url|link|\bid)s?\b|^(reply|response)"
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
            or column_key(name) in _USUAL_KEYS
            or _is_prose(name, cells, words[name])
        )
    ]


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
    spaced = name_in_words(name)
    if _OTHER.search(spaced) and len(spaced.split()) <= 3:  # a longer one is a survey's question
        return False
    if _LIKELY.search(spaced):
        return words >= 2
    texts = [cell for cell in cells if isinstance(cell, str) and not is_empty(cell)]
    return words >= 4 and 5 * len(set(texts)) > len(texts)  # products' names are few, and repeat
