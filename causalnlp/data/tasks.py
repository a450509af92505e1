"""A task declares its examples' text fields, of which one may hold fixed categories."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from causalnlp.data.example import Example


@dataclass(frozen=True, kw_only=True)
class Task:
    """A kind of classification problem: the text fields that its examples have.

    Attributes:
        description: One line, for `causalnlp plugins` and model cards.
        fields: The names of the text fields, which a recipe's branches take as inputs.
        mention: `(a, b)` if field a is mentioned inside field b. Examples then carry its span.
        aliases: Other column names for a field, or for `label`.
    """

    description: str
    fields: tuple[str, ...]
    mention: tuple[str, str] | None = None
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def document(self) -> str:
        """The field whose text several examples may share. Data is split by it."""
        return self.mention[1] if self.mention else self.fields[0]


DEFAULT_TASK = "aspect_sentiment"
ASPECT_SENTIMENT = Task(
    description="The sentiment that a text expresses towards one aspect.",
    fields=("text", "aspect"),
    mention=("aspect", "text"),
    aliases={
        "text": ("sentence", "review", "review_text"),
        "aspect": ("aspect_term", "term", "span", "target"),
        "label": ("polarity", "sentiment"),
    },
)
TEXT_CLASSIFICATION = Task(
    description="The class of one text.",
    fields=("text",),
    aliases={
        "text": ASPECT_SENTIMENT.aliases["text"],
        "label": (*ASPECT_SENTIMENT.aliases["label"], "class"),
    },
)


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
