"""Just Train Twice (Liu et al. 2021, Algorithm 1). The training rows need no group labels."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from pydantic import PositiveInt

import causalnlp
from causalnlp import Example, Intervention, Preparation


class JustTrainTwice(Intervention):
    """Repeats the rows that a briefly trained plain model gets wrong."""

    class Options(causalnlp.Options):
        epochs: PositiveInt = 1
        """How long the first model trains. With many, it gets no training row wrong."""
        upsampling: PositiveInt = 6
        """How many times an epoch has each row that the first model got wrong."""

    def stages(self) -> Mapping[str, Mapping[str, Any]]:
        main = {self.graph.main: {"inputs": self.graph.branches[self.graph.main].inputs}}
        train = {"epochs": self.options.epochs, "select": "last"}
        return {"first": {"branches": main, "train": train}}

    def prepare(self, preparation: Preparation) -> None:
        rows, labels = preparation.examples, self.graph.labels
        said = preparation.teacher("first")(rows).argmax(dim=-1).tolist()
        self.errors = {
            row.id for row, n in zip(rows, said, strict=True) if row.label not in (labels[n], None)
        }

    def examples(self, examples: Sequence[Example], random: Random) -> Sequence[Example]:
        errors = [example for example in examples if example.id in self.errors]
        return [*examples, *errors * (self.options.upsampling - 1)]
