"""What the labels tell of aspects that are fixed categories, such as food and service.

A text can speak of a category without naming it, as "the chef was wonderful" does of food.
"""

from collections.abc import Sequence

from causalnlp import Example, has_fixed_categories
from causalnlp_robust.english.word_lists import words_of

_SEVERAL_SHARE = 0.1  # of the texts, which have rows for several categories
_FILLED_SHARE = 0.5  # of the rows that the texts could have beyond their first


class Categories:
    """Which texts of some data speak of which categories."""

    def __init__(self, examples: Sequence[Example], absent: str | None) -> None:
        self.absent = absent
        self._spoken: dict[str, dict[str, bool]] = {}  # by text, then by category
        for example in examples:
            spoken = self._spoken.setdefault(example.fields["text"], {})
            category = example.fields["aspect"]
            speaks = absent is None or example.label != absent
            spoken[category] = spoken.get(category, False) or speaks
        self._no_row_is_silence = absent is None and self._has_rows_for_what_is_said()
        self._vocabularies: dict[str, set[str]] = {}

    def is_silent(self, text: str, category: str) -> bool:
        """Return whether the labels show that a text says nothing of a category."""
        if text not in self._spoken:
            return False
        return not self._spoken[text].get(category, not self._no_row_is_silence)

    def unrelated_words(self, category: str) -> set[str]:
        """Return the words, in lower case, of the texts that say nothing of a category."""
        if category not in self._vocabularies:
            silent = (text for text in self._spoken if self.is_silent(text, category))
            self._vocabularies[category] = {word for text in silent for word in words_of(text)}
        return self._vocabularies[category]

    def _has_rows_for_what_is_said(self) -> bool:
        """Return whether each text seems to have a row for just the categories that it speaks of.

        If hardly any has two rows, each was labelled for one category. If texts have rows for most
        categories, some label means "not mentioned", and a missing row was only left unlabelled.
        """
        further = [len(spoken) - 1 for spoken in self._spoken.values()]
        possible = len(set().union(*self._spoken.values())) - 1
        several = sum(map(bool, further)) >= _SEVERAL_SHARE * len(further)
        return several and sum(further) < _FILLED_SHARE * possible * len(further)


def find_categories(examples: Sequence[Example], absent: str | None) -> Categories | None:
    """Return the data's categories, or None if its aspects are terms."""
    if not has_fixed_categories(examples, "aspect"):
        return None
    return Categories([example for example in examples if example.fields["aspect"]], absent)
