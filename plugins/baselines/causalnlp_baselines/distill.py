"""Distillation from the confounding model, the baseline of Bi et al. 2021."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, PositiveFloat
from torch import Tensor
from torch.nn import functional

import causalnlp
from causalnlp import Intervention, Preparation, Step


class Distill(Intervention):
    """Learns from a plain model's softened probabilities as well as from the labels."""

    class Options(causalnlp.Options):
        teacher: str | None = None
        """The recipe to train as the teacher. If null, a plain model of the main branch."""
        temperature: PositiveFloat = 2.0
        """The temperature that softens the teacher's and the student's probabilities."""
        weight: Annotated[float, Field(ge=0, le=1)] = 0.5
        """The teacher's share of the loss."""

    def stages(self) -> Mapping[str, Mapping[str, Any]]:
        if self.options.teacher is not None:
            return {"teacher": {"extends": self.options.teacher}}
        main = self.graph.main
        return {"teacher": {"branches": {main: {"inputs": self.graph.branches[main].inputs}}}}

    def prepare(self, preparation: Preparation) -> None:
        self.teacher = preparation.teacher("teacher")

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        """w T² KL(teacher / T ‖ student / T) + (1 - w) CE."""
        t = self.options.temperature
        teacher = (self.teacher(step.examples) / t).softmax(dim=-1)
        student = (step.outputs.fused / t).log_softmax(dim=-1)
        divergence = functional.kl_div(student, teacher, reduction="none").sum(dim=-1)
        return losses + self.options.weight * (t**2 * divergence - step.cross_entropy)
