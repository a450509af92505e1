"""Post-hoc logit adjustment (Menon et al. 2021, "Long-tail learning via logit adjustment")."""

from collections import Counter
from typing import Annotated

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

import causalnlp
from causalnlp import Graph, Intervention, Outputs, Preparation, computed_for
from causalnlp.toolkit import fit_temperature


class LabelPrior(Intervention):
    """Predicts as if every label had been equally common in training.

    The prediction is logits - strength * T * log(each label's share of the training rows). A
    trained model is too sure of itself, so T is the temperature that calibrates it on the dev set,
    or 1 without one. Training does not change, nor does the choice of an epoch.
    """

    class Options(causalnlp.Options):
        strength: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 1.0
        """With 1, each calibrated probability is divided by its label's share."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.prior: Tensor  # T * log(share), (labels,)
        self.register_buffer("prior", torch.zeros(len(graph.labels)))

    def prepare(self, preparation: Preparation) -> None:
        self.prior.zero_()  # a model that is trained further has its old one

    def finish(self, preparation: Preparation) -> None:
        seen = Counter(example.label for example in preparation.examples)
        # A fold of a stage may lack a label, whose logit must stay finite.
        counts = torch.tensor([max(seen[label], 1) for label in self.graph.labels])
        temperature = self._temperature(preparation) if preparation.dev else 1.0
        self.prior.copy_(temperature * (counts / counts.sum()).log())

    def prediction(self, logits: Tensor, outputs: Outputs) -> Tensor:
        return logits - self.options.strength * self.prior

    def _temperature(self, preparation: Preparation) -> float:
        labels, dev = self.graph.labels, preparation.dev
        logits = computed_for(preparation, dev, preparation.model.predict, len(labels))
        gold = np.array([labels.index(str(row.label)) for row in dev])
        return fit_temperature(logits.numpy(), gold)
