"""Which group a row is in, by its columns or by the recipe's `data.slices`."""

from collections.abc import Iterable, Sequence

from causalnlp import Example, Options, UserError
from causalnlp.toolkit import ColumnNames, column_cells

Group = tuple[str, ...]


class GroupOptions(Options):
    """The options of a method that treats groups of rows evenly."""

    column: ColumnNames = "label"
    """A column, `label` or `{words: [...]}`. With several, each combination is a group."""
    slices: bool = True
    """Whether the columns of `data.slices` split the groups further."""

    def group(self, example: Example) -> Group:
        sliced = tuple(example.slices.values()) if self.slices else ()
        return column_cells(example, self.column) + sliced


class AttributeOptions(Options):
    """The options of a method that hides an attribute from the model."""

    column: ColumnNames | None = None
    """The attribute's column. The default is `data.slices`. Several count as their combination."""

    def group(self, example: Example) -> Group:
        return column_cells(example, self.column)


def by_group(
    examples: Iterable[Example], options: GroupOptions | AttributeOptions
) -> dict[Group, list[Example]]:
    """Return the rows of each group, with the groups sorted."""
    groups: dict[Group, list[Example]] = {}
    for example in examples:
        groups.setdefault(options.group(example), []).append(example)
    return dict(sorted(groups.items()))


def require_groups(
    examples: Sequence[Example], options: GroupOptions | AttributeOptions, most: int = 1000
) -> None:
    if not 2 <= (count := len(by_group(examples, options))) <= most:
        raise UserError(f"it needs 2 to {most} groups, and its column gives {count}.")
