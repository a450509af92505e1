"""Counterfactual inference (Wu et al. 2024, Eq. 5; Niu et al. 2021)."""

from collections.abc import Collection, Mapping, Sequence

import torch
from torch import Tensor

from causalnlp.errors import UserError
from causalnlp.model.graph import Fusion, Graph
from causalnlp.model.intervention import Intervention, Outputs
from causalnlp.registration.components import Options


class Counterfactual(Intervention):
    """Subtracts from the prediction what side branches would say by themselves.

    With L(S) the fusion in which every branch outside S is void, the prediction is
    L(all) - Σ_{b in remove} L({b}) + (|remove| - 1) L({}).
    """

    class Options(Options):
        remove: list[str] | None = None
        """The side branches whose effect is subtracted. The default is all of them."""
        void: float = 0.0
        """The constant logit that stands for a branch with no input."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        named = graph.sides if options.remove is None else list(map(graph.branch, options.remove))
        if graph.main in named:
            raise UserError(f"remove takes side branches, and '{graph.main}' is the main one.")
        self.remove = [branch for branch in graph.sides if branch in named]

    def prediction(self, logits: Tensor, outputs: Outputs) -> Tensor:
        return self._subtract_branches(self.remove, logits, outputs)

    def cancels(self, fusion: Fusion) -> Collection[str]:
        return self.remove if fusion.additive else ()

    def alternatives(self, outputs: Outputs) -> Mapping[str, Tensor]:
        sides = self.graph.sides
        settings = [self.remove, *(sides[:count] for count in range(len(sides), -1, -1))]
        return {
            f"remove=[{', '.join(remove)}]": self._subtract_branches(remove, outputs.fused, outputs)
            for remove in settings
        }

    def _subtract_branches(self, remove: Sequence[str], logits: Tensor, outputs: Outputs) -> Tensor:
        void = torch.full_like(logits, self.options.void)

        def only(branch: str | None) -> Tensor:
            sides = [outputs.logits[b] if b == branch else void for b in self.graph.sides]
            return outputs.fusion(void, sides)

        return logits - sum(map(only, remove)) + (len(remove) - 1) * only(None)
