"""What the methods share that train beside what a shortcut says of the label."""

from collections.abc import Sequence

import torch
from torch import Tensor

from causalnlp import Confounder, ConfounderOptions, Example, Intervention, Preparation, Step


class Adjusting(Intervention):
    """An intervention that counts P(y | z) on the training rows, for a confounder z."""

    Options = ConfounderOptions

    def check(self, examples: Sequence[Example]) -> None:
        Confounder(self.options, examples, self.graph.labels).check()

    def prepare(self, preparation: Preparation) -> None:
        self.confounder = Confounder(self.options, preparation.examples, self.graph.labels)
        self.device = preparation.model.device

    def log_shares(self, examples: Sequence[Example]) -> Tensor:
        """Return each example's P(y | z) as logits, (examples, labels)."""
        rows = [self.confounder.shares(self.confounder.value(example)) for example in examples]
        return self.as_logits(torch.tensor(rows)).to(self.device, non_blocking=True)

    def as_logits(self, shares: Tensor) -> Tensor:
        """Return the logarithms, or the log-odds where each label is a yes or no."""
        return shares.logit() if self.graph.task.multi_label else shares.log()


def with_expert(losses: Tensor, step: Step, b: Tensor) -> Tensor:
    """Put CE(logits + b) in place of CE(logits). Any other part of the loss stays."""
    return losses - step.cross_entropy + step.loss_of(step.outputs.fused + b)
