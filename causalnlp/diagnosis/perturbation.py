"""The perturbation interface: a rule that makes a variant of a labelled row."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from random import Random
from typing import ClassVar

from causalnlp.data.example import Example
from causalnlp.registration.components import Component, Options

log = logging.getLogger(__name__)

MADE_BY = "perturbed_by"
"""The column that marks a row whose label comes from a rule."""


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


def warn_of_rules(examples: Sequence[Example], imitated: Collection[str]) -> None:
    """Warn that labels come from rules, and more so if training `imitated` the same rules."""
    rules = {str(rule) for example in examples if (rule := example.columns.get(MADE_BY))}
    if shared := sorted(rules.intersection(imitated)):
        log.warning(
            "these scores flatter the model: it was trained on the same rules that made the rows "
            "and their labels (%s).",
            ", ".join(shared),
        )
    elif rules:
        log.warning("the perturbed rows' labels come from rules, and some will be wrong.")
