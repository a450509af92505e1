"""Having a model read the reviews statement by statement."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from causalnlp import Classifier
from causalnlp.toolkit import Progress
from causalnlp_reviews.analysis.quotes import Opinion
from causalnlp_reviews.analysis.reading_opinions import in_parts
from causalnlp_reviews.statements.matching import REQUEST

_SURE = 0.6  # the probability from which praise or a complaint counts. It was chosen on dev sets


class Statement(NamedTuple):
    """One statement of a review."""

    text: str
    opinion: Opinion
    """Its own opinion, which has no term."""
    aspects: list[Opinion]
    """The opinions on the aspects that start in it."""


class Statements(NamedTuple):
    """All statements, in the order of the reviews."""

    each: list[Statement]
    vectors: NDArray[Any]
    """(statements, width), in half precision."""


def read_statements(
    classifier: Classifier, texts: Sequence[str], polarities: Mapping[str, str], progress: Progress
) -> Statements:
    """Read each review once. A request counts as a complaint, and a doubtful feeling as none."""
    statements, vectors = [], []

    def counted(label: str, chances: Mapping[str, float], request: bool) -> str:
        if request:
            return polarities["negative"]
        others = [each for each in chances if each not in polarities.values()]
        is_doubtful = label not in others and chances[label] < _SURE
        return max(others, key=chances.__getitem__) if others and is_doubtful else label

    readings = (
        reading
        for part in in_parts(texts, "reading reviews", progress)
        for reading in classifier.read(part)
    )
    for review, (text, reading) in enumerate(zip(texts, readings, strict=True)):
        named = [mention for mention in reading.mentions if mention.start is not None]
        for start, end, label, chances, flags, vector in reading.statements:
            assert start is not None and end is not None and vector is not None
            label = counted(label, chances, REQUEST in flags)
            whole = Opinion(
                review, None, None, None, label, chances[label], (start, end), REQUEST in flags
            )
            aspects = []
            while named and (named[0].start or 0) < end:
                first, last, own, chances, *_ = named.pop(0)
                own = counted(own, chances, whole.request)
                placed = whole._replace(term=text[first:last], start=first, end=last)
                aspects.append(placed._replace(label=own, confidence=chances[own]))
            statements.append(Statement(text[start:end], whole, aspects))
            vectors.append(vector.astype(np.float16))
    return Statements(statements, np.array(vectors))
