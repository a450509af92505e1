"""The review branch's total direct effect (Wu et al. 2024, Eq. 11 and 12)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from causalnlp import DictionaryHead, Encoded, Example, Graph, NormalisedLinear, Preparation


class ContextTDE(DictionaryHead):
    """Classifies the feature, and subtracts the logits of the context inferred from it."""

    def __init__(self, options: DictionaryHead.Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.classifier = self._normalised(len(graph.labels))
        self.context = self._normalised(0)  # one output for each prototype, once they are known
        self.mix = nn.Linear(2 * self.width, self.width, bias=False)

    def take_over(self, classifier: NormalisedLinear) -> None:
        self.classifier.load_state_dict(classifier.state_dict())

    def prepare(self, preparation: Preparation) -> None:
        super().prepare(preparation)
        self.context = self._normalised(len(self.prototypes))

    def head(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        """C = softmax(N_context(r)) U, r_c = W [r; C], logits = N(r) - N(r_c)."""
        r = encoded.feature
        context = self.context(r).softmax(dim=-1) @ self.prototypes
        r_c = self.mix(torch.cat([r, context], dim=-1))
        return self.classifier(r) - self.classifier(r_c)

    def unadjusted(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        return self.classifier(encoded.feature)

    def _normalised(self, outputs: int) -> NormalisedLinear:
        options = self.options
        return NormalisedLinear(self.width, outputs, options.slices, options.tau, options.epsilon)
