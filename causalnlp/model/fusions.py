"""How the branches' logits combine. The six built-in ways are DINER's (Wu et al. 2024, Table 4)."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import reduce
from typing import ClassVar

import torch
from torch import Tensor, nn

from causalnlp.model.graph import Graph
from causalnlp.registration.components import Component, Options


class Fusion(Component, nn.Module, ABC):
    """Combines the main branch's logits with those of any number of side branches."""

    additive: ClassVar[bool] = False
    """Whether the result is a sum of one term for each branch, so that a branch can cancel out."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__()
        self.options = options
        self.graph = graph

    @abstractmethod
    def forward(self, main: Tensor, sides: Sequence[Tensor]) -> Tensor:
        """All logits are (examples, labels)."""


class Sum(Fusion):
    """main + side, for each side branch."""

    additive = True

    def forward(self, main: Tensor, sides: Sequence[Tensor]) -> Tensor:
        return reduce(torch.add, sides, main)


class SumSigmoid(Sum):
    """main + sigmoid(side), for each side branch."""

    def forward(self, main: Tensor, sides: Sequence[Tensor]) -> Tensor:
        return super().forward(main, [side.sigmoid() for side in sides])


class SumTanh(Sum):
    """main + tanh(side), for each side branch."""

    def forward(self, main: Tensor, sides: Sequence[Tensor]) -> Tensor:
        return super().forward(main, [side.tanh() for side in sides])


class Product(Fusion):
    """main * side, for each side branch."""

    def forward(self, main: Tensor, sides: Sequence[Tensor]) -> Tensor:
        return reduce(torch.mul, sides, main)


class ProductSigmoid(Product):
    """main * sigmoid(side), for each side branch."""

    def forward(self, main: Tensor, sides: Sequence[Tensor]) -> Tensor:
        return super().forward(main, [side.sigmoid() for side in sides])


class ProductTanh(Product):
    """main * tanh(side), for each side branch."""

    def forward(self, main: Tensor, sides: Sequence[Tensor]) -> Tensor:
        return super().forward(main, [side.tanh() for side in sides])
