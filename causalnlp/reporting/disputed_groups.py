"""The test groups on which models differ, for the page's script to search."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any

from causalnlp.comparison.rescoring import scored_examples
from causalnlp.data.downloads import NotDownloadedError
from causalnlp.data.example import Example
from causalnlp.errors import UserError
from causalnlp.evaluation.scores import Outcome, Tally
from causalnlp.registration.registry import Registry
from causalnlp.reporting.report_tables import ORIGINAL
from causalnlp.runs.finished_run import Run

ASPECT, REWRITTEN = 1, 2
_MAX_GROUPS = 5000
_TOKEN = re.compile(r"\w+|\S")


def disputed_groups(
    outcomes: Mapping[str, Sequence[Outcome]],
    run: Run | None,
    registry: Registry,
    *,
    download: bool,
) -> dict[str, Any] | None:
    """Return the test groups that some models get right and others wrong.

    `outcomes` has each model's outcomes on the same test set, in its order. The texts are read from
    the data of `run`, if one is given, which is fetched only with `download`. With fewer than two
    models, the result is None.
    """
    if len(outcomes) < 2:
        return None
    tallies = [Tally(rows) for rows in outcomes.values()]
    disputed = [
        group
        for group, right in enumerate(zip(*(t.group_right for t in tallies), strict=True))
        if len(set(right)) > 1
    ]
    members: dict[int, list[int]] = {group: [] for group in disputed[:_MAX_GROUPS]}
    for row, group in enumerate(tallies[0].group.tolist()):
        if group in members:
            members[group].append(row)
    notes = []
    if len(disputed) > _MAX_GROUPS:
        notes.append(f"The first {_MAX_GROUPS} of {len(disputed)} groups are here.")
    examples: Sequence[Example] = ()
    try:
        examples = scored_examples(run, "test", registry, download=download) if run else ()
    except NotDownloadedError as error:
        notes.append(f"The texts are not shown: {error} Give --texts or texts=True to download it.")
    except UserError as error:
        notes.append(f"The texts are not shown: {error}")
    first = next(iter(outcomes.values()))

    def entry(row: int, original: int) -> dict[str, Any]:
        return {
            "id": first[row].id,
            "variant": first[row].variant,
            "label": first[row].label,
            "said": [rows[row].prediction for rows in outcomes.values()],
            "fields": marked(examples[row], examples[original]) if examples else [],
        }

    groups = []
    for rows in members.values():
        rows.sort(key=lambda row: first[row].variant != ORIGINAL)
        groups.append([entry(row, rows[0]) for row in rows])
    return {"models": list(outcomes), "groups": groups, "notes": notes}


def marked(example: Example, original: Example) -> list[list[tuple[str, int]]]:
    """Split each field into pieces of text, flagged as `ASPECT`, `REWRITTEN`, both or neither.

    A field that only repeats the span is left out.
    """
    span, fields = example.span, []
    mention = example.fields[span.field][span.start : span.end].casefold() if span else None
    for name, text in example.fields.items():
        marks = [0] * len(text)
        if span and name != span.field and text.casefold() == mention:
            continue
        for start, end in _changed_ranges(original.fields[name], text):
            marks[start:end] = [REWRITTEN] * (end - start)
        if span and name == span.field:
            for place in range(span.start, span.end):
                marks[place] |= ASPECT
        runs = groupby(zip(text, marks, strict=True), key=lambda pair: pair[1])
        fields.append([("".join(letter for letter, _ in run), mark) for mark, run in runs])
    return fields


def _changed_ranges(old: str, new: str) -> Iterator[tuple[int, int]]:
    words = list(_TOKEN.finditer(new))
    matcher = SequenceMatcher(None, _TOKEN.findall(old), [word[0] for word in words])
    for kind, _, _, first, last in matcher.get_opcodes():
        if kind in ("replace", "insert"):
            yield words[first].start(), words[last - 1].end()
