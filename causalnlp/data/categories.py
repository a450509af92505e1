"""Telling a training set of fixed categories from one of terms that stand in their texts."""

from collections.abc import Sequence

from causalnlp.data.example import Example
from causalnlp.data.tasks import Task

_MOST = 100
_ABSENT_SHARE = 0.2


def fixed_categories(examples: Sequence[Example], task: Task) -> list[str]:
    """Return the mention field's values if they are few and often not in the text, or else none."""
    if task.mention is None:
        return []
    named = [example for example in examples if example.fields[task.mention[0]]]
    values = list(dict.fromkeys(example.fields[task.mention[0]] for example in named))
    absent = sum(example.span is None for example in named)
    return values if len(values) <= _MOST and absent > _ABSENT_SHARE * len(named) else []
