"""Choosing short sentences that can be joined to a review without changing its label."""

import re
from collections.abc import Collection, Iterator, Sequence
from random import Random

from causalnlp import Example
from causalnlp.toolkit import noun_key
from causalnlp_robust.english.category_labels import Categories
from causalnlp_robust.english.excerpts import excerpts, is_short
from causalnlp_robust.english.product_names import GENERAL, Wholes
from causalnlp_robust.english.word_lists import words_of

_TRIES = 20
# A sentence that opens so would be read as going on about the target.
_REFERS_BACK = re.compile(r"\W*(it|its|they|this|that|these|those|which|and|but|not only)\b", re.I)
# One with these words anywhere is about the reviewed thing, whichever review it is joined to.
_POINTS = re.compile(
    rf"\b(it|they|them|this|these|those|one|{'|'.join(sorted(GENERAL))})s?\b", re.I
)


class Donors:
    """The short sentences of some data, by the label of the aspect that each is about.

    Args:
        examples: The data.
        max_words: The most words that a sentence may have.
        cut: Whether to draw sentences and clauses out of longer texts too.
        categories: If given, a sentence is drawn for a category only from a text whose labels
            show that it says nothing of that category.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        max_words: int,
        *,
        cut: bool = False,
        categories: Categories | None = None,
    ) -> None:
        self._categories = categories
        no_opinion = (None, categories and categories.absent)
        found = _short_rows(examples, max_words, cut=cut, terms=categories is None)
        self._donors = [  # each with the whole text that it comes from
            (row, source)
            for row, source in found
            if row.label not in no_opinion and not _REFERS_BACK.match(row.fields["text"])
        ]
        self._by_category: dict[str | None, dict[str, list[Example]]] = {}
        self.labels = sorted({str(row.label) for row, _ in self._donors})

    def draw(self, example: Example, labels: Collection[str], random: Random) -> Example | None:
        """Return a short row with one of the labels, about nothing that the example names."""
        if self._categories is None and example.span is None:
            return None  # among terms, this is a category: any sentence may speak of it
        by_label = self._by_label(example.fields["aspect"] if self._categories else None)
        possible = [label for label in self.labels if label in labels and label in by_label]
        for _ in range(_TRIES if possible else 0):
            donor = random.choice(by_label[random.choice(possible)])
            if not _mentions(donor, example) and not _mentions(example, donor):
                return donor
        return None

    def _by_label(self, category: str | None) -> dict[str, list[Example]]:
        """Return the rows that say nothing of a category, or with None all of them."""
        if category not in self._by_category:
            by_label = self._by_category[category] = {}
            for row, source in self._donors:
                if not self._categories or self._categories.is_silent(source, str(category)):
                    by_label.setdefault(str(row.label), []).append(row)
        return self._by_category[category]


def _short_rows(
    examples: Sequence[Example], max_words: int, *, cut: bool, terms: bool
) -> Iterator[tuple[Example, str]]:
    """Yield each row that is short, or with `cut` its excerpt, and its whole text.

    With `terms`, each names its aspect, and none is about a whole reviewed thing.
    """
    by_text: dict[str, list[Example]] = {}
    for example in examples:
        by_text.setdefault(example.fields["text"], []).append(example)
    wholes = Wholes(examples if terms else ())
    for text, rows in by_text.items():
        if not (cut or is_short(text, max_words)):
            continue
        short = list(excerpts(rows, max_words))
        general = {
            row.fields["text"] for row in short if not row.span or row.fields["aspect"] in wholes
        }
        for row in short:
            said = row.fields["text"]
            if not (terms and (said in general or _POINTS.search(said))):
                yield row, text


def _mentions(example: Example, other: Example) -> bool:
    """Return whether an example's text or aspect holds the other's aspect, or a word of it."""
    aspect = other.fields["aspect"].casefold()
    text = " ".join(example.fields.values()).casefold()
    words = [word for word in words_of(aspect) if len(word) > 2 and word != "the"]
    nouns = set(map(noun_key, words_of(text)))
    return aspect in text or any(word in text or noun_key(word) in nouns for word in words)
