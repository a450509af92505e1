"""Group-balanced sampling (RWG in Idrissi et al. 2022)."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from random import Random

from causalnlp import Example, Intervention
from causalnlp_debiasing.row_groups import GroupOptions, by_group, require_groups


class BalancedSampling(Intervention):
    """Fills each batch from the groups in turn. An epoch keeps its length, so rare rows repeat."""

    Options = GroupOptions
    multi_label = True

    def check(self, examples: Sequence[Example]) -> None:
        require_groups(examples, self.options)

    def batches(
        self, batches: Sequence[Sequence[Example]], random: Random
    ) -> Sequence[Sequence[Example]]:
        groups = list(by_group((row for batch in batches for row in batch), self.options).values())
        random.shuffle(groups)
        turns = cycle([_endlessly(rows, random) for rows in groups])
        return [[next(next(turns)) for _ in batch] for batch in batches]


def _endlessly(rows: Sequence[Example], random: Random) -> Iterator[Example]:
    """Yield every row once before any comes again."""
    while True:
        yield from random.sample(rows, len(rows))
