"""Group distributionally robust optimisation (Sagawa et al. 2020, Algorithm 1, by batches)."""

from collections.abc import Sequence
from itertools import product
from math import prod

import torch
from pydantic import NonNegativeFloat
from torch import Tensor

from causalnlp import Example, Graph, Intervention, Preparation, Step, UserError
from causalnlp_debiasing.row_groups import GroupOptions

_MAX_GROUPS = 10_000


class GroupDRO(Intervention):
    """Shifts weight to the groups whose loss is highest."""

    class Options(GroupOptions):
        eta: NonNegativeFloat = 0.01
        """The step size of the groups' weights."""

    whole_batch = True
    multi_label = True
    log_q: Tensor
    """(groups,)"""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.register_buffer("log_q", torch.empty(0))

    def check(self, examples: Sequence[Example]) -> None:
        count = prod(map(len, self._values(examples)))
        if not 2 <= count <= _MAX_GROUPS:
            raise UserError(f"it needs 2 to {_MAX_GROUPS} groups, and its column gives {count}.")

    def prepare(self, preparation: Preparation) -> None:
        # Every combination, since another intervention may give a row another label.
        self.groups = {key: n for n, key in enumerate(product(*self._values(preparation.examples)))}
        self.log_q = self.log_q.new_zeros(len(self.groups)).log_softmax(dim=0)

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        """q_g ← q_g exp(eta loss_g), normalised. The mean of the result is Σ q_g loss_g."""
        numbers = torch.tensor(
            [self.groups[self.options.group(example)] for example in step.examples]
        )
        group = numbers.to(losses.device, non_blocking=True)
        sizes = torch.zeros_like(self.log_q).index_add(0, group, torch.ones_like(losses))
        shares = losses / sizes[group]
        if self.training:
            raised = self.log_q.index_add(0, group, shares.detach(), alpha=self.options.eta)
            self.log_q.copy_(raised.log_softmax(dim=0))
        return len(losses) * self.log_q.exp()[group] * shares

    def _values(self, examples: Sequence[Example]) -> list[list[str]]:
        return [
            sorted(set(values)) for values in zip(*map(self.options.group, examples), strict=True)
        ]
