"""A classifier's graph: its branches, and the fusion that combines their logits."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from torch import Tensor, nn
from torch.nn import functional

from causalnlp.data.tasks import Task
from causalnlp.errors import UserError, did_you_mean
from causalnlp.registration.components import Component, Options


class Node(NamedTuple):
    """The inputs and size of one branch."""

    inputs: tuple[str, ...]
    """The names of the fields that it reads."""
    width: int
    """The size of its feature."""
    depth: int
    """The number of its backbone's layers."""


@dataclass(frozen=True)
class Graph:
    """The task, labels and branches of a model, which its fusion and interventions are given."""

    task: Task
    """The task, which declares the examples' fields."""
    labels: tuple[str, ...]
    """The label names, in the order of the logits."""
    branches: Mapping[str, Node]
    """Each branch's `inputs`, `width` and `depth`, by name and in the recipe's order.

    The first is the main branch, and the others are side branches.
    """

    @property
    def main(self) -> str:
        """The name of the main branch, which is the first."""
        return next(iter(self.branches))

    @property
    def sides(self) -> list[str]:
        """The names of the side branches, which are all but the first."""
        return list(self.branches)[1:]

    def branch(self, name: str | None) -> str:
        """Check that a branch exists, and return its name.

        Args:
            name: A branch's name, or None for the main branch.

        Returns:
            The branch's name.

        Raises:
            UserError: If there is no such branch.
        """
        if name is None:
            return self.main
        if name not in self.branches:
            raise UserError(f"unknown branch '{name}'. {did_you_mean(name, self.branches)}")
        return name


def label_losses(logits: Tensor, labels: Tensor) -> Tensor:
    """Return each example's cross-entropy. With a yes or no for each label, it is their sum."""
    if labels.ndim == 1:
        return functional.cross_entropy(logits, labels, reduction="none")
    return functional.binary_cross_entropy_with_logits(logits, labels, reduction="none").sum(dim=-1)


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
