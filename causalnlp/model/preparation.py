"""What an intervention gets to prepare itself with."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from torch import Tensor

from causalnlp.data.example import Example
from causalnlp.model.network import Model


class Preparation(Protocol):
    """What an intervention can use before training starts."""

    examples: Sequence[Example]
    """The whole training set."""
    model: Model
    """The model about to be trained, with dropout off."""

    def stage(self, name: str) -> Model:
        """The trained and frozen model of a stage. Kept as an attribute, it is saved too."""

    def teacher(self, name: str) -> Callable[[Sequence[Example]], Tensor]:
        """A stage's logits for any examples, (examples, labels). For a loss: it is not saved."""

    def batches(self, examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
        """This process's share of the examples. `pool` what is computed from it."""

    def pool(self, partial: Tensor) -> Tensor:
        """The sum of a tensor over all processes."""
