"""The rows that could be labelled, each with what a model says of it."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from causalnlp.data.example import Example
from causalnlp.data.sources import Source
from causalnlp.inference.answering import Result, answer_all, result_of
from causalnlp.inference.classifier import Classifier
from causalnlp.output.progress import Progress
from causalnlp.recipes.layers import Overrides, reading_options

_REPORT_EVERY = 10_000  # predictions


class Candidate(NamedTuple):
    """One row to label."""

    example: Example
    result: Result
    """What `Classifier.predict` gives for it."""

    @property
    def doubt(self) -> float:
        """1 if the two likeliest labels are equally likely, and 0 if one is certain."""
        first, second = heapq.nlargest(2, [*self.result["probabilities"].values(), 0.0])
        return float(1 - (first - second))


def candidates(
    model: Classifier,
    source: Source,
    options: Overrides | None,
    progress: Progress,
    *,
    keep_going: bool,
) -> Iterator[Candidate]:
    """Yield a candidate for each aspect that a source gives, or that the model finds in it.

    An opinion that names no aspect is left out: a table of labels has no way to hold it.
    """
    keep_going = keep_going or reading_options(options).skip_bad
    asked = (q for q in model._questions(source, options, {}, keep_going) if q.example)
    for number, (question, answer) in enumerate(answer_all(model, asked), 1):
        if number % _REPORT_EVERY == 0:
            progress.say(f"predictions so far: {number:,}")
        assert question.example
        if all(question.example.fields.values()):
            result = result_of(question, answer, model.labels)
            yield Candidate(question.example, result)
