"""Training beside a frozen model that sees only the shortcut (Clark et al. 2019).

b is that model's log-probabilities, and z the trained model's logits. Prediction uses z alone.
The model of a shortcut in a column is a table of the labels' shares for each of its values.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from causalnlp import ConfounderOptions, Example, Graph, Preparation, Step
from causalnlp_debiasing.adjusting import Adjusting, with_expert


class BiasOptions(ConfounderOptions):
    inputs: list[str] | None = None
    """The fields that the bias-only model sees, unless `column` is given."""
    folds: PositiveInt = 3
    """Each row is scored by a bias-only model that was trained on the other folds.

    With 1, one model scores the rows that it has memorised, and leaves little to learn.
    """


class _WithBiasModel(Adjusting):
    """Trains the bias-only model as a stage, or counts it, for a subclass's loss to use."""

    Options = BiasOptions

    @property
    def reads_fields(self) -> bool:
        return self.options.column is None and self.options.inputs is not None

    def check(self, examples: Sequence[Example]) -> None:
        if not self.reads_fields:
            super().check(examples)

    def stages(self) -> Mapping[str, Mapping[str, Any]]:
        stage = {"branches": {"bias": {"inputs": self.options.inputs}}, "folds": self.options.folds}
        return {"bias": stage} if self.reads_fields else {}

    def prepare(self, preparation: Preparation) -> None:
        if self.reads_fields:
            self.teacher = preparation.teacher("bias")
        else:
            super().prepare(preparation)
            self.teacher = self.log_shares

    def bias(self, examples: Sequence[Example]) -> Tensor:
        """Return b, (examples, labels)."""
        b = self.teacher(examples)
        return b if self.graph.task.multi_label else b.log_softmax(dim=-1)


class ProductOfExperts(_WithBiasModel):
    """CE(log_softmax(z) + b): the model need only learn what the shortcut does not tell."""

    class Options(BiasOptions):
        strength: NonNegativeFloat = 1.0
        """Multiplies b. Below 1, the model keeps some of the shortcut, and of its accuracy."""

    multi_label = True

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        return with_expert(losses, step, self.options.strength * self.bias(step.examples))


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
        g = functional.softplus(self.gate(h).float())
        scaled = (g * self.bias(step.examples)).log_softmax(dim=-1)
        entropy = -(scaled.exp() * scaled).sum(dim=-1)
        return with_expert(losses, step, scaled) + self.options.penalty * entropy


class Reweighting(_WithBiasModel):
    """Weights each example by 1 - exp(b_gold), scaled so that the training set's mean is 1."""

    def prepare(self, preparation: Preparation) -> None:
        super().prepare(preparation)
        b = self.bias(preparation.examples)
        gold = [self.graph.labels.index(str(example.label)) for example in preparation.examples]
        self.mean_weight = float(_weights(b, torch.tensor(gold, device=b.device)).mean())

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        weights = _weights(self.bias(step.examples), step.labels)
        return losses * weights / max(self.mean_weight, 1e-12)


def _weights(b: Tensor, labels: Tensor) -> Tensor:
    return -b.gather(1, labels[:, None])[:, 0].expm1()
