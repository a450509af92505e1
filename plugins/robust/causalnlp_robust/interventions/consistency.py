"""Consistency training (Xie et al. 2020), with the symmetric divergence of Liang et al. 2021."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

import causalnlp
from causalnlp import Example, Graph, Intervention, Preparation, Step

log = logging.getLogger("causalnlp.robust")


class Consistency(Intervention):
    """A rewrite that keeps a row's label should keep its probabilities too.

    A row that earlier interventions have rewritten gets its original as a twin. With p and q
    their probabilities, its loss gains weight * (KL(p ‖ q) + KL(q ‖ p)) / 2.
    """

    class Options(causalnlp.Options):
        weight: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 1.0

    multi_label = True

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.originals: dict[tuple[str | None, ...], Example | None] = {}

    def prepare(self, preparation: Preparation) -> None:
        self.originals = {}
        for example in preparation.examples:
            key = self._key(example)
            self.originals[key] = None if key in self.originals else example
        parts = preparation.model.get_interventions()
        if all(type(part).examples is Intervention.examples for part in parts[: parts.index(self)]):
            log.warning("consistency cannot apply: no intervention before it rewrites rows.")

    def examples(self, examples: Sequence[Example], random: Random) -> Sequence[Example]:
        def with_twin(example: Example) -> Example:
            original = self.originals.get(self._key(example))
            if example.twin or original is None or original.fields == example.fields:
                return example
            return replace(example, twin=original)

        return list(map(with_twin, examples))

    def loss(self, losses: Tensor, step: Step) -> Tensor:
        twins = {n: row.twin for n, row in enumerate(step.examples) if row.twin}
        if not twins:
            return losses
        rows = torch.tensor(list(twins)).to(losses.device, non_blocking=True)
        own, other = step.outputs.fused[rows], step.run(list(twins.values())).fused
        if self.graph.task.multi_label:  # each label has a yes and a no of its own
            p, q = own.sigmoid(), other.sigmoid()
        else:
            own, other = own.log_softmax(dim=-1), other.log_softmax(dim=-1)
            p, q = own.exp(), other.exp()
        divergence = ((p - q) * (own - other)).sum(dim=-1) / 2  # (twins,)
        return losses.index_add(0, rows, self.options.weight * divergence)

    def _key(self, example: Example) -> tuple[str | None, ...]:
        """Return what a rewrite keeps. A row that shares it with another gets no twin."""
        task = self.graph.task
        kept = (example.fields[name] for name in task.fields if name != task.document)
        return (example.id, example.label, *kept)
