"""Post-hoc logit adjustment (Menon et al. 2021, "Long-tail learning via logit adjustment")."""

from collections import Counter
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

import causalnlp
from causalnlp import Graph, Intervention, Outputs, Preparation


class LabelPrior(Intervention):
    """Predicts as if every label had been equally common in training.

    The prediction is logits - strength * log(each label's share of the training rows). Training
    does not change. It suits data whose labels are more even than the training set's, and costs
    accuracy on data that is skewed in the same way.
    """

    class Options(causalnlp.Options):
        strength: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 1.0
        """With 1, each probability is divided by its label's share. With 0, nothing changes."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.log_shares: Tensor  # (labels,)
        self.register_buffer("log_shares", torch.zeros(len(graph.labels)))

    def prepare(self, preparation: Preparation) -> None:
        seen = Counter(example.label for example in preparation.examples)
        # A fold of a stage may lack a label, whose logit must stay finite.
        counts = torch.tensor([max(seen[label], 1) for label in self.graph.labels])
        self.log_shares.copy_((counts / counts.sum()).log())

    def prediction(self, logits: Tensor, outputs: Outputs) -> Tensor:
        return logits - self.options.strength * self.log_shares
