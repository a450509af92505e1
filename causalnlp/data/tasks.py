"""A task declares the text fields that its examples have."""

from collections.abc import Mapping
from dataclasses import dataclass, field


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
