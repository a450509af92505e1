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
    """A rewrite leaves the row alone. The message is the reason, the same for all such rows."""


class Perturbation(Component, ABC):
    """Its registered name is the `variant` of its rows. `examples` are all the rows of the data."""

    task: ClassVar[str]

    def __init__(self, options: Options, examples: Sequence[Example]) -> None:
        self.options = options

    @abstractmethod
    def rewrite(self, example: Example, random: Random) -> Example:
        """The variant, with its label and span. Raises `Unsure` sooner than risk a wrong label."""


def warn_of_rules(examples: Sequence[Example], imitated: Collection[str]) -> None:
    """`imitated` holds the perturbations that the model to be scored was trained on."""
    rules = {str(rule) for example in examples if (rule := example.columns.get(MADE_BY))}
    if shared := sorted(rules.intersection(imitated)):
        log.warning(
            "these scores flatter the model: it was trained on the same rules that made the rows "
            "and their labels (%s).",
            ", ".join(shared),
        )
    elif rules:
        log.warning("the perturbed rows' labels come from rules, and some will be wrong.")
