"""Backdoor adjustment by the normalised weighted geometric mean (Wang et al. 2020, VC R-CNN)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from causalnlp.backbones.backbone import Encoded
from causalnlp.data.example import Example
from causalnlp.interventions.dictionary import DictionaryHead
from causalnlp.model.graph import Graph


class NWGM(DictionaryHead):
    """Classifies the feature together with the expected context, a weighted mean of prototypes."""

    def __init__(self, options: DictionaryHead.Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.query = nn.Linear(self.width, self.width, bias=False)
        self.key = nn.Linear(self.width, self.width, bias=False)
        self.classifier = nn.Linear(2 * self.width, len(graph.labels))

    def head(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        """a = softmax(W_q r · W_k u / √d), e = Σ a P(u) u / Σ a P(u), logits = W [r; e].

        The paper's e has no denominator, and all but vanishes with a thousand entries.
        """
        r = encoded.feature
        scores = self.query(r) @ self.key.weight @ self.prototypes.T / self.width**0.5
        expected = (scores + self.prior.log()).softmax(dim=-1) @ self.prototypes
        return self.classifier(torch.cat([r, expected], dim=-1))

    def plain_layer(self) -> nn.Linear:
        return self.classifier

    def unadjusted(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        return self.classifier(functional.pad(encoded.feature, (0, self.width)))
