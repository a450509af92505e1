"""Variance risk extrapolation (Krueger et al. 2021, V-REx)."""

from typing import Annotated

import torch
from pydantic import Field, NonNegativeFloat
from torch import Tensor

from causalnlp import Step
from causalnlp_debiasing.balanced_sampling import BalancedSampling
from causalnlp_debiasing.row_groups import Group, GroupOptions


class VRex(BalancedSampling):
    """Penalises the variance of the environments' losses. Each batch draws on them evenly."""

    class Options(GroupOptions):
        penalty: NonNegativeFloat = 10.0
        start: Annotated[float, Field(ge=0, le=1)] = 0.25
        """The share of training that passes before the penalty applies."""

    whole_batch = True

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        """The mean of the result is mean(R) + penalty · Var(R), over the environments' risks R."""
        numbers: dict[Group, int] = {}
        keys = map(self.options.group, step.examples)
        places = torch.tensor([numbers.setdefault(key, len(numbers)) for key in keys])
        places = places.to(losses.device, non_blocking=True)
        zeros = losses.new_zeros(len(numbers))
        sizes = zeros.index_add(0, places, torch.ones_like(losses))
        risks = zeros.index_add(0, places, losses) / sizes
        step.log("variance", variance := risks.var(correction=0))
        penalty = self.options.penalty if step.progress >= self.options.start else 0.0
        return losses * len(losses) / (len(numbers) * sizes[places]) + penalty * variance
