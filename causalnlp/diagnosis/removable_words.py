"""The words of an example that an explanation can take out, and the example without them."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from causalnlp.data.example import Example, Span
from causalnlp.data.tasks import Task

# Scripts without spaces are taken a character at a time.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+(?:['\u2019]\w+)*|[^\w\s\x00-\x7f]")
_MOST_SINGLE = 48
_SINGLE_EACH_SIDE, _PASSAGES = 10, 24  # of a text that has more words


def removable_words(example: Example, task: Task) -> list[Span]:
    """Return the words in order, but for the aspect's: without it there is no question."""
    aspect, words = example.span, []
    for field, text in example.fields.items():
        if task.mention and field == task.mention[0]:
            continue
        for start, end in (word.span() for word in _WORD.finditer(text)):
            if not (aspect and aspect.field == field and start < aspect.end and end > aspect.start):
                words.append(Span(field, start, end))
    return words


def parts(words: Sequence[Span], aspect: Span | None) -> list[Span]:
    """Return the words, or for a long text those near the aspect and passages of the others."""
    if len(words) <= _MOST_SINGLE:
        return list(words)

    def side(word: Span) -> tuple[str, int]:
        if aspect is None or aspect.field != word.field:
            return word.field, 0
        return word.field, -1 if word.start < aspect.start else 1

    sides = [(direction, list(own)) for (_, direction), own in groupby(words, side)]
    near = sum(min(len(own), _SINGLE_EACH_SIDE) for direction, own in sides if direction)
    size, found = math.ceil((len(words) - near) / _PASSAGES), []
    for direction, own in sides:
        outwards, single = own[:: direction or 1], _SINGLE_EACH_SIDE if direction else 0
        runs = [[word] for word in outwards[:single]]
        runs += [outwards[first : first + size] for first in range(single, len(own), size)]
        found += sorted(min(run)._replace(end=max(run).end) for run in runs)
    return found


def with_space_before(example: Example, part: Span) -> Span:
    """Return a part with the white space before it, so that taking it out leaves no gap."""
    before = example.fields[part.field][: part.start]
    start, aspect = len(before.rstrip()), example.span
    if aspect and aspect.field == part.field and aspect.end <= part.start:
        start = max(start, aspect.end)
    return part._replace(start=start)


def without(example: Example, gone: Iterable[Span]) -> Example:
    """Return an example without some parts, which overlap neither the aspect nor each other."""
    fields, aspect = dict(example.fields), example.span
    for field, start, end in sorted(gone, reverse=True):
        fields[field] = fields[field][:start] + fields[field][end:]
        if aspect and aspect.field == field and end <= aspect.start:
            aspect = Span(field, aspect.start - (end - start), aspect.end - (end - start))
    return replace(example, fields=fields, span=aspect)
