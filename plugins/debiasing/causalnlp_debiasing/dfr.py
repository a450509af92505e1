"""Deep feature reweighting (Kirichenko et al. 2023): refit the last layer on balanced groups.

The paper's penalty is L1. This one is L2.
"""

import math
from collections.abc import Sequence
from typing import Literal

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn

from causalnlp import Encoded, Example, Graph, Head, Preparation, UserError
from causalnlp_debiasing.refitting import Refitting
from causalnlp_debiasing.row_groups import GroupOptions, require_groups


class DeepFeatureReweighting(Refitting, Head):
    """Trains as a plain model. Its head then becomes the mean of several logistic regressions.

    Each is fitted on standardised features, with as many rows of each group as the smallest has.
    """

    class Options(Head.Options, GroupOptions):
        fit_on: Literal["dev", "train"] = "dev"
        """The rows to refit on. The features of training rows are memorised, and work less well."""
        c: PositiveFloat = 0.1
        """The inverse of the penalty's strength."""
        repeats: PositiveInt = 10

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.classifier = nn.Linear(self.width, len(graph.labels))

    def check_dev(self, examples: Sequence[Example]) -> None:
        if self.options.fit_on == "dev":
            if missing := set(self.graph.labels) - {example.label for example in examples}:
                raise UserError(
                    f"it refits on dev, which has no row labelled '{min(missing)}'. "
                    "Give a file as data.dev, or set fit_on=train."
                )
            require_groups(examples, self.options)

    def head(self, encoded: Encoded, examples: Sequence[Example]) -> Tensor:
        return self.classifier(encoded.feature)

    def plain_layer(self) -> nn.Linear:
        return self.classifier

    def finish(self, preparation: Preparation) -> None:
        if not (groups := self.groups(preparation)):
            return  # all of dev is one text, which is being scored
        rows, sizes = [row for group in groups for row in group], list(map(len, groups))
        labels = torch.tensor([self.graph.labels.index(str(row.label)) for row in rows])
        x = self.features(preparation, groups)
        mean, scale = x.mean(dim=0), x.std(dim=0, correction=0).clamp(min=1e-6)
        members, fits = torch.arange(len(rows)).split(sizes), []
        for _ in range(self.options.repeats):
            drawn = torch.cat([own[torch.randperm(len(own))[: min(sizes)]] for own in members])
            if len(labels[drawn].unique()) < len(labels.unique()):
                raise UserError("dfr drew no row of some label. Name label among its columns.")
            fits.append(self._fit((x[drawn] - mean) / scale, labels[drawn]))
        weight, bias = (torch.stack(part).mean(dim=0) for part in zip(*fits, strict=True))
        self.classifier.weight.copy_(weight / scale)
        self.classifier.bias.copy_(bias - (weight / scale) @ mean)

    def _fit(self, x: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Return the weight (labels, width) and bias that minimise |W|² / 2 + c Σ CE.

        A label without rows, as in a fold of a small dev set, is never predicted: its logit lies
        under the mean of the others, which is 0.
        """
        from sklearn.linear_model import LogisticRegression

        present = labels.unique()
        weight = x.new_zeros(len(self.graph.labels), x.shape[1])
        bias = x.new_full((len(weight),), -math.log(len(x) + 1)).index_fill(0, present, 0)
        if len(present) > 1:
            fit = LogisticRegression(C=self.options.c, max_iter=1000).fit(x.numpy(), labels.numpy())
            w, b = torch.from_numpy(fit.coef_), torch.from_numpy(fit.intercept_)
            if len(present) == 2:  # two labels get one log-odds
                w, b = torch.cat([-w, w]) / 2, torch.cat([-b, b]) / 2
            weight[present], bias[present] = w, b
        return weight, bias
