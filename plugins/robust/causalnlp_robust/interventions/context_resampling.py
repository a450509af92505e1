"""Context resampling: a backdoor adjustment by sampling."""

import logging
from collections.abc import Sequence
from random import Random
from typing import Annotated

from pydantic import Field, PositiveInt

from causalnlp import Example, Graph, Intervention, Preparation
from causalnlp_robust.english.category_labels import Categories, find_categories
from causalnlp_robust.english.donors import Donors
from causalnlp_robust.english.joining import join
from causalnlp_robust.english.text_edits import require_aspects
from causalnlp_robust.label_roles import Absence

log = logging.getLogger("causalnlp.robust")


class ContextResampling(Intervention):
    """Joins training sentences about other aspects to a review, afresh each epoch.

    Their labels are drawn evenly, so what is said of other aspects tells nothing of the target.
    With fixed categories, a sentence comes from a text whose labels show that it says nothing of
    the target.
    """

    class Options(Absence):
        probability: Annotated[float, Field(ge=0, le=1)] = 0.5
        sentences: PositiveInt = 2
        """At most this many are joined."""
        max_words: PositiveInt = 14
        """Of a sentence that is joined."""
        excerpts: bool = False
        """Whether sentences and clauses are also drawn out of longer texts."""

    imitates = ("adddiff",)

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        require_aspects(graph.task)
        self.absent = options.absent_among(graph.labels)
        self.categories: Categories | None = None

    def examples(self, examples: Sequence[Example], random: Random) -> Sequence[Example]:
        donors = self._donors(examples)

        def resampled(example: Example) -> Example:
            for _ in range(random.randint(1, self.options.sentences)):
                if donor := donors.draw(example, donors.labels, random):
                    example = join(example, donor, random, before=random.random() < 0.5)
            return example

        chance = self.options.probability
        return [resampled(example) if random.random() < chance else example for example in examples]

    def prepare(self, preparation: Preparation) -> None:
        examples = preparation.examples
        self.categories = find_categories(examples, self.absent)
        donors = self._donors(examples)
        if not donors.labels:
            advice = "" if self.options.excerpts else ", or set its option excerpts=true"
            log.warning(
                "context_resampling cannot apply: no training text of %d words or fewer can stand "
                "beside another. Raise interventions.context_resampling.max_words%s.",
                self.options.max_words, advice,
            )  # fmt: skip
        elif not any(donors.draw(example, donors.labels, Random(0)) for example in examples):
            log.warning(
                "context_resampling cannot apply: the labels do not show that any short text is "
                "about other aspects alone. If a label means 'not mentioned', name it with "
                "interventions.context_resampling.absent=LABEL."
            )

    def _donors(self, examples: Sequence[Example]) -> Donors:
        max_words, cut = self.options.max_words, self.options.excerpts
        return Donors(examples, max_words, cut=cut, categories=self.categories)
