"""The perturbation interface: a rule that makes a variant of a labelled row."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random
from typing import ClassVar

from causalnlp.data.example import Example
from causalnlp.registration.components import Component, Options


class Unsure(Exception):
    """Raised by a rewrite that leaves a row alone. Rows are counted by its message, the reason."""


class Perturbation(Component, ABC):
    """The base class of rules that rewrite a row. Its registered name is its rows' `variant`.

    Args:
        options: An instance of the subclass's `Options`.
        examples: All the original rows of the data.

    Attributes:
        task: The name of the task that it applies to.
    """

    task: ClassVar[str]

    def __init__(self, options: Options, examples: Sequence[Example]) -> None:
        self.options = options

    @abstractmethod
    def rewrite(self, example: Example, random: Random) -> Example:
        """Make a variant of one example.

        Args:
            example: The original, with its label.
            random: The seeded source of any random choice.

        Returns:
            The variant, with its own label and span.

        Raises:
            Unsure: If the variant's label might be wrong.
        """
