"""Rows with the target's opinion reversed, or those on the other aspects."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from random import Random
from typing import Literal

from causalnlp import Example, Marks, Options, Span, Unsure, UserError
from causalnlp_robust import clauses, opinions
from causalnlp_robust.categories import find_categories
from causalnlp_robust.clauses import Clause
from causalnlp_robust.editing import Edit, edited
from causalnlp_robust.lists import joins_statements
from causalnlp_robust.strict import Strict

_USUAL = (("positive", "negative"), ("pos", "neg"), ("good", "bad"))
_REVIEWS_KEPT = 64
NO_OPPOSITES = "it does not know which labels are opposites"

Rules = Literal["plain", "strict"]


class Opposites(Options):
    positive: str | int | None = None
    """The label of praise. If left out: positive, pos or good."""
    negative: str | int | None = None
    """The label of blame. If left out: negative, neg or bad."""

    def among(self, labels: Iterable[str]) -> dict[str, int]:
        """Return 1 and -1 for the two opposite labels, or nothing if they are not known."""
        names = {label.casefold(): label for label in labels}
        if self.positive is None and self.negative is None:
            pair = next((pair for pair in _USUAL if names.keys() >= set(pair)), None)
            return {names[pair[0]]: 1, names[pair[1]]: -1} if pair else {}
        praise, blame = (names.get(str(x).casefold()) for x in (self.positive, self.negative))
        if praise is None or blame is None or praise == blame:
            raise UserError(
                f"positive and negative must name two of the labels: {', '.join(names.values())}."
            )
        return {praise: 1, blame: -1}


class _Review:
    """One text's clauses, with what has been worked out about them for its aspects."""

    def __init__(self, text: str, aspects: Sequence[Span], *, strict: bool) -> None:
        self.text, self.clauses, self._strict = text, clauses.split(text, aspects), strict
        self._plans: dict[tuple[Span, int], opinions.Plan] = {}
        self._links = {
            number: edit
            for number, edit in _swappable_links(self.clauses)
            if not strict or joins_statements(self.clauses[number - 1], self.clauses[number])
        }

    def reverse(self, span: Span, polarity: int, random: Random) -> opinions.Reversal:
        if (span, polarity) not in self._plans:
            self._plans[span, polarity] = opinions.plan(self.text, self.clauses, span, polarity)
        planned = self._plans[span, polarity]
        return opinions.reverse(self.text, planned, random, faint=not self._strict)

    def conjunctions(self, flipped: Collection[int]) -> list[Edit]:
        """Return the edits that put "but" between clauses that now disagree, and the reverse."""
        return [e for n, e in self._links.items() if (n - 1 in flipped) != (n in flipped)]


class Reverser:
    """Reverses opinions. It finds a review's other aspects in the rows that have its text.

    Args:
        examples: The data.
        polarities: 1 for the label of praise, and -1 for that of blame.
        rules: `plain` looks only at the clauses around the aspect. `strict` leaves more rows alone,
            and takes out the other sentences that may speak of a reversed target.
        absent: The label of a category that a text does not speak of.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        polarities: dict[str, int],
        rules: Rules = "plain",
        absent: str | None = None,
    ) -> None:
        self._polarities = polarities
        self._strict = None
        if rules == "strict":
            self._strict = Strict(examples, find_categories(examples, absent))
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
        opinions.check_decisive(review.clauses, example.span, reversal)
        edits = [*reversal.edits, *review.conjunctions(reversal.clauses)]
        if self._strict:
            self._strict.check_target(example, review.clauses, reversal.clauses)
            edits += self._strict.cuts(example, review.clauses, reversal.clauses, polarity)
        example = self._relabelled(example, [example], reversal.clauses)
        return replace(edited(example, edits), label=self._opposite(example))

    def others(self, example: Example, random: Random, *, only_agreeing: bool) -> Example:
        """Return the row with the opinions on other aspects reversed, or raise `Unsure`."""
        review = self._review(example)
        parts, text = review.clauses, review.text
        assert example.span is not None
        home = opinions.clause_of(parts, example.span)
        others = [
            other
            for other in self._by_text[text]
            if other.span
            and other.fields["aspect"].casefold() != example.fields["aspect"].casefold()
            if self._polarity(other) and (other.label == example.label or not only_agreeing)
        ]
        if not others:
            raise Unsure("no other aspect has the same opinion")
        if not (parts[home].has_verb or opinions.attached_opinions(parts[home], example.span)):
            raise Unsure("the aspect may share another's opinion")
        edits: list[Edit] = []
        flipped: set[int] = set()
        reversed_rows = []
        for other in others:
            assert other.span is not None
            with suppress(Unsure):
                reversal = review.reverse(other.span, self._polarity(other), random)
                if self._strict:
                    self._strict.check_other(example, other, parts, reversal.clauses)
                if home not in reversal.clauses and flipped.isdisjoint(reversal.clauses):
                    edits += reversal.edits
                    flipped.update(reversal.clauses)
                    reversed_rows.append(other)
        if not edits:
            raise Unsure("no other aspect's opinion could be reversed by itself")
        example = self._relabelled(example, reversed_rows, flipped)
        return edited(example, [*edits, *review.conjunctions(flipped)])

    def _opposite(self, example: Example) -> str:
        wanted = -self._polarity(example)
        return next(name for name, sign in self._polarities.items() if sign == wanted)

    def _relabelled(
        self, example: Example, reversed_rows: Sequence[Example], flipped: Collection[int]
    ) -> Example:
        """Swap these rows' labels in the example's marks, and drop those that are now in doubt."""
        if example.marks is None:
            return example
        parts = self._review(example).clauses
        swapped = {row.span: self._opposite(row) for row in reversed_rows}
        mentions = []
        for mention in example.marks.mentions:
            span = Span("text", mention.start, mention.end)
            home = opinions.clause_of(parts, span)
            in_doubt = home in flipped or not parts[home].has_verb  # it may share the opinion
            label = swapped.get(span, None if in_doubt and span != example.span else mention.label)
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
            self._reviews[text] = _Review(text, spans, strict=self._strict is not None)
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
                opinions.clause_polarity(left) * opinions.clause_polarity(right),
                right.opener[-1],
            )
            if (agreed, link.word) in ((1, "and"), (-1, "but")):
                yield number, Edit(link.start, link.end, "but" if agreed == 1 else "and")
