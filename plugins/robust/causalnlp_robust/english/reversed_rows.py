"""Rows with the target's opinion reversed, or those on the other aspects."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from random import Random

from causalnlp import Example, Marks, Span, Unsure
from causalnlp_robust.english import clauses, opinion_words
from causalnlp_robust.english.category_labels import find_categories
from causalnlp_robust.english.clauses import Clause
from causalnlp_robust.english.reversal_checks import ReversalChecks
from causalnlp_robust.english.text_edits import Edit, edited

_REVIEWS_KEPT = 64
NO_OPPOSITES = "it does not know which labels are opposites"


class _Review:
    """One text's clauses, with what has been worked out about them for its aspects."""

    def __init__(self, text: str, aspects: Sequence[Span]) -> None:
        self.text, self.clauses = text, clauses.split(text, aspects)
        self._plans: dict[tuple[Span, int], opinion_words.Plan | str] = {}  # or why there is none
        self._links = dict(_swappable_links(self.clauses))

    def reverse(self, span: Span, polarity: int, random: Random) -> opinion_words.Reversal:
        if (span, polarity) not in self._plans:
            try:
                self._plans[span, polarity] = opinion_words.plan(
                    self.text, self.clauses, span, polarity
                )
            except Unsure as reason:
                self._plans[span, polarity] = str(reason)
        planned = self._plans[span, polarity]
        if isinstance(planned, str):
            raise Unsure(planned)
        return opinion_words.reverse(self.text, planned, random)

    def conjunctions(self, flipped: Collection[int]) -> list[Edit]:
        """Return the edits that put "but" between clauses that now disagree, and the reverse."""
        return [e for n, e in self._links.items() if (n - 1 in flipped) != (n in flipped)]


class Reverser:
    """Reverses opinions. It finds a review's other aspects in the rows that have its text.

    With the target's opinion, it takes out the other sentences that may still hold the old one.

    Args:
        examples: The data.
        polarities: 1 for the label of praise, and -1 for that of blame.
        absent: The label of a category that a text does not speak of.
    """

    def __init__(
        self, examples: Sequence[Example], polarities: dict[str, int], absent: str | None = None
    ) -> None:
        self._polarities = polarities
        self._checks = ReversalChecks(examples, find_categories(examples, absent))
        self._by_text: dict[str, list[Example]] = {}
        for example in examples:
            if example.marks is None:
                self._by_text.setdefault(example.fields["text"], []).append(example)
            else:
                self._by_text[example.fields["text"]] = _marked_rows(example)
        self._reviews: dict[str, _Review] = {}

    def target(self, example: Example, random: Random) -> Example:
        """Return the row with the opposite opinion and label, or raise `Unsure`."""
        polarity, review = self._polarity(example), self._review(example)
        if not polarity:
            raise Unsure("the label has no opposite")
        assert example.span is not None
        reversal = review.reverse(example.span, polarity, random)
        self._checks.check_target(example, review.clauses, reversal.clauses)
        cuts = self._checks.cuts(example, review.clauses, reversal.clauses, polarity)
        edits = [*reversal.edits, *review.conjunctions(reversal.clauses), *cuts]
        example = self._relabelled(
            example, {example.span: self._opposite(example)}, reversal.clauses
        )
        return replace(edited(example, edits), label=self._opposite(example))

    def others(self, example: Example, random: Random, *, only_agreeing: bool) -> Example:
        """Return the row with the opinions on other aspects reversed, or raise `Unsure`."""
        review = self._review(example)
        parts, text = review.clauses, review.text
        assert example.span is not None
        home = opinion_words.clause_of(parts, example.span)
        others = [
            other
            for other in self._by_text[text]
            if other.span
            and other.fields["aspect"].casefold() != example.fields["aspect"].casefold()
            if self._polarity(other) and (other.label == example.label or not only_agreeing)
        ]
        if not others:
            raise Unsure("no other aspect has the same opinion")
        if not (parts[home].has_verb or opinion_words.attached_opinions(parts[home], example.span)):
            raise Unsure("the aspect may share another's opinion")
        edits: list[Edit] = []
        flipped: set[int] = set()
        labels: dict[Span, str | None] = {}
        for other in others:
            assert other.span is not None
            with suppress(Unsure):
                reversal = review.reverse(other.span, self._polarity(other), random)
                self._checks.check_other(example, parts, reversal.clauses)
                if home not in reversal.clauses and flipped.isdisjoint(reversal.clauses):
                    edits += reversal.edits
                    flipped.update(reversal.clauses)
                    if example.marks:
                        labels[other.span] = self._label_in_place(other, parts, reversal.clauses)
        if not edits:
            raise Unsure("no other aspect's opinion could be reversed by itself")
        example = self._relabelled(example, labels, flipped)
        return edited(example, [*edits, *review.conjunctions(flipped)])

    def _opposite(self, example: Example) -> str:
        wanted = -self._polarity(example)
        return next(name for name, sign in self._polarities.items() if sign == wanted)

    def _label_in_place(self, row: Example, parts: Sequence[Clause], flipped: range) -> str | None:
        """Return a reversed aspect's new label, or None if the rest of its text may deny it."""
        with suppress(Unsure):
            self._checks.check_target(row, parts, flipped)
            if not self._checks.cuts(row, parts, flipped, self._polarity(row)):
                return self._opposite(row)
        return None

    def _relabelled(
        self, example: Example, labels: Mapping[Span, str | None], flipped: Collection[int]
    ) -> Example:
        """Give the example's marks these new labels, and drop those that are now in doubt."""
        if example.marks is None:
            return example
        parts = self._review(example).clauses
        mentions = []
        for mention in example.marks.mentions:
            span = Span("text", mention.start, mention.end)
            home = opinion_words.clause_of(parts, span)
            in_doubt = home in flipped or not parts[home].has_verb  # it may share the opinion
            label = labels.get(span, None if in_doubt and span != example.span else mention.label)
            mentions.append(mention._replace(label=label))
        return replace(example, marks=Marks(tuple(mentions)))

    def _polarity(self, example: Example) -> int:
        return self._polarities.get(str(example.label), 0)

    def _review(self, example: Example) -> _Review:
        if not self._polarities:
            raise Unsure(NO_OPPOSITES)
        if example.span is None:
            raise Unsure("the aspect is not in the text")
        text = example.fields["text"]
        if text not in self._reviews:
            if len(self._reviews) == _REVIEWS_KEPT:
                self._reviews.clear()
            spans = [row.span for row in self._by_text[text] if row.span]
            self._reviews[text] = _Review(text, spans)
        return self._reviews[text]


def _marked_rows(example: Example) -> list[Example]:
    """Return a row for each aspect in the example's marks."""
    assert example.marks is not None
    text = example.fields["text"]
    return [
        Example(
            fields={"text": text, "aspect": text[start:end]},
            label=label,
            span=Span("text", start, end),
        )
        for start, end, label in example.marks.mentions
    ]


def _swappable_links(parts: Sequence[Clause]) -> Iterator[tuple[int, Edit]]:
    """Yield each clause whose "and" or "but" must change if only one of its sides is reversed."""
    for number, (left, right) in enumerate(pairwise(parts), 1):
        if right.has_aspect and right.opener and not right.starts_sentence:
            agreed, link = (
                opinion_words.clause_polarity(left) * opinion_words.clause_polarity(right),
                right.opener[-1],
            )
            swappable = (agreed, link.word) in ((1, "and"), (-1, "but"))
            if swappable and clauses.joins_statements(left, right):
                yield number, Edit(link.start, link.end, "but" if agreed == 1 else "and")
