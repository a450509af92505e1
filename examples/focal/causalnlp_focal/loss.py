"""Debiased focal loss, after Karimi Mahabadi et al. 2020. The bias-only model trains first."""

from collections.abc import Mapping
from typing import Any

from pydantic import NonNegativeFloat
from torch import Tensor

from causalnlp import Intervention, Options, Preparation, Step


class FocalOptions(Options):
    inputs: list[str]
    """The fields that the bias-only model sees."""
    gamma: NonNegativeFloat = 2.0
    """With 0, this is the plain loss."""


class DebiasedFocal(Intervention):
    """Weights each loss by (1 - p)^gamma, with p the bias-only model's probability of the label."""

    Options = FocalOptions

    def stages(self) -> Mapping[str, Mapping[str, Any]]:
        return {"bias": {"branches": {"bias": {"inputs": self.options.inputs}}}}

    def prepare(self, preparation: Preparation) -> None:
        self.bias = preparation.teacher("bias")

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        probabilities = self.bias(step.examples).softmax(dim=-1)  # (examples, labels)
        p = probabilities.gather(1, step.labels[:, None])[:, 0]  # (examples,)
        return (1 - p) ** self.options.gamma * losses
