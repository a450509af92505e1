"""The interface of the object that `Intervention.prepare` and `finish` receive."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import torch
from torch import Tensor

from causalnlp.data.example import Example
from causalnlp.model.network import Model


class Preparation(Protocol):
    """Access to the data, the model and the trained stages, before and after training."""

    examples: Sequence[Example]
    """The whole training set."""
    dev: Sequence[Example]
    """The labelled dev rows, which may be none. Fit on them only in `finish`, which is then scored
    on folds of them that it was not given."""
    model: Model
    """The model, with dropout off: about to be trained, or in `finish` as training left it."""
    continued: bool
    """Whether the model started from a trained one, which the recipe's `init` names."""

    def stage(self, name: str) -> Model:
        """Load the trained model of one of the intervention's stages.

        Args:
            name: A key of what `Intervention.stages` returned.

        Returns:
            The frozen model. If the intervention keeps it as an attribute, it is saved too.

        Raises:
            UserError: If the stage has folds. Use `teacher` for such a stage.
        """

    def teacher(self, name: str) -> Callable[[Sequence[Example]], Tensor]:
        """Make a function that gives a stage's logits, for use in a loss. It is not saved.

        Args:
            name: A key of what `Intervention.stages` returned.

        Returns:
            A function from any examples to their logits, (examples, labels).
        """

    def batches(self, examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
        """Split examples into batches, and give this process its share of them.

        Args:
            examples: The examples to pass over, the same on every process.

        Returns:
            This process's batches. Combine what is computed from them with `pool`.
        """

    def pool(self, partial: Tensor) -> Tensor:
        """Sum a tensor over all processes.

        Args:
            partial: This process's partial sum, of the same shape on every process.

        Returns:
            The total, on every process.
        """


def computed_for(
    preparation: Preparation,
    examples: Sequence[Example],
    compute: Callable[[Sequence[Example]], Tensor],
    width: int,
) -> Tensor:
    """Compute a vector for each example, with the processes sharing the work.

    Args:
        preparation: What `prepare` or `finish` has received.
        examples: The examples, the same on every process.
        compute: A function from a batch to a tensor (batch, width).
        width: The vectors' length.

    Returns:
        The vectors (examples, width), on the CPU and on every process.
    """
    places = {id(example): place for place, example in enumerate(examples)}
    table = torch.zeros(len(examples), width, device=preparation.model.device)
    for batch in preparation.batches(examples):
        first = places[id(batch[0])]
        table[first : first + len(batch)] = compute(batch)
    return preparation.pool(table).cpu()
