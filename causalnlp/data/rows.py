"""Turning rows into a task's examples. Every command that takes a file comes through here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from causalnlp.data import limits
from causalnlp.data.cells import COMMON, BadRow, Cells, Columns, Names
from causalnlp.data.example import Example, Span
from causalnlp.data.labels import lookalikes
from causalnlp.data.notes import Notes
from causalnlp.data.readers.base import Request, Row, column_key
from causalnlp.data.sources import Reading, Source, read_rows, source_name
from causalnlp.data.spans import Doubt, locate
from causalnlp.data.tasks import Task
from causalnlp.errors import UserError
from causalnlp.registration.registry import Registry

Labels = Literal["required", "if any", "unread"]

CONFLICT = "conflict"
_PROBLEMS_TOLD = 3
_DOUBTS: dict[Doubt, tuple[str, str]] = {
    "moved": ("offsets miss the {inner}", "the nearest match is used"),
    "absent": ("the {inner} is not in the {outer}", "kept, without a span"),
    "several": ("the {inner} occurs more than once", "without offsets, the first is used"),
}


@dataclass
class Parser:
    """Reads one source, once."""

    source: Source
    task: Task
    registry: Registry
    options: Reading = field(default_factory=Reading)
    split: str | None = None
    labels: Labels = "required"
    notes: Notes = field(default_factory=Notes)

    def __post_init__(self) -> None:
        self.name = source_name(self.source)
        self.columns = Columns(self.name, _column_names(self.task), self.options.columns)

    def rows(self) -> Iterator[Row]:
        request = Request(
            columns=self.columns.keys(),
            split=self.split,
            labels_named=bool(self.options.labels),
            notes=self.notes,
        )
        return read_rows(self.source, self.registry, self.options, request)

    def example(self, row: Row, number: int) -> Example | None:
        """None for a row that is left out. Raises `BadRow`."""
        cells = self.columns.of(row)
        self.notes.columns |= self.columns.found
        fields = {name: cells.required(name) for name in self.task.fields}
        label = None
        if self.labels == "required" or (self.labels == "if any" and "label" in cells):
            label = self.options.label(cells.required("label"))
            if label.casefold() == CONFLICT and not self.options.keep_conflict:
                outcome = "left out, as is usual; data.keep_conflict=true keeps that label"
                self.notes.add("skipped", CONFLICT, row.where, outcome)
                return None
        if self.task.mention:
            fields[self.task.mention[0]] = fields[self.task.mention[0]].strip()
        variant = cells.name("variant")
        return Example(
            fields=fields,
            label=label,
            id=cells.name("id") or str(number),
            group=cells.name("group"),
            variant=variant and variant.lower(),
            span=self._span(fields, cells, row.where),
            columns=cells.others(),
        )

    def placed_examples(self) -> list[tuple[str, Example]]:
        """All examples, each after its place. The error for bad rows covers all of them."""
        found, bad, labels = [], [], Counter[str]()
        first = Row("", {})
        for number, row in enumerate(self.rows(), 1):
            first = row if number == 1 else first
            try:
                example = self.example(row, number)
            except BadRow as error:
                bad.append(error)
                continue
            if example is not None:
                found.append((row.where, example))
                labels[str(example.label).casefold()] += 1
            if len(labels) > limits.LABELS:
                raise UserError(
                    f"{self.name}, {row.where}: the column '{self.columns.found['label']}' has "
                    f"more than the limit of {limits.LABELS} labels. If they are in another "
                    "column, give data.columns.label=NAME."
                )
        if bad and not (found and self.options.skip_bad):
            advice = " To leave bad rows out, give data.skip_bad=true." if found else ""
            advice = advice or self._other_tasks(first)
            raise UserError(f"{self.name}, {_told(bad)}{advice}")
        for fault in bad:
            self.notes.add(
                "skipped", fault.problem.partition(". ")[0].rstrip("."), fault.where, "left out"
            )
        slips = lookalikes(labels)
        for where, example in found if slips else ():
            if meant := slips.get(str(example.label).casefold()):
                outcome = f"kept apart; 'data.labels={{{example.label}: {meant}}}' joins them"
                self.notes.add(
                    "repaired", f"'{example.label}' looks like '{meant}'", where, outcome
                )
        if not found:
            self.notes.warn(self.name)
            raise UserError(f"{self.name}: there are no rows.")
        return found

    def _other_tasks(self, row: Row) -> str:
        """Advice for a source that has another task's fields."""
        present, fitting = set(map(column_key, row.values)), []
        for entry in self.registry.entries("task"):
            names = _column_names(entry.part)
            if all(present & set(map(column_key, (f, *names[f]))) for f in entry.part.fields):
                if entry.part is self.task:
                    return ""
                fitting.append(entry.name)
        return "".join(f" The columns would fit the task '{name}'." for name in fitting)

    def _span(self, fields: dict[str, str], cells: Cells, where: str) -> Span | None:
        if not self.task.mention:
            return None
        inner, outer = self.task.mention
        place = cells.offset("start"), cells.offset("end"), cells.offset("ordinal")
        found, doubt = locate(fields[outer], fields[inner], *place)
        if doubt:
            reason, outcome = _DOUBTS[doubt]
            self.notes.add("repaired", reason.format(inner=inner, outer=outer), where, outcome)
        return Span(outer, *found) if found else None


def read_examples(
    source: Source,
    task: Task,
    registry: Registry,
    options: Reading | None = None,
    split: str | None = None,
) -> list[Example]:
    """All examples of a labelled source, with one warning for what was skipped or repaired."""
    parser = Parser(source, task, registry, options or Reading(), split)
    examples = [example for _, example in parser.placed_examples()]
    parser.notes.warn(parser.name)
    return examples


def _column_names(task: Task) -> Names:
    names = dict.fromkeys(task.fields, ()) | dict(COMMON)
    if task.mention:
        names |= {"start": ("from",), "end": ("to",), "ordinal": ()}
    return {name: (*others, *task.aliases.get(name, ())) for name, others in names.items()}


def _told(bad: Sequence[BadRow]) -> str:
    places: dict[str, list[str]] = {}
    for row in bad:
        places.setdefault(row.problem, []).append(row.where)
    told = list(places.items())[:_PROBLEMS_TOLD]
    parts = [
        f"{first}{f' and {len(more)} more' if more else ''}: {problem}"
        for problem, (first, *more) in told
    ]
    rest = len(bad) - sum(len(rows) for _, rows in told)
    return " Also ".join(parts) + (f" Further bad rows: {rest}." if rest else "")
