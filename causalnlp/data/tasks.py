"""A task declares its examples' text fields, of which one may hold fixed categories."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from causalnlp.data.example import Example
from causalnlp.data.readers.reader import column_key
from causalnlp.data.readers.text_columns import TEXT_ALIASES
from causalnlp.errors import UserError
from causalnlp.registration.components import Options, validate
from causalnlp.registration.registry import Registry

TaskSpec = str | Mapping[str, Any]
"""A registered task's name, or a declaration such as `{"fields": ["claim", "evidence"]}`."""

_RESERVED = ("label", "id", "group", "variant", "prediction", "probabilities")


@dataclass(frozen=True, kw_only=True)
class Task:
    """A kind of classification problem: the text fields that its examples have.

    Attributes:
        description: One line, for `causalnlp plugins` and model cards.
        fields: The names of the text fields, which a recipe's branches take as inputs.
        mention: `(a, b)` if field a is mentioned inside field b. Examples then carry its span.
        aliases: Other column names for a field, or for `label`.
        context: The field against which the others are judged, such as the evidence for a claim.
            The default is the first.
        multi_label: Whether a row has any number of labels, each of which is a yes or no.
        spec: What stands for the task under a recipe's key `task`. It is filled in for you.
    """

    description: str
    fields: tuple[str, ...]
    mention: tuple[str, str] | None = None
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    context: str | None = None
    multi_label: bool = False
    spec: TaskSpec = field(default="", compare=False, repr=False)

    @property
    def document(self) -> str:
        """The field whose text several examples may share. Data is split by it."""
        return self.mention[1] if self.mention else self.context or self.fields[0]


class Declaration(Options):
    """A task that a recipe describes in full, so that its model needs no plugin."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    fields: Annotated[list[str], Field(min_length=1)]
    context: str | None = None
    multi_label: bool = False
    columns: dict[str, str] = Field(default_factory=dict)
    """The training file's column for a field or for `label`, where it has another name."""

    @field_validator("fields", mode="before")
    @classmethod
    def _from_words(cls, value: Any) -> Any:
        return field_names(value) if isinstance(value, str) else value

    @field_validator("fields")
    @classmethod
    def _are_free_names(cls, names: list[str]) -> list[str]:
        keys = list(map(column_key, names))
        if not all(keys) or len(set(keys)) < len(keys):
            raise ValueError("each field needs a name of its own")
        if taken := [name for name in names if column_key(name) in _RESERVED]:
            raise ValueError(f"'{taken[0]}' cannot be a field, since fields hold the texts")
        return names

    @model_validator(mode="after")
    def _names_its_own_fields(self) -> Self:
        for name in filter(None, [self.context, *self.columns.keys() - {"label"}]):
            if name not in self.fields:
                raise ValueError(f"'{name}' is not one of the fields")
        return self


def field_names(given: str | Sequence[str]) -> list[str]:
    """Return the names in a list or a text, with or without commas between them."""
    words = [given] if isinstance(given, str) else given
    return [name.strip() for word in words for name in str(word).split(",")]


def checked_spec(spec: Any) -> TaskSpec:
    """Return a task's name as it is, and a declaration in its shortest form."""
    if isinstance(spec, str):
        return spec
    if not isinstance(spec, Mapping):
        raise UserError("task takes a task's name, or its fields, as in {fields: [claim, text]}.")
    return checked_declaration(spec)


def checked_declaration(spec: Mapping[str, Any]) -> dict[str, Any]:
    """Return a declaration without the keys that have their defaults."""
    return validate(Declaration, spec, "task").model_dump(mode="json", exclude_defaults=True)


CheckedSpec = Annotated[str | dict[str, Any], BeforeValidator(checked_spec)]
"""The type of a task's name or declaration in a pydantic model."""


def get_task(spec: TaskSpec, registry: Registry) -> Task:
    """Return the task that a recipe or a stored model names or declares."""
    if isinstance(spec, str):
        task: Task = registry.get("task", spec)
        return replace(task, spec=spec)
    declared = validate(Declaration, spec, "task")
    usual = {
        k: v for k, v in TEXT_CLASSIFICATION.aliases.items() if k in ("label", *declared.fields)
    }
    target = "labels" if declared.multi_label else "class"
    return Task(
        description=f"The {target} of a row's {' and '.join(declared.fields)}.",
        fields=tuple(declared.fields),
        aliases=usual | {name: (column,) for name, column in declared.columns.items()},
        context=declared.context,
        multi_label=declared.multi_label,
        spec=checked_spec(spec),
    )


def task_title(spec: TaskSpec) -> str:
    """Return what messages call a task: its name, or its fields."""
    return spec if isinstance(spec, str) else ", ".join(spec["fields"])


def task_parts(spec: TaskSpec) -> list[tuple[str, str]]:
    """Return the registered parts that a task needs, as `Registry.providers` takes them."""
    return [("task", spec)] if isinstance(spec, str) else []


DEFAULT_TASK = "aspect_sentiment"
ASPECT_SENTIMENT = Task(
    description="The sentiment that a text expresses towards one aspect.",
    fields=("text", "aspect"),
    mention=("aspect", "text"),
    aliases={
        "text": TEXT_ALIASES,
        "aspect": ("aspect_term", "term", "span", "target"),
        "label": ("polarity", "sentiment"),
    },
)
TEXT_TASK = "text_classification"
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
