"""Gathering everything that is marked in each text, for models that find mentions."""

from collections.abc import Sequence
from dataclasses import replace

from causalnlp.data.example import Example, Marks, Mention


def with_marks(examples: Sequence[Example], mention: tuple[str, str]) -> list[Example]:
    """Give the labelled, named examples of `Parser.whole_texts` the marks of their whole text.

    The others are dropped, but a text that would be left with no example keeps one without a label.
    """
    inner, outer = mention
    by_text: dict[str, list[Example]] = {}
    for example in examples:
        by_text.setdefault(example.fields[outer], []).append(example)
    marks_unnamed = any(e.label is not None and not e.fields[inner] for e in examples)
    marks, stand_ins = {}, set()
    for text, rows in by_text.items():
        said = [e.label for e in rows if e.marks is None and not e.fields[inner]]
        unnamed = tuple(label for label in said if label is not None)
        is_known = marks_unnamed and None not in said  # a conflict has no label to learn
        marks[text] = Marks(_mentions(rows), unnamed if is_known else None)
        if not any(e.label is not None and e.fields[inner] for e in rows):
            stand_ins.add(id(rows[0]))
    kept = []
    for example in examples:
        own = marks[example.fields[outer]]
        if id(example) in stand_ins:
            fields = {**example.fields, inner: ""}
            bare = replace(example, fields=fields, label=None, span=None, hashed_span=None)
            kept.append(replace(bare, marks=own))
        elif example.label is not None and example.fields[inner]:
            kept.append(replace(example, marks=own))
    return kept


def marked_texts(examples: Sequence[Example], field: str) -> dict[str, Marks]:
    """Return each text's marks, for scoring a finder.

    A set of rewritten rows, such as ARTS, marks only its targets, and so has none.
    """
    if any(example.variant not in (None, "original") for example in examples):
        return {}
    return {e.fields[field]: e.marks for e in examples if e.marks is not None}


def _mentions(rows: Sequence[Example]) -> tuple[Mention, ...]:
    """Return each distinct span once. One that has several labels gets none."""
    labels: dict[tuple[int, int], set[str | None]] = {}
    for example in rows:
        if example.span:
            labels.setdefault((example.span.start, example.span.end), set()).add(example.label)
    return tuple(
        Mention(*place, own.pop() if len(own) == 1 else None)
        for place, own in sorted(labels.items())
    )
