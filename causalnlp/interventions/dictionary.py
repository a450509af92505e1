"""A dictionary of context prototypes, one for each value of a field (Wu et al. 2024, Eq. 11)."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor
from torch.nn import functional

from causalnlp.data.example import Example
from causalnlp.errors import UserError, suggest
from causalnlp.interventions.ipw import IPW, NormalisedLinear
from causalnlp.model.graph import Graph
from causalnlp.model.intervention import Head
from causalnlp.model.preparation import Preparation


class DictionaryHead(Head):
    """A head with a frozen prototype for each distinct lower-cased value of a field.

    The branch is first trained alone with the `ipw` head, and keeps those weights. A prototype is
    then the mean, over the distinct inputs that come with the value, of their mean token state.
    """

    class Options(IPW.Options):
        field: str | None = None
        """The field whose values get prototypes. The task's mention, if left out."""
        layers: PositiveInt = 3
        """Prototypes are made of the states after this many layers."""
        warmup_epochs: NonNegativeInt = 1
        """Of training the branch alone."""
        max_entries: PositiveInt = 4096
        """The most frequent values are kept."""

    prototypes: Tensor
    """(entries, width)"""
    prior: Tensor
    """(entries,): each value's share of the training set."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        task, depth = graph.task, graph.branches[self.branch].depth
        field = options.field or (task.mention[0] if task.mention else "")
        if field not in task.fields:
            raise UserError(f"field must name one of the task's. {suggest(field, task.fields)}")
        if options.layers > depth:
            raise UserError(f"layers is {options.layers}, but the backbone has only {depth}.")
        self.field = field
        self.register_buffer("prototypes", torch.empty(0, self.width))
        self.register_buffer("prior", torch.empty(0))

    def stages(self) -> Mapping[str, Mapping[str, Any]]:
        if not self.options.warmup_epochs:
            return {}
        head = self.options.model_dump(include=set(IPW.Options.model_fields))
        return {
            "warmup": {
                "branches": {self.branch: {"inputs": self.graph.branches[self.branch].inputs}},
                "interventions": [{"name": "ipw", **head}],
                "train": {"epochs": self.options.warmup_epochs, "select": "last"},
            }
        }

    def take_over(self, classifier: NormalisedLinear) -> None:
        """Receives the classifier that the warm-up trained, for a head that goes on with it."""

    def prepare(self, preparation: Preparation) -> None:
        backbone = preparation.model.backbone(self.branch)
        if self.options.warmup_epochs:
            warm = preparation.stage("warmup")
            backbone.load_state_dict(warm.backbone(self.branch).state_dict())
            (head,) = warm.get_interventions()
            assert isinstance(head, IPW)
            self.take_over(head.classifier)

        counts = dict(Counter(map(self._value, preparation.examples)).most_common())
        entries = {value: n for n, value in enumerate(list(counts)[: self.options.max_entries])}
        distinct = {
            (self._value(example), *(example.fields[name] for name in backbone.fields)): example
            for example in preparation.examples
            if self._value(example) in entries
        }
        sums = self.prototypes.new_zeros(len(entries), self.width + 1)  # the last column counts
        for batch in preparation.batches(list(distinct.values())):
            blind = [example.blind for example in batch]
            tokens = backbone(blind, tokens=True, layers=self.options.layers).tokens
            rows = torch.tensor([entries[self._value(e)] for e in batch], device=sums.device)
            sums.index_add_(0, rows, functional.pad(tokens.mean(tokens.mask), (0, 1), value=1.0))
        sums = preparation.pool(sums)
        self.prototypes = sums[:, :-1] / sums[:, -1:]
        self.prior = sums.new_tensor([counts[v] for v in entries]) / len(preparation.examples)

    def _value(self, example: Example) -> str:
        return example.fields[self.field].lower()
