"""Having a model read the reviews statement by statement."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from causalnlp import Classifier
from causalnlp.toolkit import Progress
from causalnlp_reviews.analysis.quotes import Opinion
from causalnlp_reviews.analysis.reading_opinions import in_parts
from causalnlp_reviews.statements.matching import REQUEST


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
    classifier: Classifier, texts: Sequence[str], complaint: str, progress: Progress
) -> Statements:
    """Read each review once. A request gets the label `complaint`."""
    statements, vectors = [], []
    readings = (
        reading
        for part in in_parts(texts, "reading reviews", progress)
        for reading in classifier.read(part)
    )
    for review, (text, reading) in enumerate(zip(texts, readings, strict=True)):
        named = [mention for mention in reading.mentions if mention.start is not None]
        for start, end, label, chances, flags, vector in reading.statements:
            assert start is not None and end is not None and vector is not None
            label = complaint if REQUEST in flags else label
            whole = Opinion(
                review, None, None, None, label, chances[label], (start, end), REQUEST in flags
            )
            aspects = []
            while named and (named[0].start or 0) < end:
                first, last, own, chances, *_ = named.pop(0)
                own = complaint if whole.request else own
                placed = whole._replace(term=text[first:last], start=first, end=last)
                aspects.append(placed._replace(label=own, confidence=chances[own]))
            statements.append(Statement(text[start:end], whole, aspects))
            vectors.append(vector.astype(np.float16))
    return Statements(statements, np.array(vectors))
