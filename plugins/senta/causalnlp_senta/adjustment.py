"""Backdoor adjustment over the classes of a confounding model (Bi et al. 2021, section 3)."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from causalnlp import Encoded, Example, Graph, Head, Model, Preparation


class Senta(Head):
    """Classifies the feature together with a mixture of a plain model's mean class features."""

    class Options(Head.Options):
        confounder: str | None = None
        """The recipe to train as the confounding model. If null, a plain model of this branch."""
        alpha: Literal["head", "confounder"] = "head"
        """What gives the mixture's weights: a new head (section 3.2) or the confounder (3.1)."""
        prototypes: Literal["gold", "predicted"] = "gold"
        """Whether to average features by gold class or, as the released code does, predicted."""

    prototypes: Tensor
    """The confounding model's mean feature for each class, (labels, width)."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        labels = len(graph.labels)
        self.register_buffer("prototypes", torch.zeros(labels, self.width))
        self.classifier = nn.Linear(2 * self.width, labels)
        self.alpha = nn.Linear(self.width, labels) if options.alpha == "head" else None
        self.confounder: Model | None = None

    def stages(self) -> Mapping[str, Mapping[str, Any]]:
        if self.options.confounder is not None:
            return {"confounder": {"extends": self.options.confounder}}
        inputs = self.graph.branches[self.branch].inputs
        return {"confounder": {"branches": {self.branch: {"inputs": inputs}}}}

    def prepare(self, preparation: Preparation) -> None:
        confounder, labels = preparation.stage("confounder"), self.graph.labels
        # By gold and by predicted class, the sum of the features; the last column counts them.
        sums = self.prototypes.new_zeros(2, len(labels), self.width + 1)
        for batch in preparation.batches(preparation.examples):
            outputs = confounder(batch)
            feature = functional.pad(
                outputs.encoded[confounder.graph.main].feature, (0, 1), value=1
            )
            gold = torch.tensor([labels.index(str(e.label)) for e in batch], device=sums.device)
            classes = torch.stack([gold, confounder.final_logits(outputs).argmax(dim=-1)])
            sums += functional.one_hot(classes, len(labels)).mT.to(feature.dtype) @ feature
        chosen, predicted = preparation.pool(sums)
        if self.options.prototypes == "predicted":
            chosen = torch.where(predicted[:, -1:] > 0, predicted, chosen)
        self.prototypes = chosen[:, :-1] / chosen[:, -1:]
        if self.alpha is None:
            self.confounder = confounder

    def head(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        """h_C = Σ_i alpha_i P_i, logits = W [h; h_C]."""
        h = encoded.feature
        if self.alpha is not None:
            scores = self.alpha(h)
        else:
            assert self.confounder is not None
            scores = self.confounder.predict(examples)
        return self.classifier(torch.cat([h, scores.softmax(dim=-1) @ self.prototypes], dim=-1))

    def plain_layer(self) -> nn.Linear:
        return self.classifier

    def unadjusted(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        return self.classifier(functional.pad(encoded.feature, (0, self.width)))
