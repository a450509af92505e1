"""Drawing short sentences and clauses out of long reviews."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from causalnlp import Example, Marks, Span, Unsure
from causalnlp_robust.english import clauses, opinion_words

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")  # noqa: RUF001


def is_short(text: str, max_words: int) -> bool:
    """Return whether a text has few words, and few characters in case it has no spaces."""
    return len(text) <= 10 * max_words and len(text.split()) <= max_words


def excerpts(rows: Sequence[Example], max_words: int) -> Iterator[Example]:
    """Cut the rows of one text down to what is said of their aspects.

    Each keeps its whole text if that is short, or else the aspect's sentence, or else its clause
    if that holds an opinion of it. A row with none of these is left out.
    """
    text = rows[0].fields["text"]
    if is_short(text, max_words):
        yield from rows
        return
    starts = [0, *(end.end() for end in _SENTENCE_END.finditer(text)), len(text)]
    parts = clauses.split(text, [row.span for row in rows if row.span])
    for row in rows:
        if row.span is None:
            continue
        first = bisect_right(starts, row.span.start) - 1
        last = bisect_right(starts, row.span.end - 1)
        if is_short(text[starts[first] : starts[last]], max_words):
            yield _cut(row, starts[first], starts[last])
            continue
        try:
            clause = parts[opinion_words.clause_of(parts, row.span)]
        except Unsure:
            continue
        start, end = clause.tokens[0].start, clause.tokens[-1].end
        short = is_short(text[start:end], max_words)
        if short and start <= row.span.start and opinion_words.attached_opinions(clause, row.span):
            yield _cut(row, start, max(end, row.span.end))


def _cut(row: Example, start: int, end: int) -> Example:
    """Return the row with only these characters of its text, and the mentions among them."""
    assert row.span is not None
    span = Span("text", row.span.start - start, row.span.end - start)
    marks = None
    if row.marks is not None:
        inside = [m for m in row.marks.mentions if start <= m.start and m.end <= end]
        marks = Marks(tuple(m._replace(start=m.start - start, end=m.end - start) for m in inside))
    text = row.fields["text"][start:end]
    if text[0].isascii():  # other letters may change their length
        text = text[0].upper() + text[1:]
    return replace(row, fields={**row.fields, "text": text}, span=span, marks=marks)
