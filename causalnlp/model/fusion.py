"""The fusion interface, for combining the branches' logits into the model's."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from torch import Tensor, nn

from causalnlp.model.graph import Graph
from causalnlp.registration.components import Component, Options


class Fusion(Component, nn.Module, ABC):
    """The base class of rules that combine the main branch's logits with the side branches'.

    Args:
        options: The validated options, an instance of the class's `Options`.
        graph: The model's task, labels and branches.
    """

    additive: ClassVar[bool] = False
    """Whether the result is a sum of one term for each branch, so that a branch can cancel out."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__()
        self.options = options
        self.graph = graph

    @abstractmethod
    def forward(self, main: Tensor, sides: Sequence[Tensor]) -> Tensor:
        """Combine the branches' logits.

        Args:
            main: The main branch's logits, (examples, labels).
            sides: The logits of any number of side branches, each (examples, labels).

        Returns:
            The fused logits, (examples, labels).
        """
