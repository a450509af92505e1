"""Inverse propensity weighting for an observed confounder, with stabilised weights."""

from dataclasses import replace
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from causalnlp import Confounder, ConfounderOptions, Example, Preparation, Step
from causalnlp_debiasing.adjusting import Adjusting


class PropensityWeighting(Adjusting):
    """Weights the rows so that the label no longer goes with the confounder z."""

    class Options(ConfounderOptions):
        clip: Annotated[float, Field(ge=1)] = 10.0
        """The largest weight, so that a few rare rows do not decide the model."""

    multi_label = True

    def prepare(self, preparation: Preparation) -> None:
        """Count each set of labels as one class, where a row may have several."""
        labelled = (row for row in preparation.examples if row.label is not None)
        rows = [replace(row, label=str(row.label)) for row in labelled]
        self.classes = {label: n for n, label in enumerate(sorted({str(r.label) for r in rows}))}
        self.confounder = Confounder(self.options, rows, list(self.classes))

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        """loss · min(P(y) / P(y | z), clip)"""
        weights = torch.tensor([self._weight(example) for example in step.examples])
        return losses * weights.to(losses.device, non_blocking=True)

    def _weight(self, example: Example) -> float:
        if example.label not in self.classes:
            return 1.0
        y, z = self.classes[example.label], self.confounder.value(example)
        return min(self.confounder.prior[y] / self.confounder.shares(z)[y], self.options.clip)
