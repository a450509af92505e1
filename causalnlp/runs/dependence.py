"""Measuring how far a model's answers depend on each field of its task.

Rows that the model answers differently are paired, and one field is taken from the partner. A model
that ignores the field never changes its answer, however good its accuracy looks. No label is used.
"""

from collections.abc import Callable, Iterator, Sequence
from random import Random

from causalnlp.data.example import Example, Span
from causalnlp.data.tasks import Task
from causalnlp.evaluation.predictions import Evaluation

Classify = Callable[[Sequence[Example]], Evaluation]
Dependence = dict[str, dict[str, float]]
"""For each field, the percentage of swaps that `changed` the answer, and the number of `swaps`."""

_SWAPS = 100  # which gives a standard error of at most 5 points
_DRAWS = 20 * _SWAPS


def field_dependence(seen: Evaluation, task: Task, classify: Classify) -> Dependence:
    """Return the dependence on each field, on the rows of `seen`. It is empty for one field."""
    found: Dependence = {}
    for field in task.fields if len(task.fields) > 1 else ():
        swaps = [_swap(row, partner, field, task) for row, partner in _pairs(seen, field)]
        if swaps:
            answers = classify([example for swap in swaps for example in swap]).outcomes()
            changed = [
                before.prediction != after.prediction
                for before, after in zip(answers[::2], answers[1::2], strict=True)
            ]
            found[field] = {"changed": 100 * sum(changed) / len(changed), "swaps": len(changed)}
    return found


def _pairs(seen: Evaluation, field: str) -> Iterator[tuple[Example, Example]]:
    """Yield random pairs of rows that differ in the field and in the model's answer."""
    rows, answers = seen.examples, [outcome.prediction for outcome in seen.outcomes()]
    random, taken = Random(0), set[frozenset[int]]()
    for _ in range(_DRAWS):
        one, other = random.randrange(len(rows)), random.randrange(len(rows))
        differ = rows[one].fields[field].casefold() != rows[other].fields[field].casefold()
        if (
            differ
            and answers[one] != answers[other]
            and (pair := frozenset((one, other))) not in taken
        ):
            taken.add(pair)
            yield rows[one], rows[other]
            if len(taken) == _SWAPS:
                return


def _swap(row: Example, partner: Example, field: str, task: Task) -> tuple[Example, Example]:
    """Return two examples that differ only in the field, which the second has from the partner.

    A mention must stay in its text. So to swap mentions, the two texts are joined and each mention
    is asked about. To swap texts, the row's mention is put in the place of the partner's.
    """

    def example(span: Span | None, **fields: str) -> Example:
        return Example(fields={**row.fields, **fields}, span=span, label=row.label)

    before, theirs = example(row.span), partner.fields[field]
    if task.mention is None or field not in task.mention:
        return before, example(row.span, **{field: theirs})
    mention, text = task.mention
    if field == mention:
        lead = f"{row.fields[text]} "
        joined, span = lead + partner.fields[text], partner.span
        moved = span and Span(text, len(lead) + span.start, len(lead) + span.end)
        return example(row.span, **{text: joined}), example(moved, **{text: joined, field: theirs})
    if (span := partner.span) is None:
        return before, example(None, **{text: theirs})
    ours = row.fields[mention]
    placed = Span(text, span.start, span.start + len(ours)) if ours else None
    return before, example(placed, **{text: theirs[: span.start] + ours + theirs[span.end :]})
