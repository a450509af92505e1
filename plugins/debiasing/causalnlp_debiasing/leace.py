"""Least-squares concept erasure (Belrose et al. 2023, Eq. 1)."""

from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional

from causalnlp import Encoded, Example, Graph, Preparation, UserError
from causalnlp_debiasing.refitting import Refitting
from causalnlp_debiasing.row_groups import AttributeOptions, require_groups


class Leace(Refitting):
    """After training, makes the least change to the feature that hides an attribute from any
    linear classifier. List it after other interventions that change the feature."""

    class Options(AttributeOptions):
        branch: str | None = None
        """The main branch, if left out."""
        fit_on: Literal["dev", "train"] = "dev"
        """Rows in which the attribute goes with the label would have the label erased too."""

    multi_label = True
    mean: Tensor
    """(width,)"""
    removed: Tensor
    """(width, width): W⁺ P W, and zero until training is over."""

    def __init__(self, options: Options, graph: Graph) -> None:
        super().__init__(options, graph)
        self.branch = graph.branch(options.branch)
        width = graph.branches[self.branch].width
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("removed", torch.zeros(width, width))

    def check_dev(self, examples: Sequence[Example]) -> None:
        if self.options.fit_on == "dev":
            if not examples:
                raise UserError("it fits on dev. Give a file as data.dev, or set fit_on=train.")
            require_groups(examples, self.options)

    def feature(self, branch: str, encoded: Encoded) -> Tensor:
        """x - W⁺ P W (x - E[x])"""
        x = encoded.feature
        return x - functional.linear(x - self.mean, self.removed) if branch == self.branch else x

    def finish(self, preparation: Preparation) -> None:
        if not (groups := self.groups(preparation)):
            return  # all of dev is one text, which is being scored
        self.removed.zero_()  # a model that it continues may have erased already
        x = self.features(preparation, groups)
        z = torch.eye(len(groups)).repeat_interleave(torch.tensor([*map(len, groups)]), dim=0)
        self.mean.copy_(x.mean(dim=0))
        self.removed.copy_(erasure(x, z.double()))


def erasure(x: Tensor, z: Tensor) -> Tensor:
    """Return W⁺ P W, where W whitens x, and P projects onto the columns of W Cov(x, z)."""
    x = x - x.mean(dim=0)
    variances, axes = torch.linalg.eigh(x.T @ x / len(x))
    kept = variances > 1e-7 * variances[-1]  # the features were computed in float32
    scales, axes = variances[kept].sqrt(), axes[:, kept]
    whiten = (axes / scales).T
    directions, sizes, _ = torch.linalg.svd(whiten @ x.T @ z / len(x), full_matrices=False)
    directions = directions[:, sizes > 1e-7]
    return (axes * scales) @ directions @ directions.T @ whiten
