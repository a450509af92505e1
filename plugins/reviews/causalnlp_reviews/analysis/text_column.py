"""Finding the column that holds the reviews, from the names and the cells of a whole file."""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from causalnlp import UserError
from causalnlp.toolkit import ASPECT_SENTIMENT, column_key, is_empty

USUAL_NAMES = (
    *ASPECT_SENTIMENT.aliases["text"],
    *("reviews", "review_body", "body", "comment", "comments", "content", "feedback"),
)
_USUAL_KEYS = {"text", *map(column_key, USUAL_NAMES)}
_LIKELY = re.compile("review|comment|text|body|content|feedback")
# A name with one of these words says that its column holds something other than the review.
_OTHER = re.compile(
    r"(title|headline|summary|subject|reply|response|name|author|reviewer|date|time|rating"
    r"|location|address|url|link|\bid)s?\b|^(reply|response)"
)
# Scripts without spaces have about two characters in a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|\S*[^\W\d_]\S*")
_NO_TEXT = {"yes", "no", "y", "n", "true", "false", "na", "n/a", "nan", "null", "none"}
_SAMPLE = 1000  # distinct cells


def find_text_column(columns: Mapping[str, Sequence[Any]], source: str) -> str | None:
    """Return the one column that can hold the reviews, if any. Several are an error.

    That is a column of words with a usual name, a column of prose, or the only column.
    """
    words = {name: mean_words(cells) for name, cells in columns.items()}
    fitting = [
        name
        for name, cells in columns.items()
        if words[name]
        and (
            len(columns) == 1
            or column_key(name) in _USUAL_KEYS
            or _is_prose(name, cells, words[name])
        )
    ]
    if len(fitting) > 1:
        listed = ", ".join(f"'{name}' ({_example(columns[name])})" for name in fitting)
        raise UserError(
            f"{source}: several columns hold prose: {listed}. Which has the reviews? "
            "Name it with --text."
        )
    return fitting[0] if fitting else None


def mean_words(cells: Sequence[Any]) -> float:
    """Return how many words a column's distinct cells have. Numbers, or yes and no, give 0."""
    texts = sorted({cell[:500] for cell in cells if isinstance(cell, str) and not is_empty(cell)})
    sample = texts[:: len(texts) // _SAMPLE + 1]
    counts = [len(_WORD.findall(text)) for text in sample if text.strip().lower() not in _NO_TEXT]
    return fmean(counts) if 2 * counts.count(0) < len(counts) else 0


def _is_prose(name: str, cells: Sequence[Any], words: float) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()
    if _OTHER.search(spaced) and len(spaced.split()) <= 3:  # a longer one is a survey's question
        return False
    if _LIKELY.search(spaced):
        return words >= 2
    texts = [cell for cell in cells if isinstance(cell, str) and not is_empty(cell)]
    return words >= 4 and 5 * len(set(texts)) > len(texts)  # products' names are few, and repeat


def _example(cells: Sequence[Any]) -> str:
    text = next(" ".join(c.split()) for c in cells if isinstance(c, str) and not is_empty(c))
    return repr(text if len(text) <= 40 else f"{text[:40]}…")
