"""Choosing the sentences that show best what reviews say of a theme."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

QUOTES = 3
_SAMPLE = 300  # reviews, among which the quotes are chosen
_FEW = 10  # reviews. Among so few, each one is a fair part of the evidence
_LEAST_SHARE = 0.025  # of the reviews, that a further quote stands for
_REPEAT = 0.6  # the cosine from which a quote only repeats another
_TELLING = 7  # words. Shorter quotes are chosen less readily
WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_CONTEXT = 110  # characters on each side
SENTENCE_END = re.compile(r"[.!?]+(?=\s|$)|\n|[。！？]")  # noqa: RUF001


class Opinion(NamedTuple):
    """What one review says of one aspect, or in one statement."""

    review: int
    """The review's position."""
    term: str | None
    start: int | None
    end: int | None
    label: str
    confidence: float
    statement: tuple[int, int] | None = None
    """Where its statement starts and ends, if the model reads statements."""
    request: bool = False
    fit: float = 1.0
    """The higher, the more clearly it is about the theme that it is filed under."""
    issue: str | None = None


def quote(text: str, start: int | None, end: int | None) -> dict[str, str]:
    """Return the sentence around a span, as `before`, `aspect` and `after`. Long ones are cut."""
    if start is None or end is None:
        return {"before": "", "aspect": "", "after": _cut_after(text, 2 * _CONTEXT)}
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT + 1]
    if stops := list(SENTENCE_END.finditer(before + "x")):
        before = before[stops[-1].end() :].lstrip()
    elif start > _CONTEXT:
        before = "… " + before.partition(" ")[2]
    stop = SENTENCE_END.search(after)
    after = after[: stop.end()].rstrip() if stop else _cut_after(after, _CONTEXT)
    return {"before": before, "aspect": text[start:end], "after": after}


def quote_of(text: str, opinion: Opinion) -> dict[str, str]:
    """Return an opinion's statement, or else its sentence, in the form of `quote`."""
    if opinion.statement is None:
        return quote(text, opinion.start, opinion.end)
    first, last = opinion.statement
    start, end = (first, first) if opinion.term is None else (opinion.start, opinion.end)
    return {"before": text[first:start], "aspect": text[start:end], "after": text[end:last]}


def typical(
    opinions: Iterable[Opinion], texts: Sequence[str], rows: Sequence[int]
) -> list[dict[str, Any]]:
    """Return a few quotes, each of which is like many of the opinions and unlike the other quotes.

    The next quote is always the one that stands for most of those not yet stood for. One that
    stands for hardly any but itself, as a rare misreading does, is not shown.
    """
    surest = {opinion.review: opinion for opinion in sorted(opinions, key=_sureness)}
    sample = [surest[review] for review in sorted(surest)[:_SAMPLE]]  # the order is as if random
    if not sample:
        return []
    parts = [quote_of(texts[opinion.review], opinion) for opinion in sample]
    said = [words_of("".join(each.values())) for each in parts]
    likeness = _likeness(said)
    merit = np.array([_sureness(opinion) for opinion in sample]).clip(min=1e-6)
    merit *= [min(len(words) / _TELLING, 1) for words in said]
    least = max(_LEAST_SHARE * len(sample), 1.5 if len(sample) > _FEW else 0.3)
    quotes: list[dict[str, Any]] = []
    covered = np.zeros(len(sample))
    while len(quotes) < QUOTES:
        gains = (likeness - covered).clip(min=0).sum(axis=1)
        fits = (covered < _REPEAT) & ((gains >= least) | (not quotes))
        if not fits.any():
            break
        best = int(np.where(fits, gains * merit, -1).argmax())
        quotes.append({"row": rows[sample[best].review], **parts[best]})
        covered = np.maximum(covered, likeness[best])
    return quotes


def words_of(text: str) -> list[str]:
    """Return a text's words in lower case. A Chinese or Japanese character counts as a word."""
    return WORD.findall(text.casefold())


def _sureness(opinion: Opinion) -> float:
    return opinion.confidence * opinion.fit


def _likeness(said: Sequence[list[str]]) -> NDArray[Any]:
    """Return the cosine of each two statements' words, in which rare words weigh more."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

    def stems(words: list[str]) -> list[str]:
        telling = [word for word in words if word not in ENGLISH_STOP_WORDS and len(word) > 1]
        return [word[:5] for word in telling or words] or [""]

    table = TfidfVectorizer(analyzer=stems, binary=True).fit_transform(said)
    return (table @ table.T).toarray()


def _cut_after(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0] + " …"
