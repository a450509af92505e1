"""Inverse probability weighting as a normalised classifier (Wu et al. 2024, Eq. 10)."""

import logging
from collections.abc import Sequence
from typing import Any

import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn import functional

from causalnlp.backbones.backbone import Encoded
from causalnlp.data.example import Example
from causalnlp.errors import UserError
from causalnlp.model.graph import Graph
from causalnlp.model.intervention import Head

log = logging.getLogger(__name__)

_NO_COLUMN = (
    "ipw is DINER's normalised head, and reads no column. To adjust for a column, use "
    "propensity_weighting or backdoor"
)


class NormalisedLinear(nn.Module):
    """A linear layer without bias that normalises its input and weights, slice by slice.

    It computes N(r) = (tau / K) Σ_k w_k·r_k / ((‖w_k‖ + epsilon) ‖r_k‖), over K slices of the
    feature r and of each output's weight w (Wu et al. 2024, Eq. 10).

    Args:
        width: The size of the input feature.
        outputs: The number of outputs.
        slices: K, the number of equal parts that the feature and the weights are cut into.
        tau: The scale of the outputs.
        epsilon: Added to the norm of each slice of a weight.

    Raises:
        UserError: If `width` is not a multiple of `slices`.
    """

    def __init__(
        self, width: int, outputs: int, slices: int = 4, tau: float = 32, epsilon: float = 1 / 32
    ) -> None:
        super().__init__()
        if width % slices:
            raise UserError(f"a feature of {width} values cannot be cut into {slices} slices.")
        self.slices, self.tau, self.epsilon = slices, tau, epsilon
        self.weight = nn.Parameter(torch.empty(outputs, width).uniform_(-1, 1) / width**0.5)

    def forward(self, feature: Tensor) -> Tensor:
        """Compute N(r).

        Args:
            feature: The features r, (examples, width).

        Returns:
            The logits, (examples, outputs).
        """
        r = feature.unflatten(-1, (self.slices, -1))  # (examples, K, width / K)
        w = self.weight.unflatten(-1, (self.slices, -1))  # (outputs, K, width / K)
        r = functional.normalize(r, dim=-1)
        w = w / (w.norm(dim=-1, keepdim=True) + self.epsilon)
        return self.tau / self.slices * functional.linear(r.flatten(-2), w.flatten(-2))


class IPW(Head):
    """Classifies by angle, so that the feature's norm, which follows the context, has no effect.

    It reads no column. `propensity_weighting` and `backdoor` adjust for a confounder in one.
    """

    class Options(Head.Options):
        slices: PositiveInt = 4
        """K: the feature and each class's weight are cut into this many parts."""
        tau: PositiveFloat = 32.0
        """The scale of the logits."""
        epsilon: NonNegativeFloat = 1 / 32
        """A constant that is added to each weight's norm."""

        @model_validator(mode="before")
        @classmethod
        def _without_a_column(cls, given: Any) -> Any:
            if isinstance(given, dict) and "column" in given.keys() - cls.model_fields.keys():
                raise ValueError(_NO_COLUMN)
            return given

    multi_label = True

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.classifier = NormalisedLinear(
            self.width, len(graph.labels), options.slices, options.tau, options.epsilon
        )

    def check(self, examples: Sequence[Example]) -> None:
        if len(self.graph.branches) == 1 and any(example.slices for example in examples):
            log.warning("%s.", _NO_COLUMN)

    def head(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        return self.classifier(encoded.feature)
