"""The interfaces of interventions and heads: the points at which a method can act."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from causalnlp.backbones.backbone import Encoded
from causalnlp.data.example import Example
from causalnlp.model.graph import Fusion, Graph, label_losses
from causalnlp.registration.components import Component, Options


def _no_model(examples: Sequence[Example]) -> "Outputs":
    """Stand for `run` in outputs that a test has made."""
    raise ValueError("these outputs were not made by a model, so there is none to run.")


@dataclass(frozen=True, kw_only=True)
class Outputs:
    """The result of a model's forward pass on a batch of examples."""

    encoded: Mapping[str, Encoded]
    """Each branch's encoding by name, after `Intervention.feature` and before dropout."""
    logits: Mapping[str, Tensor]
    """Each branch's logits by name, (examples, labels)."""
    fused: Tensor
    """The fused logits, (examples, labels), before `Intervention.prediction`."""
    fusion: Fusion
    """The model's fusion, for combining other logits in the same way."""
    examples: Sequence[Example] = ()
    """The batch, with only its fields and spans: nothing in it gives the labels away."""
    run: Callable[[Sequence[Example]], "Outputs"] = _no_model
    """Runs the same model on one or more other examples, without `Intervention.prediction`."""


@dataclass(frozen=True, kw_only=True)
class Step:
    """A training batch and the model's outputs for it, as `Intervention.loss` gets them."""

    examples: Sequence[Example]
    """The examples, with their labels. Unless `whole_batch` is set, they may be part of a batch."""
    labels: Tensor
    """The true labels as indices into `graph.labels`, (examples,).

    If the task is `multi_label`, they are 1 or 0 for each label, (examples, labels).
    """
    outputs: Outputs
    """The model's outputs for the examples."""
    run: Callable[[Sequence[Example]], Outputs]
    """Runs the model, with dropout and gradients, on one or more other examples such as twins."""
    progress: float = 0.0
    """How far training has come: 0 at its first step, and 1 at its last."""
    terms: dict[str, Tensor] = field(default_factory=dict)
    """What `log` has been given, by name."""

    def log(self, name: str, value: Tensor | float) -> None:
        """Record a term of the loss, whose mean goes to the run's history and its trackers.

        Args:
            name: The term's name.
            value: A number, or a tensor such as one value for each example.
        """
        mean = value.detach().float().mean() if isinstance(value, Tensor) else value
        self.terms[name] = self.labels.new_zeros((), dtype=torch.float32) + mean

    @cached_property
    def cross_entropy(self) -> Tensor:
        """The fused logits' cross-entropy, (examples,). A loss that replaces it subtracts it."""
        return self.loss_of(self.outputs.fused)

    def loss_of(self, logits: Tensor) -> Tensor:
        """Compute the cross-entropy of other logits, summed over the labels if rows have several.

        Args:
            logits: Logits for the batch, (examples, labels).

        Returns:
            The losses, (examples,).
        """
        return label_losses(logits, self.labels)


class Intervention(Component, nn.Module):
    """The base class of methods that change how a model is trained or how it predicts.

    A subclass overrides one or more of the methods below. Several interventions are applied in the
    recipe's order. The constructor checks the options against the graph, and raises `UserError` if
    they cannot apply.

    Parameters and buffers are saved with the model. One whose size depends on the data starts with
    no elements, and takes its saved size on loading.

    Args:
        options: The validated options, an instance of the class's `Options`.
        graph: The model's task, labels and branches.
    """

    whole_batch: bool = False
    """Whether `loss` must see all the examples of an optimiser step at once."""
    multi_label: ClassVar[bool] = False
    """Whether it can act on a task with several labels in a row, where a logit is a yes or no."""
    token_branches: Collection[str] = ()
    """The branches whose token states this intervention reads."""
    imitates: Collection[str] = ()
    """The perturbations whose rules it rewrites training rows by. Scores on them are optimistic."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__()
        self.options = options
        self.graph = graph

    def check(self, examples: Sequence[Example]) -> None:
        """Check that the training set suits this method, before any weights are read.

        Args:
            examples: The training set.

        Raises:
            UserError: If the method cannot be trained on it.
        """

    def check_dev(self, examples: Sequence[Example]) -> None:
        """Check that the dev set suits this method, before any weights are read.

        Args:
            examples: The labelled dev rows, which may be none.

        Raises:
            UserError: If the method fits on them, and cannot.
        """

    def stages(self) -> Mapping[str, Mapping[str, Any]]:
        """Declare the auxiliary models that must be trained first, such as a teacher.

        Each stage gives its branches, fusion and interventions, or takes them from the recipe that
        it `extends`. Every other key comes from the run, unless the stage sets it, and so does the
        dropout of a branch that the run has too. With `"folds": K`, the stage is trained K times,
        each without one fold, and `teacher` scores a row with the model that never saw it.

        Returns:
            Each stage's recipe keys, by a name that `prepare` can then ask for.
        """
        return {}

    def prepare(self, preparation: Any) -> None:
        """Compute what the method needs from the trained stages or the training set.

        It runs without gradients before training, and again when a run resumes.

        Args:
            preparation: A `Preparation`. Annotate it so in a subclass.
        """

    def examples(self, examples: Sequence[Example], random: Random) -> Sequence[Example]:
        """Rewrite, add or drop training examples for one epoch.

        Args:
            examples: The training set, as earlier interventions left it.
            random: A seeded generator. Draw all randomness from it.

        Returns:
            The examples to train on in this epoch.
        """
        return examples

    def batches(
        self, batches: Sequence[Sequence[Example]], random: Random
    ) -> Sequence[Sequence[Example]]:
        """Choose which examples share an optimiser step, for one epoch.

        Args:
            batches: The epoch's examples, shuffled into batches of `train.batch_size`, or as
                earlier interventions left them.
            random: A seeded generator. Draw all randomness from it.

        Returns:
            The batches to train on, in order.
        """
        return batches

    def finish(self, preparation: Any) -> None:
        """Change the trained model before it is scored and saved, as by refitting its head.

        It runs without gradients, after the epoch that `train.select` chose has been restored.
        If it reads `preparation.dev`, it is called again from the same weights without each fold of
        those rows, so that no dev row is scored by a model that was fitted on it.

        Args:
            preparation: A `Preparation`, whose `model` is now the trained one.
        """

    def feature(self, branch: str, encoded: Encoded) -> Tensor:
        """Transform a branch's feature before its head reads it, in training and prediction.

        Args:
            branch: The branch's name. This is called for each branch.
            encoded: The backbone's output, with the feature as earlier interventions left it.

        Returns:
            The new feature, (examples, width).
        """
        return encoded.feature

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        """Change each example's training loss.

        Args:
            losses: The losses so far, (examples,).
            step: The examples, their labels and the model's outputs.

        Returns:
            The new losses, (examples,). The trainer takes the mean over the batch.
        """
        return losses

    def prediction(self, logits: Tensor, outputs: Outputs) -> Tensor:
        """Adjust the logits at prediction time. The training loss is not affected.

        Args:
            logits: The fused logits as earlier interventions left them, (examples, labels).
            outputs: The model's outputs, with each branch's logits, the `examples`, and `run`
                for other examples. A model that uses either of those two cannot be exported.

        Returns:
            The logits to predict from, (examples, labels).
        """
        return logits

    def cancels(self, fusion: Fusion) -> Collection[str]:
        """Name the side branches on which the result of `prediction` does not depend.

        Args:
            fusion: The model's fusion.

        Returns:
            The branches' names. The model may skip them, and give their logits as 0.
        """
        return ()

    def alternatives(self, outputs: Outputs) -> Mapping[str, Tensor]:
        """Compute logits under other settings, to be scored on the test set beside the model's.

        Args:
            outputs: The model's outputs, with no branch skipped.

        Returns:
            The logits (examples, labels) of each setting, by its name.
        """
        return {}

    def effects(self, logits: Tensor, outputs: Outputs) -> Mapping[str, Tensor]:
        """Compute the causal effects behind `prediction`, for `explain` to show.

        Args:
            logits: The logits that `prediction` gets.
            outputs: The model's outputs, with no branch skipped.

        Returns:
            Each effect on the logits, (examples, labels), by its name.
        """
        return {}


class Head(Intervention, ABC):
    """An intervention that replaces one branch's linear classification layer.

    Args:
        options: The validated options, an instance of the class's `Options`.
        graph: The model's task, labels and branches.

    Attributes:
        branch (str): The name of the branch whose layer is replaced.
        width (int): The size of that branch's feature.
    """

    class Options(Options):
        """The options that every head has."""

        branch: str | None = None
        """The branch whose linear layer is replaced. The default is the main branch."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.branch = graph.branch(options.branch)
        self.width = graph.branches[self.branch].width

    @abstractmethod
    def head(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        """Compute the branch's logits.

        Args:
            encoded: The branch's encoding, with dropout applied to the feature in training.
            examples: The batch. The examples have no labels.

        Returns:
            The logits, (examples, labels).
        """

    def unadjusted(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor | None:
        """Compute the branch's logits without this head's adjustment, for `explain` to show.

        Args:
            encoded: The branch's encoding.
            examples: The batch. The examples have no labels.

        Returns:
            The logits (examples, labels), or None if the head has no adjustment to leave out.
        """
        return None

    def plain_layer(self) -> nn.Linear | None:
        """Give the linear layer that stands where the branch's own would, if the head has one.

        With `init`, it starts from the trained model's last layer. Its first `width` inputs must
        be the feature, and any further ones then start with weights of zero.

        Returns:
            The layer, or None. The head then starts anew, with a warning.
        """
        return None
