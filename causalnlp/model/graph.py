"""The shape of a classifier, as its fusion and interventions see it when they are built."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from causalnlp.data.tasks import Task
from causalnlp.errors import UserError, suggest


class Node(NamedTuple):
    """One branch."""

    inputs: tuple[str, ...]
    width: int
    """The size of its feature."""
    depth: int
    """The number of its backbone's layers."""


@dataclass(frozen=True)
class Graph:
    task: Task
    labels: tuple[str, ...]
    branches: Mapping[str, Node]
    """In the recipe's order. The first is the main branch, and the others are side branches."""

    @property
    def main(self) -> str:
        return next(iter(self.branches))

    @property
    def sides(self) -> list[str]:
        return list(self.branches)[1:]

    def branch(self, name: str | None) -> str:
        """The checked name of a branch. None stands for the main one."""
        if name is None:
            return self.main
        if name not in self.branches:
            raise UserError(f"unknown branch '{name}'. {suggest(name, self.branches)}")
        return name
