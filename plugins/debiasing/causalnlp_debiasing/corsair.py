"""CORSAIR (Qian et al. 2021, "Counterfactual inference for text classification debiasing").

The paper finds a text's content words with TextRank, and chooses the weights by macro-F1. Here they
are all but the commonest words, and the weights are chosen by balanced accuracy.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import product
from typing import Annotated

import torch
from pydantic import Field, NonNegativeInt
from torch import Tensor

import causalnlp
from causalnlp import Example, Graph, Intervention, Outputs, Preparation, UserError, computed_for
from causalnlp.toolkit import split_words, word_places

# The paper's range, -2 to 2. The smallest weights come first, and win a tie.
_GRID = torch.tensor(sorted(product(range(-20, 21), repeat=2), key=lambda w: sum(map(abs, w)))) / 10


class Corsair(Intervention):
    """Subtracts what the model says of a text that it cannot read. Training does not change.

    The prediction is logits(x) - a * logits(x with every word masked) - b * logits(x with its
    content words masked). The weights are those with the best mean accuracy over the groups of the
    dev set, a group being a label within a value of `data.slices`.
    """

    class Options(causalnlp.Options, coerce_numbers_to_str=True):
        common: NonNegativeInt = 50
        """So many of the training set's commonest words are not content words."""
        words: list[str] = Field(default_factory=list)
        """Further words that are not content words, such as known shortcuts."""
        mask: Annotated[str, Field(min_length=1)] = "_"
        """The text that stands for a masked word."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.weights: Tensor  # a and b
        self.register_buffer("weights", torch.zeros(2))
        self.common: Tensor  # the commonest words in UTF-8, with spaces between them
        self.register_buffer("common", torch.empty(0, dtype=torch.uint8))

    def check_dev(self, examples: Sequence[Example]) -> None:
        if len({example.label for example in examples}) < 2:
            raise UserError(
                "it chooses its weights on dev, which needs rows of two labels. "
                "Give a file as data.dev."
            )

    def prepare(self, preparation: Preparation) -> None:
        self.weights.zero_()  # a model that is trained further has its old ones
        texts = dict.fromkeys(text for row in preparation.examples for text in row.fields.values())
        counts = Counter(word for text in texts for word in dict.fromkeys(split_words(text)))
        common = " ".join(word for word, _ in counts.most_common(self.options.common))
        self.common = self.common.new_tensor(list(common.encode()))

    def finish(self, preparation: Preparation) -> None:
        self.weights.zero_()
        if not (dev := preparation.dev):
            return  # all of dev is one text, which is being scored
        model, labels = preparation.model, self.graph.labels

        def three_logits(batch: Sequence[Example]) -> Tensor:
            outputs = model(batch)
            return torch.cat([model.final_logits(outputs), *self._masked_logits(outputs)], dim=1)

        logits = computed_for(preparation, dev, three_logits, 3 * len(labels))
        plain, blind, partly = logits.chunk(3, dim=1)  # each (rows, labels)
        gold = torch.tensor([labels.index(str(row.label)) for row in dev])
        groups = [(row.label, *row.slices.values()) for row in dev]
        sizes = Counter(groups)
        worth = torch.tensor([1 / sizes[group] for group in groups], dtype=torch.double)
        scores = [
            worth @ ((plain - a * blind - b * partly).argmax(1) == gold).double() for a, b in _GRID
        ]
        self.weights.copy_(_GRID[torch.stack(scores).round(decimals=9).argmax()])

    def prediction(self, logits: Tensor, outputs: Outputs) -> Tensor:
        if not self.weights.any():
            return logits
        return logits - sum(self.effects(logits, outputs).values())

    def effects(self, logits: Tensor, outputs: Outputs) -> Mapping[str, Tensor]:
        (a, b), (blind, partly) = self.weights, self._masked_logits(outputs)
        return {"label_bias": a * blind, "keyword_bias": b * partly}

    def alternatives(self, outputs: Outputs) -> Mapping[str, Tensor]:
        return {"nothing subtracted": outputs.fused}

    def _masked_logits(self, outputs: Outputs) -> list[Tensor]:
        """Return the logits with every word masked, and with the content words masked."""
        given = split_words(" ".join(self.options.words))
        shown = {*bytes(self.common.tolist()).decode().split(" "), *given}
        return [
            outputs.run([self._masked(example, kept) for example in outputs.examples]).fused
            for kept in ((), shown)
        ]

    def _masked(self, example: Example, kept: Collection[str]) -> Example:
        def masked(text: str) -> str:
            words = zip(split_words(text), word_places(text), strict=True)
            return " ".join(text[slice(*at)] if w in kept else self.options.mask for w, at in words)

        return Example(fields={field: masked(text) for field, text in example.fields.items()})
