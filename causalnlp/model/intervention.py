"""The intervention interface: the points at which a method can act."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

from torch import Tensor, nn
from torch.nn import functional

from causalnlp.backbones.base import Encoded
from causalnlp.data.example import Example
from causalnlp.model.fusion import Fusion
from causalnlp.model.graph import Graph
from causalnlp.registration.components import Component, Options


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """What the model made of some examples."""

    encoded: Mapping[str, Encoded]
    """By branch, before dropout."""
    logits: Mapping[str, Tensor]
    """By branch, each (examples, labels)."""
    fused: Tensor
    fusion: Fusion


@dataclass(frozen=True, kw_only=True)
class Step:
    """The training examples that a loss is computed on."""

    examples: Sequence[Example]
    labels: Tensor
    """(examples,): positions in `graph.labels`."""
    outputs: Outputs
    run: Callable[[Sequence[Example]], Outputs]
    """The model, for running other examples such as twins."""

    @cached_property
    def cross_entropy(self) -> Tensor:
        """(examples,): the fusion's. A loss that replaces it subtracts it."""
        return functional.cross_entropy(self.outputs.fused, self.labels, reduction="none")


class Intervention(Component, nn.Module):
    """Overrides one or more of the methods below. Several act in the recipe's order.

    The constructor checks the options against the graph, and raises `UserError` if they cannot
    apply. Parameters and buffers are saved with the model. One whose size depends on the data
    starts with no elements, and takes its saved size on loading.
    """

    whole_batch: bool = False
    """Whether `loss` must see all the examples of an optimiser step at once."""
    token_branches: Collection[str] = ()
    """The branches whose token states this intervention reads."""
    imitates: Collection[str] = ()
    """The perturbations whose rules made its training rows, and whose scores so flatter it."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__()
        self.options = options
        self.graph = graph

    def check(self, examples: Sequence[Example]) -> None:
        """Raise `UserError` if the training set will not do. Runs before any weights are read."""

    def stages(self) -> Mapping[str, Mapping[str, Any]]:
        """Recipes to train first, by name.

        Each gives its branches, fusion and interventions, or takes them from the recipe that it
        `extends`. Every other key comes from the run, unless the stage sets it, and so does the
        dropout of a branch that the run has too. With `"folds": K`, the stage is trained K times,
        each without one fold, and `teacher` scores a row with the model that never saw it.
        """
        return {}

    def prepare(self, preparation: Any) -> None:
        """Learn from the stages or the training set. Runs without gradients; again on resuming.

        Args:
            preparation: A `Preparation`. Annotate it so in a subclass.
        """

    def examples(self, examples: Sequence[Example], random: Random) -> Sequence[Example]:
        """The examples of one epoch. Draw all randomness from `random`."""
        return examples

    def feature(self, branch: str, encoded: Encoded) -> Tensor:
        """The feature that a branch's head reads, (examples, width), given the one so far."""
        return encoded.feature

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        """Each example's loss, given its loss so far. The trainer takes the mean over the batch."""
        return losses

    def prediction(self, logits: Tensor, outputs: Outputs) -> Tensor:
        """The logits to predict from, given those so far."""
        return logits

    def cancels(self, fusion: Fusion) -> Collection[str]:
        """Branches on which `prediction` does not depend. They may be skipped, and given as 0."""
        return ()

    def alternatives(self, outputs: Outputs) -> Mapping[str, Tensor]:
        """Logits under other settings, by name, to be scored beside the test scores."""
        return {}


class Head(Intervention, ABC):
    """An intervention that replaces one branch's linear layer."""

    class Options(Options):
        branch: str | None = None
        """The main branch, if left out."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.branch = graph.branch(options.branch)
        self.width = graph.branches[self.branch].width

    @abstractmethod
    def head(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        """The branch's logits, (examples, labels). The examples have no labels."""

    def unadjusted(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor | None:
        """The logits without this head's adjustment, if it has such, for `explain` to show."""
        return None
