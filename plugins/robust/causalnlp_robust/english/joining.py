"""Joining short sentences about other aspects to a review."""

import re
from dataclasses import replace
from random import Random

from causalnlp import Example, Marks
from causalnlp_robust.english.text_edits import Edit, edited

_FULL_STOPS = ".!?。！？"  # noqa: RUF001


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
