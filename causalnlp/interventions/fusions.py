"""How the branches' logits combine. The six built-in ways are DINER's (Wu et al. 2024, Table 4)."""

from collections.abc import Sequence
from functools import reduce

import torch
from torch import Tensor

from causalnlp.model.graph import Fusion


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
