"""What the labels tell of aspects that are fixed categories, such as food and service.

A text can speak of a category without naming it, as "the chef was wonderful" does of food.
"""

import re
from collections.abc import Sequence

from causalnlp import Example, Options
from causalnlp_robust.labels import find_label

_MOST = 100  # categories
_UNNAMED_SHARE = 0.2  # of the rows, whose aspect is not in the text
_USUAL = ("not mentioned", "not_mentioned", "absent", "none", "unknown")


class Absence(Options):
    absent: str | int | None = None
    """The label of a category that a text does not speak of. If left out: not mentioned,
    not_mentioned, absent, none or unknown. In data without one, such a category has no row."""

    def absent_among(self, labels: Sequence[str]) -> str | None:
        """Return the label that means "not mentioned", if there is one."""
        return find_label(labels, "absent", self.absent, _USUAL)


class Categories:
    """Which texts of some data speak of which categories."""

    def __init__(self, examples: Sequence[Example], absent: str | None) -> None:
        self.absent = absent
        self._spoken: dict[str, dict[str, bool]] = {}  # by text, then by category
        for example in examples:
            spoken = self._spoken.setdefault(example.fields["text"], {})
            category = example.fields["aspect"]
            spoken[category] = spoken.get(category, False) or example.label != absent
        self._vocabularies: dict[str, set[str]] = {}

    def is_silent(self, text: str, category: str) -> bool:
        """Return whether the labels show that a text says nothing of a category."""
        if text not in self._spoken:
            return False
        return not self._spoken[text].get(category, self.absent is not None)

    def unrelated_words(self, category: str) -> set[str]:
        """Return the words, in lower case, of the texts that say nothing of a category."""
        if category not in self._vocabularies:
            silent = (text for text in self._spoken if self.is_silent(text, category))
            self._vocabularies[category] = {word for text in silent for word in words_of(text)}
        return self._vocabularies[category]


def find_categories(examples: Sequence[Example], absent: str | None) -> Categories | None:
    """Return the data's categories if its aspects are few and often not in the text."""
    named = [example for example in examples if example.fields["aspect"]]
    few = len({example.fields["aspect"] for example in named}) <= _MOST
    unnamed = sum(example.span is None for example in named)
    return Categories(named, absent) if few and unnamed > _UNNAMED_SHARE * len(named) else None


def words_of(text: str) -> list[str]:
    """Return a text's words, in lower case."""
    return re.findall(r"\w+", text.lower())
