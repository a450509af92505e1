"""The fusion interface: the branches' logits become the model's."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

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
