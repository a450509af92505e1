"""Backdoor adjustment for an observed confounder z, as a logit adjustment (Menon et al. 2021).

P(y | x, z) ∝ exp(logits(x)) P(y | z) in training, so the logits need not learn what z tells.
"""

import torch
from pydantic import NonNegativeFloat
from torch import Tensor

from causalnlp import ConfounderOptions, Graph, Outputs, Preparation, Step
from causalnlp_debiasing.adjusting import Adjusting, with_expert


class Backdoor(Adjusting):
    """Trains with each row's P(y | z) in its logits, and predicts with z averaged out."""

    class Options(ConfounderOptions):
        strength: NonNegativeFloat = 1.0
        """1 is exact for a calibrated model. One that fits all its training rows needs more."""

    multi_label = True
    offset: Tensor
    """log Σ_z P(y | z) P(z), (labels,)"""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.register_buffer("offset", torch.zeros(len(graph.labels)))

    def prepare(self, preparation: Preparation) -> None:
        super().prepare(preparation)
        sizes = self.confounder.sizes
        p_z = torch.tensor([size / sizes.total() for size in sizes.values()])
        shares = torch.tensor([self.confounder.shares(value) for value in sizes])
        self.offset.copy_(self.as_logits(p_z @ shares))

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        """CE(logits + offset + strength · (log P(y | z) - offset))"""
        b = self.offset.lerp(self.log_shares(step.examples), self.options.strength)
        return with_expert(losses, step, b)

    def prediction(self, logits: Tensor, outputs: Outputs) -> Tensor:
        """logits + log Σ_z P(y | z) P(z)"""
        return logits + self.offset
