"""Counterfactual inference (Wu et al. 2024, Eq. 5; Niu et al. 2021)."""

from collections.abc import Collection, Mapping, Sequence

import torch
from torch import Tensor

from causalnlp.data.example import Example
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

    multi_label = True

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        named = graph.sides if options.remove is None else list(map(graph.branch, options.remove))
        if graph.main in named:
            raise UserError(f"remove takes side branches, and '{graph.main}' is the main one.")
        self.remove = [branch for branch in graph.sides if branch in named]

    def check(self, examples: Sequence[Example]) -> None:
        if not self.graph.sides:
            raise UserError(
                "it subtracts the effect of side branches, and this model has only one branch. "
                "Add a branch, or to adjust for a column use `backdoor`."
            )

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

    def effects(self, logits: Tensor, outputs: Outputs) -> Mapping[str, Tensor]:
        """Return the total effect (Eq. 2), each natural direct one (3, 4) and the indirect (5)."""
        nothing = self._only(None, outputs)
        direct = {f"NDE_{branch}": self._only(branch, outputs) - nothing for branch in self.remove}
        return {"TE": logits - nothing, **direct, "TIE": self.prediction(logits, outputs)}

    def _subtract_branches(self, remove: Sequence[str], logits: Tensor, outputs: Outputs) -> Tensor:
        alone = sum(self._only(branch, outputs) for branch in remove)
        return logits - alone + (len(remove) - 1) * self._only(None, outputs)

    def _only(self, branch: str | None, outputs: Outputs) -> Tensor:
        """Return the fusion in which every branch but one, or every branch, is void."""
        void = torch.full_like(outputs.fused, self.options.void)
        sides = [outputs.logits[b] if b == branch else void for b in self.graph.sides]
        return outputs.fusion(void, sides)
