"""Which group a row is in, by its columns or by the recipe's `data.slices`."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from pydantic import Field

from causalnlp import Example, Options, UserError

Columns = str | Annotated[list[str], Field(min_length=1)]
Group = tuple[str, ...]


class GroupOptions(Options):
    """The options of a method that treats groups of rows evenly."""

    column: Columns = "label"
    """A column of the data, or `label`. With several, each combination is a group."""
    slices: bool = True
    """Whether the columns of `data.slices` split the groups further."""

    def group(self, example: Example) -> Group:
        return _cells(example, self.column) + (_slices(example) if self.slices else ())


class AttributeOptions(Options):
    """The options of a method that hides an attribute from the model."""

    column: Columns | None = None
    """The attribute's column. The default is `data.slices`. Several count as their combination."""

    def group(self, example: Example) -> Group:
        if self.column is None and not example.slices:
            raise UserError("name the attribute's column, with data.slices or the option column.")
        return _slices(example) if self.column is None else _cells(example, self.column)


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


def _slices(example: Example) -> Group:
    return tuple(example.slices.values())


def _cells(example: Example, columns: str | list[str]) -> Group:
    own = {"label": example.label, "group": example.group, "variant": example.variant}
    given = {**example.columns, **example.fields} | {k: v for k, v in own.items() if v}
    cells = {str(name).casefold(): value for name, value in given.items()}
    columns = [columns] if isinstance(columns, str) else columns
    for column in columns:
        if column.casefold() not in cells:
            raise UserError(
                f"the row {example.id} has no column '{column}', only: {', '.join(cells)}."
            )
    return tuple(str(cells[column.casefold()]).strip().casefold() for column in columns)
