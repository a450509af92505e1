"""Having a model read the reviews: their opinions on aspects, and their verdicts on the whole."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from causalnlp import Classifier
from causalnlp.toolkit import Progress
from causalnlp_reviews.analysis.quotes import SENTENCE_END, Opinion

_TEXTS_PER_ADVANCE = 1024  # of the progress bar; no fewer than a reader looks ahead
_WORD = re.compile(r"\w+")
_UNDECIDED = ("neutral", "neu", "mixed", "conflict")  # of a category, any other means not mentioned


def read_opinions(
    classifier: Classifier, texts: Sequence[str], polarities: Mapping[str, str], progress: Progress
) -> list[Opinion]:
    """Return the opinions on named aspects or categories, and then the verdicts without a term."""
    assert classifier.task.mention
    inner, outer = classifier.task.mention
    named, unnamed = [], []
    rows = ({outer: text} for part in in_parts(texts, "reading reviews", progress) for text in part)
    for said in classifier.stream(rows):
        label, place = said["prediction"], (said.get("start"), said.get("end"))
        opinion = Opinion(said["row"] - 1, said[inner], *place, label, said["probabilities"][label])
        if opinion.term is None:
            unnamed.append(opinion)
        elif (
            not classifier.categories
            or label in polarities.values()
            or label.casefold() in _UNDECIDED
        ):
            named.append(opinion)
    return [*named, *_verdicts(classifier, texts, named, unnamed, progress)]


def _verdicts(
    classifier: Classifier,
    texts: Sequence[str],
    named: Sequence[Opinion],
    unnamed: Sequence[Opinion],
    progress: Progress,
) -> Iterator[Opinion]:
    """Yield the opinions that name no aspect and come from sentences without one.

    The model gives one such opinion for a whole review, and it often only repeats a named one, as
    for "The lid broke." So the sentences without an aspect are read again, by themselves.
    """
    starts: dict[int, list[int]] = {}
    for opinion in named:
        starts.setdefault(opinion.review, []).append(opinion.start or 0)
    rests, names = {}, _usual_names(texts, named)
    for opinion in unnamed:
        text, own = texts[opinion.review], starts.get(opinion.review, [])
        own += [word.start() for word in _WORD.finditer(text) if word[0].lower() in names]
        if not own:
            yield opinion
        elif rest := _without_aspects(text, own):
            rests[opinion.review] = rest
    order = sorted(rests, key=lambda review: len(rests[review]))  # so that batches pad little
    parts = in_parts([rests[review] for review in order], "reading verdicts", progress)
    rows = ({classifier.task.document: text} for part in parts for text in part)
    replies = classifier.answer(classifier.questions(rows)) if order else ()
    for review, (_, results) in zip(order, replies, strict=True):
        for question, answer in results:
            if answer and question.columns["start"] is None:
                label, probabilities = answer
                assert isinstance(label, str)
                yield Opinion(review, None, None, None, label, probabilities[label])


def _usual_names(texts: Sequence[str], named: Sequence[Opinion]) -> set[str]:
    """Return the words that the model marks as an aspect in most of their occurrences."""
    marked = Counter(opinion.term.lower() for opinion in named if opinion.term)
    written = Counter(w for text in texts for w in _WORD.findall(text.lower()) if w in marked)
    return {word for word, count in written.items() if count < 2 * marked[word]}


def _without_aspects(text: str, starts: Sequence[int]) -> str:
    """Return those sentences of a text in which no aspect starts."""
    ends = [0, *(stop.end() for stop in SENTENCE_END.finditer(text)), len(text)]
    kept = (text[a:b] for a, b in pairwise(ends) if not any(a <= start < b for start in starts))
    return " ".join(each.strip() for each in kept if any(map(str.isalnum, each)))


def in_parts(texts: Sequence[str], title: str, progress: Progress) -> Iterator[Sequence[str]]:
    """Yield the texts a part at a time, under a progress bar."""
    if not texts:
        return
    with progress.bar(title, len(texts)) as advance:
        for start in range(0, len(texts), _TEXTS_PER_ADVANCE):
            yield (part := texts[start : start + _TEXTS_PER_ADVANCE])
            advance(len(part))
