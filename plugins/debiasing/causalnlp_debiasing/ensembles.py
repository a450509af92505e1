"""Training beside a frozen model that sees only the shortcut (Clark et al. 2019).

b is that model's log-probabilities, and z the trained model's logits. Prediction uses z alone.
"""

from collections.abc import Mapping
from typing import Any

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from causalnlp import Graph, Intervention, Options, Preparation, Step


class BiasOptions(Options):
    inputs: list[str]
    """The fields that the bias-only model sees."""
    folds: PositiveInt = 3
    """Each row is scored by a bias-only model that was trained on the other folds.

    With 1, one model scores the rows that it has memorised, and leaves little to learn.
    """


class _WithBiasModel(Intervention):
    """Trains the bias-only model as a stage, for a subclass's loss to use."""

    Options = BiasOptions

    def stages(self) -> Mapping[str, Mapping[str, Any]]:
        branches = {"bias": {"inputs": self.options.inputs}}
        return {"bias": {"branches": branches, "folds": self.options.folds}}

    def prepare(self, preparation: Preparation) -> None:
        self.teacher = preparation.teacher("bias")

    def bias(self, step: Step) -> Tensor:
        """Return b, (examples, labels)."""
        return self.teacher(step.examples).log_softmax(dim=-1)


def _with_expert(losses: Tensor, step: Step, b: Tensor) -> Tensor:
    """Put CE(z + b) in place of CE(z). Any other part of the loss stays."""
    together = functional.cross_entropy(step.outputs.fused + b, step.labels, reduction="none")
    return losses - step.cross_entropy + together


class ProductOfExperts(_WithBiasModel):
    """CE(log_softmax(z) + b): the model need only learn what the shortcut does not tell."""

    class Options(BiasOptions):
        strength: NonNegativeFloat = 1.0
        """Multiplies b. Below 1, the model keeps some of the shortcut, and of its accuracy."""

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        return _with_expert(losses, step, self.options.strength * self.bias(step))


class LearnedMixin(_WithBiasModel):
    """A product of experts that learns, for each example, how far to trust the shortcut."""

    class Options(BiasOptions):
        penalty: NonNegativeFloat = 0.03
        """On the entropy of the scaled bias. Without it, the model may learn to ignore the bias."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.gate = nn.Linear(graph.branches[graph.main].width, 1)

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        """g = softplus(w·h); CE(log_softmax(z) + g b) + penalty · H(softmax(g b))."""
        h = step.outputs.encoded[self.graph.main].feature
        scaled = (functional.softplus(self.gate(h).float()) * self.bias(step)).log_softmax(dim=-1)
        entropy = -(scaled.exp() * scaled).sum(dim=-1)
        return _with_expert(losses, step, scaled) + self.options.penalty * entropy


class Reweighting(_WithBiasModel):
    """Weights each example by 1 - exp(b_gold), scaled so that the training set's mean is 1."""

    def prepare(self, preparation: Preparation) -> None:
        super().prepare(preparation)
        b = self.teacher(preparation.examples).log_softmax(dim=-1)
        gold = [self.graph.labels.index(str(example.label)) for example in preparation.examples]
        self.mean_weight = float(_weights(b, torch.tensor(gold, device=b.device)).mean())

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        return losses * _weights(self.bias(step), step.labels) / max(self.mean_weight, 1e-12)


def _weights(b: Tensor, labels: Tensor) -> Tensor:
    return -b.gather(1, labels[:, None])[:, 0].expm1()
