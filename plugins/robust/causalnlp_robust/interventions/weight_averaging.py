"""Stochastic weight averaging (Izmailov et al. 2018)."""

from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

import causalnlp
from causalnlp import Graph, Intervention, Preparation, Step


class WeightAveraging(Intervention):
    """The trained model gets the mean of the weights that it had at each of its later steps."""

    class Options(causalnlp.Options):
        start: Annotated[float, Field(ge=0, le=1)] = 0.5
        """The share of the steps after which averaging begins."""

    multi_label = True

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.mean: Tensor
        self.count: Tensor
        self.register_buffer("mean", torch.empty(0))
        self.register_buffer("count", torch.zeros(()))
        self.weights: list[Tensor] = []
        self.progress = -1.0

    def prepare(self, preparation: Preparation) -> None:
        self.weights = [each for each in preparation.model.parameters() if each.requires_grad]
        self.mean = self.mean.new_zeros(sum(each.numel() for each in self.weights))

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        if self.training and self.options.start <= step.progress != self.progress:
            self.progress = step.progress  # a step comes in parts
            self.count += 1
            for mean, weight in self._pairs():
                mean.lerp_(weight.detach(), 1 / self.count)
        return losses

    def finish(self, preparation: Preparation) -> None:
        if self.count:
            for mean, weight in self._pairs():
                weight.copy_(mean)
        self.mean = self.mean.new_zeros(0)  # so that the saved model has its weights only once

    def _pairs(self) -> list[tuple[Tensor, Tensor]]:
        means = self.mean.split([each.numel() for each in self.weights])
        return [(mean.view_as(each), each) for mean, each in zip(means, self.weights, strict=True)]
