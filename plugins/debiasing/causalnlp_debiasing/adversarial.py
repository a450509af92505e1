"""Adversarial removal by gradient reversal (Ganin and Lempitsky 2015; Elazar and Goldberg 2018)."""

import math
from collections.abc import Sequence

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from causalnlp import Example, Graph, Intervention, Preparation, Step
from causalnlp_debiasing.row_groups import AttributeOptions, by_group, require_groups


class Adversarial(Intervention):
    """An adversary learns to read an attribute from the feature, and the encoder to hide it."""

    class Options(AttributeOptions):
        branch: str | None = None
        """The main branch, if left out."""
        weight: NonNegativeFloat = 1.0
        """What the reversed gradient's weight rises to."""
        hidden: PositiveInt = 256
        """The size of the adversary's hidden layer."""

    multi_label = True

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.branch = graph.branch(options.branch)
        self.hidden = nn.Linear(graph.branches[self.branch].width, options.hidden)
        self.output = nn.Parameter(torch.empty(0, options.hidden))  # a row for each value

    def check(self, examples: Sequence[Example]) -> None:
        require_groups(examples, self.options)

    def prepare(self, preparation: Preparation) -> None:
        self.values = {v: n for n, v in enumerate(by_group(preparation.examples, self.options))}
        self.output = nn.Parameter(nn.Linear(self.options.hidden, len(self.values)).weight.data)

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        """Adds CE(adversary(h), attribute), whose gradient reaches h times -λ.

        λ = weight · (2 / (1 + exp(-10 progress)) - 1).
        """
        strength = self.options.weight * (2 / (1 + math.exp(-10 * step.progress)) - 1)
        h = step.outputs.encoded[self.branch].feature
        reversed_h = h.detach() - strength * (h - h.detach())
        logits = functional.linear(self.hidden(reversed_h).relu(), self.output).float()
        # A rewrite may have given a row a value that no original has.
        values = torch.tensor([self.values.get(self.options.group(e), -100) for e in step.examples])
        values = values.to(losses.device, non_blocking=True)
        adversary = functional.cross_entropy(logits, values, reduction="none")
        step.log("adversary", adversary)
        return losses + adversary
