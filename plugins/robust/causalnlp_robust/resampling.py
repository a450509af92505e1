"""Context resampling: a backdoor adjustment by sampling."""

import logging
from collections.abc import Sequence
from random import Random
from typing import Annotated

from pydantic import Field, PositiveInt

import causalnlp
from causalnlp import Example, Graph, Intervention, Preparation
from causalnlp_robust.editing import require_aspects
from causalnlp_robust.joining import Donors, join

log = logging.getLogger("causalnlp.robust")


class ContextResampling(Intervention):
    """Joins training sentences about other aspects to a review, afresh each epoch.

    Their labels are drawn evenly, so what is said of other aspects tells nothing of the target.
    """

    class Options(causalnlp.Options):
        probability: Annotated[float, Field(ge=0, le=1)] = 0.5
        sentences: PositiveInt = 2
        """At most this many are joined."""
        max_words: PositiveInt = 14
        """Of a sentence that is joined."""

    imitates = ("adddiff",)

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        require_aspects(graph.task)

    def examples(self, examples: Sequence[Example], random: Random) -> Sequence[Example]:
        donors = Donors(examples, self.options.max_words)

        def resampled(example: Example) -> Example:
            for _ in range(random.randint(1, self.options.sentences)):
                if donor := donors.draw(example, donors.labels, random):
                    example = join(example, donor, random, before=random.random() < 0.5)
            return example

        chance = self.options.probability
        return [resampled(example) if random.random() < chance else example for example in examples]

    def prepare(self, preparation: Preparation) -> None:
        if not Donors(preparation.examples, self.options.max_words).labels:
            log.warning(
                "context_resampling cannot apply: no training text has %d words or fewer. "
                "Raise interventions.context_resampling.max_words.",
                self.options.max_words,
            )
