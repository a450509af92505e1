"""Context prototypes, one for each value of a field or a column (Wu et al. 2024, Eq. 11)."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor
from torch.nn import functional

from causalnlp.data.confounder import ColumnNames, Confounder, ConfounderOptions
from causalnlp.data.example import Example
from causalnlp.errors import UserError, did_you_mean
from causalnlp.interventions.ipw import IPW, NormalisedLinear
from causalnlp.model.graph import Graph
from causalnlp.model.intervention import Head
from causalnlp.model.network import no_tokens
from causalnlp.model.preparation import Preparation


class DictionaryHead(Head):
    """A head with a frozen prototype vector for each distinct value of a field or a column.

    The branch is first trained alone with the `ipw` head, and keeps those weights. A value's
    prototype is then the mean token state, averaged over the distinct inputs that have that value.
    A subclass defines `head`, which can read `prototypes` and `prior`.

    Args:
        options: The validated options, an instance of the class's `Options`.
        graph: The model's task, labels and branches.

    Raises:
        UserError: If the task has no such field, or the backbone has fewer than `layers` layers.
    """

    class Options(IPW.Options):
        """The options of the `ipw` head, and those that say how the prototypes are built."""

        field: str | None = None
        """The field whose values get prototypes. The default is the task's mention."""
        column: ColumnNames | None = None
        """Columns or `{words: [...]}` whose values get prototypes, in place of a field's.

        The default for a task without a mention is `data.slices`.
        """
        layers: PositiveInt = 3
        """Prototypes are computed from the hidden states after this many layers."""
        warmup_epochs: NonNegativeInt = 1
        """How many epochs the branch is trained alone before the prototypes are computed."""
        max_entries: PositiveInt = 4096
        """The most prototypes to keep. The most frequent values get them."""

    multi_label = True
    prototypes: Tensor
    """The prototype of each value, (entries, width)."""
    prior: Tensor
    """Each value's share of the training set, (entries,)."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        task, depth = graph.task, graph.branches[self.branch].depth
        field = options.field or (task.mention[0] if task.mention else None)
        if field is not None and field not in task.fields:
            raise UserError(
                f"field must name one of the task's. {did_you_mean(field, task.fields)}"
            )
        if options.layers > depth:
            raise UserError(f"layers is {options.layers}, but the backbone has only {depth}.")
        self.field = field if options.column is None else None
        self.register_buffer("prototypes", torch.empty(0, self.width))
        self.register_buffer("prior", torch.empty(0))

    def check(self, examples: Sequence[Example]) -> None:
        """Check that the training set has the columns, if the values come from columns.

        Args:
            examples: The training set.

        Raises:
            UserError: If it lacks them, or they cannot be adjusted for.
        """
        if self.field is None:
            if self.options.column is None and not any(example.slices for example in examples):
                raise UserError("name what gets prototypes, with the option field or column.")
            self._confounder(examples).check()

    def stages(self) -> Mapping[str, Mapping[str, Any]]:
        """Declare the warm-up, which trains this branch alone with the `ipw` head.

        Returns:
            The stage `warmup`, or no stage if `warmup_epochs` is 0.
        """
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
        """Receive the warm-up's classifier. Override this to go on training from its weights.

        Args:
            classifier: The trained classifier of the warm-up's `ipw` head.
        """

    def prepare(self, preparation: Preparation) -> None:
        """Copy the warm-up's weights into the backbone, and compute `prototypes` and `prior`.

        Args:
            preparation: Access to the training set, the model and the trained stages.
        """
        backbone = preparation.model.backbone(self.branch)
        if self.options.warmup_epochs:
            warm = preparation.stage("warmup")
            backbone.load_state_dict(warm.backbone(self.branch).state_dict())
            (head,) = warm.get_interventions()
            assert isinstance(head, IPW)
            self.take_over(head.classifier)

        value_of = self._value_finder(preparation.examples)
        counts = dict(Counter(map(value_of, preparation.examples)).most_common())
        entries = {value: n for n, value in enumerate(list(counts)[: self.options.max_entries])}
        distinct = {
            (value_of(example), *(example.fields[name] for name in backbone.fields)): example
            for example in preparation.examples
            if value_of(example) in entries
        }
        sums = self.prototypes.new_zeros(len(entries), self.width + 1)  # last column: the count
        for batch in preparation.batches(list(distinct.values())):
            blind = [example.blind for example in batch]
            tokens = backbone(blind, tokens=True, layers=self.options.layers).tokens
            if tokens is None:
                raise no_tokens(preparation.model.architecture.backbone.name)
            rows = torch.tensor([entries[value_of(e)] for e in batch], device=sums.device)
            sums.index_add_(0, rows, functional.pad(tokens.mean(tokens.mask), (0, 1), value=1.0))
        sums = preparation.pool(sums)
        self.prototypes = sums[:, :-1] / sums[:, -1:]
        self.prior = sums.new_tensor([counts[v] for v in entries]) / len(preparation.examples)

    def _value_finder(self, examples: Sequence[Example]) -> Callable[[Example], Hashable]:
        if (field := self.field) is None:
            return self._confounder(examples).value
        return lambda example: example.fields[field].lower()

    def _confounder(self, examples: Sequence[Example]) -> Confounder:
        options = ConfounderOptions(column=self.options.column)
        return Confounder(options, examples, self.graph.labels)
