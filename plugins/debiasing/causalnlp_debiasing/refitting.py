"""What the methods share that fit something on a trained model's features, by groups of rows."""

from collections.abc import Sequence

from torch import Tensor

from causalnlp import Example, Intervention, Preparation, computed_for
from causalnlp_debiasing.row_groups import by_group, require_groups


class Refitting(Intervention):
    """An intervention on one `branch`, whose options name its groups and the rows to `fit_on`."""

    branch: str

    def check(self, examples: Sequence[Example]) -> None:
        if self.options.fit_on == "train":
            require_groups(examples, self.options)

    def groups(self, preparation: Preparation) -> list[list[Example]]:
        """Return the rows to fit on, by group."""
        given = preparation.dev if self.options.fit_on == "dev" else preparation.examples
        return list(by_group(given, self.options).values())

    def features(self, preparation: Preparation, groups: list[list[Example]]) -> Tensor:
        """Return the groups' rows' features, (rows, width), on the CPU in float64."""
        model, rows = preparation.model, [row for group in groups for row in group]
        others, width = (
            self.graph.branches.keys() - {self.branch},
            self.graph.branches[self.branch].width,
        )
        return computed_for(
            preparation,
            rows,
            lambda batch: model(batch, others).encoded[self.branch].feature,
            width,
        ).double()
