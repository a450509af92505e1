"""Joining short sentences about other aspects to a review."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from random import Random

from causalnlp import Example, Marks
from causalnlp_robust.editing import Edit, edited

_TRIES = 20
_FULL_STOPS = ".!?。！？"  # noqa: RUF001
# A sentence that opens so would be read as going on about the target.
_REFERS_BACK = re.compile(r"\W*(it|its|they|this|that|these|those|which|and|but|not only)\b", re.I)


class Donors:
    """The short sentences of some data, by the label of the aspect that each is about."""

    def __init__(self, examples: Sequence[Example], max_words: int) -> None:
        self._by_label: dict[str, list[Example]] = {}
        for example in examples:
            text = example.fields["text"]
            short = len(text.split()) <= max_words and len(text) <= 10 * max_words
            if short and example.label is not None and not _REFERS_BACK.match(text):
                self._by_label.setdefault(str(example.label), []).append(example)
        self.labels = sorted(self._by_label)

    def draw(self, example: Example, labels: Collection[str], random: Random) -> Example | None:
        """Return a short row with one of the labels, about nothing that the example names."""
        possible = [label for label in self.labels if label in labels]
        for _ in range(_TRIES if possible else 0):
            donor = random.choice(self._by_label[random.choice(possible)])
            if not _mentions(donor, example) and not _mentions(example, donor):
                return donor
        return None


def _mentions(example: Example, other: Example) -> bool:
    """Return whether an example's text or aspect holds the other's aspect, or a word of it."""
    aspect = other.fields["aspect"].casefold()
    stems = [re.sub(r"(ies|es|s|y)$", "", word) for word in re.findall(r"\w+", aspect)]
    text = " ".join(example.fields.values()).casefold()
    return aspect in text or any(stem in text for stem in stems if len(stem) > 2 and stem != "the")


def join(example: Example, donor: Example, random: Random, *, before: bool) -> Example:
    """Add the donor's text to an example: as a sentence, or (in English) as a further clause."""
    text, sentence = example.fields["text"], donor.fields["text"].strip()
    first, second = (sentence, text) if before else (text, sentence)
    end = len(first.rstrip().rstrip(_FULL_STOPS + " "))
    leading = donor if before else example
    if example.span and not before:
        end = max(end, example.span.end)
    if leading.marks:  # an aspect may end in a full stop
        end = max([end, *(min(mention.end, len(first)) for mention in leading.marks.mentions)])
    english = re.search(r"\b(the|is|was|and)\b", f"{first} {second}", re.I)
    link = random.choice([", but ", ", and ", ", ", None, None] if english else [None])
    if link is None:
        link = (first[end:].strip() or ".") + " "
    elif not (before and example.span and example.span.start == 0):
        second = _uncapitalised(second)
    if before:
        changed = int(second != text)  # the first letter
        joined = edited(example, [Edit(0, changed, first[:end] + link + second[:changed])])
        return _with_marks_of(donor, joined, 0)
    return _with_marks_of(
        donor, edited(example, [Edit(end, len(text), link + second)]), end + len(link)
    )


def _with_marks_of(donor: Example, joined: Example, start: int) -> Example:
    """Add the donor's marks to those of the text in which its sentence now begins at `start`."""
    if joined.marks is None or donor.marks is None:
        return joined
    shift = start - (len(donor.fields["text"]) - len(donor.fields["text"].lstrip()))
    added = [m._replace(start=m.start + shift, end=m.end + shift) for m in donor.marks.mentions]
    mentions = sorted([*joined.marks.mentions, *added], key=lambda mention: mention.start)
    ours, theirs = joined.marks.unnamed, donor.marks.unnamed
    unnamed = None if ours is None or theirs is None else ours + theirs
    return replace(joined, marks=Marks(tuple(mentions), unnamed))


def _uncapitalised(text: str) -> str:
    plain = re.match(r"(?!I\b)[A-Z](?![A-Z])", text)
    return text[0].lower() + text[1:] if plain else text
