"""Telling a training set of fixed categories from one of terms that stand in their texts."""

from collections.abc import Sequence

from causalnlp.data.example import Example
from causalnlp.data.tasks import Task

_MOST = 100
_ABSENT_SHARE = 0.2


def has_fixed_categories(examples: Sequence[Example], field: str) -> bool:
    """Tell whether a field holds fixed categories, such as food, and not terms of the texts.

    Categories are few, and are often missing from their texts. Data that has terms, and a category
    only where a text names no term, does not count.

    Args:
        examples: The data.
        field: The field that the examples' spans are for, such as `aspect`.

    Returns:
        Whether its values are fixed categories.
    """
    named = [example for example in examples if example.fields[field]]
    values = [example.fields[field] for example in named]
    absent = [example.fields[field] for example in named if example.span is None]
    categories = set(absent)
    mostly = 2 * sum(value in categories for value in values) >= len(values)
    return len(set(values)) <= _MOST and len(absent) > _ABSENT_SHARE * len(values) and mostly


def fixed_categories(examples: Sequence[Example], task: Task) -> list[str]:
    """Return the mention field's values if they are fixed categories, or else none."""
    if task.mention is None or not has_fixed_categories(examples, task.mention[0]):
        return []
    return list(dict.fromkeys(filter(None, (row.fields[task.mention[0]] for row in examples))))
