"""Inverse propensity weighting for an observed confounder, with stabilised weights."""

from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from causalnlp import ConfounderOptions, Example, Step
from causalnlp_debiasing.adjusting import Adjusting


class PropensityWeighting(Adjusting):
    """Weights the rows so that the label no longer goes with the confounder z."""

    class Options(ConfounderOptions):
        clip: Annotated[float, Field(ge=1)] = 10.0
        """The largest weight, so that a few rare rows do not decide the model."""

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        """loss · min(P(y) / P(y | z), clip)"""
        weights = torch.tensor([self._weight(example) for example in step.examples])
        return losses * weights.to(losses.device, non_blocking=True)

    def _weight(self, example: Example) -> float:
        if example.label is None:
            return 1.0
        y, z = self.graph.labels.index(example.label), self.confounder.value(example)
        return min(self.confounder.prior[y] / self.confounder.shares(z)[y], self.options.clip)
