"""Opinion reversal: training on counterfactual reviews."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Annotated

from pydantic import Field

from causalnlp import Example, Graph, Intervention, Preparation, Unsure
from causalnlp_robust.english.reversed_rows import NO_OPPOSITES, Reverser
from causalnlp_robust.english.text_edits import require_aspects
from causalnlp_robust.label_roles import Absence, Opposites

log = logging.getLogger("causalnlp.robust")

_TOO_FEW = 0.02  # of the rows


class OpinionReversal(Intervention):
    """Reverses the opinion on the target, with its label, or those on other aspects, without.

    With the first alone, a model could learn that any negation flips the label. English only.
    """

    class Options(Absence, Opposites):
        probability: Annotated[float, Field(ge=0, le=1)] = 0.5
        """Of trying to reverse the target's opinion."""
        others: Annotated[float, Field(ge=0, le=1)] = 0.5
        """In the remaining rows, of trying to reverse the other aspects' opinions."""

    imitates = ("revtgt", "revnon")

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        require_aspects(graph.task)
        self.polarities = options.among(graph.labels)
        self.absent = options.absent_among(graph.labels)

    def prepare(self, preparation: Preparation) -> None:
        if not self.polarities:
            log.warning(
                "opinion_reversal cannot apply: %s. Name them, as in "
                "'interventions.opinion_reversal={positive: LABEL, negative: LABEL}'.",
                NO_OPPOSITES,
            )
            return
        examples = preparation.examples
        reverser, count = Reverser(examples, self.polarities, self.absent), 0
        for example in examples:
            with suppress(Unsure):
                reverser.target(example, Random(0))
                count += 1
            if count >= _TOO_FEW * len(examples):
                return
        log.warning(
            "opinion_reversal can reverse only %d of %d training rows. It knows English only, "
            "and needs aspects that stand in their texts.",
            count, len(examples),
        )  # fmt: skip

    def examples(self, examples: Sequence[Example], random: Random) -> Sequence[Example]:
        reverser = Reverser(examples, self.polarities, self.absent)

        def rewritten(example: Example) -> Example:
            if random.random() < self.options.probability:
                with suppress(Unsure):
                    return reverser.target(example, random)
            if random.random() < self.options.others:
                with suppress(Unsure):
                    return reverser.others(example, random, only_agreeing=False)
            return example

        return list(map(rewritten, examples))
