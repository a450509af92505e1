"""Training on the rewrites that `causalnlp perturb` makes for any task."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Annotated

from pydantic import Field

from causalnlp import Example, Graph, Intervention, Perturbation, Preparation, Unsure, UserError
from causalnlp.toolkit import build_perturbations
from causalnlp_robust.any_task.insertions import Texts, Unrelated
from causalnlp_robust.any_task.parts import PERTURBATIONS
from causalnlp_robust.any_task.swaps import Lists
from causalnlp_robust.any_task.typos import Typos


class Augmentation(Intervention):
    """Rewrites some rows afresh in each epoch, in ways that keep their labels.

    A rewritten row has its original as its twin, which `consistency` compares it with.
    """

    class Options(Typos.Options, Unrelated.Options, coerce_numbers_to_str=True):
        only: Texts | None = None
        """The perturbations to use. The default is all that have what they need."""
        probability: Annotated[float, Field(gt=0, le=1)] = 0.5
        """The chance that a row is rewritten, by one of the perturbations that apply to it."""
        swap: Lists | None = None
        """Your own lists of words that can stand for each other."""
        insert: Texts | None = None
        """Words that say nothing of the label, to put into the texts."""

    multi_label = True

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.rules = self._rules([])
        self.imitates = list(self.rules)

    def check(self, examples: Sequence[Example]) -> None:
        self.rules = self._rules(examples)
        if all(self._rewritten(example, Random(0)) is example for example in examples):
            raise UserError(f"no training row can be rewritten by {' or '.join(self.rules)}.")

    def prepare(self, preparation: Preparation) -> None:
        self.rules = self._rules(preparation.examples)

    def examples(self, examples: Sequence[Example], random: Random) -> Sequence[Example]:
        chance = self.options.probability
        return [self._rewritten(e, random) if random.random() < chance else e for e in examples]

    def _rules(self, examples: Sequence[Example]) -> dict[str, Perturbation]:
        own = {"only", "probability"}
        options = self.options.model_dump(exclude=own, exclude_defaults=True)
        task = self.graph.task
        return build_perturbations(PERTURBATIONS, task, options, examples, self.options.only)

    def _rewritten(self, example: Example, random: Random) -> Example:
        for rule in random.sample(list(self.rules.values()), len(self.rules)):
            with suppress(Unsure):
                return replace(rule.rewrite(example, random), twin=example.twin or example)
        return example
