"""Turning rows into a task's examples. Every command that takes a file comes through here."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from causalnlp.data import label_studio
from causalnlp.data.cells import COMMON, PLACE, Cells, Columns, Names
from causalnlp.data.example import Example, Marks, Span
from causalnlp.data.group_column import GroupColumn
from causalnlp.data.label_column import LabelColumn, warn_of_unused_keys
from causalnlp.data.label_lists import with_label_lists
from causalnlp.data.labels import CONFLICT, label_key, label_names
from causalnlp.data.multiple_aspects import Kind, Part, Splitter
from causalnlp.data.readers.nested_columns import flattened
from causalnlp.data.readers.reader import NO_ASPECTS, Category, Request, Row, column_key
from causalnlp.data.readers.text_columns import TEXT_KEYS, TEXT_NAMES
from causalnlp.data.reading_notes import BadRow, BadRows, Notes
from causalnlp.data.sources import Reading, Source, read_rows, source_name
from causalnlp.data.spans import Doubt, is_whole_words, locate, mentions
from causalnlp.data.tasks import TEXT_CLASSIFICATION, Task, field_names
from causalnlp.data.text_choice import with_found_text, with_joined_text
from causalnlp.errors import UserError
from causalnlp.output.terminal import printable
from causalnlp.registration.registry import Registry

log = logging.getLogger(__name__)

Labels = Literal["required", "if any", "unread"]

WITHOUT_ASPECTS = "a sentence without aspects"
_DOUBTS: dict[Doubt, tuple[str, str]] = {
    "moved": ("offsets miss the {inner}", "the nearest match is used"),
    "absent": ("the {inner} is not in the {outer}", "kept, without a span"),
    "several": ("the {inner} occurs more than once", "without offsets, the first is used"),
}


class Entry(NamedTuple):
    """One example, with the cells that it was read from."""

    example: Example
    cells: Cells
    kind: Kind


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
    keep_unnamed: bool = False
    """Whether an aspect that is not named gives an example, whose aspect is empty."""

    def __post_init__(self) -> None:
        self.name, names = source_name(self.source), _column_names(self.task)
        self.columns = Columns(self.name, names, self.options.columns, _last_resort(self.task))
        self.label_column = LabelColumn(
            self.name,
            self.options.labels,
            self.notes,
            skip_bad=self.options.skip_bad,
            multi_label=self.task.multi_label,
        )
        self._label_source = self.options.columns.get("label") or names["label"][-1]
        self._yes_or_no: list[str] = []
        """The columns that each say whether a row has the label of their name."""
        if self.task.multi_label and "," in self._label_source and self.labels != "unread":
            self._yes_or_no = field_names(self._label_source)
            self.label_column.known.update(map(label_key, self._yes_or_no))
        self.non_ars_group_column: str | None = None
        """After the last record, the name of a column `group` that holds no ARS groups."""
        self._splitter = None
        if self.task.mention:
            self._splitter = Splitter(
                self.columns,
                names,
                self.task.mention,
                self.options.aspects,
                labelled=self.labels != "unread",
            )
        elif self.options.aspects:
            raise UserError("data.aspects is for a task that has aspects, and this one has none.")

    def rows(self, *, find_text: bool = False) -> Iterator[Row]:
        """Return the source's rows, each of which may hold any number of aspects.

        With `find_text`, a task's only text may be in a column of any name.
        """
        document, inner = self.task.document, self.task.mention[:1] if self.task.mention else ()
        named = self.options.columns.get(document)
        find_text &= document not in self.options.columns
        find_text &= len(self.task.fields) == 1 + len(inner)
        texts = TEXT_KEYS if find_text else set(map(column_key, field_names(named or ())))
        needed = [*self.task.fields, *(["label"] if self.labels != "unread" else [])]
        categories = [{column_key(name)} for name in self.options.aspects]
        if categories or (inner and self.labels == "unread" and (find_text or named)):
            needed = [document]
        required = [self.columns.keys(n).union(texts if n == document else ()) for n in needed]
        known = self.columns.keys().union(texts, *categories, map(column_key, self._yes_or_no))
        request = Request(
            columns=known,
            required=[*filter(None, required), *categories],
            text_column=named or document,
            split=self.split,
            labels_named=bool(self.options.labels),
            notes=self.notes,
        )
        rows = read_rows(self.source, self.registry, self.options, request)
        whole = self.columns.keys(*inner) if inner else set()
        if self._splitter:
            rows = map(self._unnested, rows)
        rows = (flattened(row, known, whole) for row in rows)
        if find_text:
            usual = [document, *self.task.aliases.get(document, ())]
            rows = with_found_text(rows, self.columns, usual)
        elif named and "," in named:
            rows = with_joined_text(rows, self.columns, document, named)
        if self._yes_or_no:
            return with_label_lists(rows, self._label_source, self._yes_or_no)
        if self._splitter is None:
            return rows
        return self._splitter.look_ahead(rows)

    def entries(self, row: Row, number: int) -> list[Entry]:
        """Return a row's examples, without those that are left out, or raise `BadRow`."""
        cells = self.columns.of(row)
        if self._splitter:
            parts = self._splitter.split(cells)
        else:
            parts = [] if row.values.get("aspect") is NO_ASPECTS else None
        row_id = cells.name("id") or str(number)
        if parts is None:
            kind: Kind = "term"
            if self.task.mention and isinstance(cells.value(self.task.mention[0]), Category):
                kind = "category"
            entry = self._entry(Part(cells, kind), row_id)
            return [entry] if entry else []
        cells.required(self.task.document)
        numbered = list(enumerate(self._with_turns(parts)))
        if self.options.aspects and self.labels != "unread":
            numbered = [(n, p) for n, p in numbered if not self.label_column.is_missing(p.cells)]
        if not numbered:
            self.notes.add("ignored", WITHOUT_ASPECTS, row.where)
        entries = [self._entry(part, f"{row_id}_{index}") for index, part in numbered]
        if self.labels != "unread" and _share_a_label(cells, parts):
            self.notes.add("repaired", "several aspects have one label", row.where, "given to each")
        return [entry for entry in entries if entry]

    def records(self) -> Iterator[tuple[Row, list[Entry]]]:
        """Yield each good row with its examples, and then check the source as a whole.

        Those checks may change an example: pass each one that is kept through `revised`.
        """
        bad, groups = BadRows(self.name), GroupColumn(self.name)
        first, examples = Row("", {}), 0
        for number, row in enumerate(self.rows(), 1):
            first = row if number == 1 else first
            try:
                entries = self.entries(row, number)
            except BadRow as error:
                bad.add(error)
                continue
            for example, cells, _ in entries:
                groups.count(example.group, cells)
                if example.label is not None:
                    self.label_column.count(example.label, cells)
            examples += len(entries)
            yield row, entries
        if self._splitter:
            self._splitter.check()
        has_aspects = self._splitter and self._splitter.found_aspects
        advice = "" if examples or has_aspects else self._other_tasks(first)
        bad.refuse_or_skip(
            self.notes, skip=self.options.skip_bad, any_good=bool(examples), advice=advice
        )
        if not examples:
            self.notes.warn(self.name)
            cause = " with an aspect" if self.notes.count(WITHOUT_ASPECTS) else ""
            raise UserError(f"{self.name}: there are no rows{cause}.")
        self.label_column.check()
        self.non_ars_group_column = groups.name_if_not_ars()
        if self.non_ars_group_column:
            del self.notes.columns["group"]

    def revised(self, example: Example) -> Example | None:
        """Return an example as the checks of the whole source leave it, or None to drop it."""
        if any(name in self.label_column.left_out for name in label_names(example.label)):
            return None
        if self.non_ars_group_column is None:
            return example
        columns = {**example.columns, self.non_ars_group_column: example.group or ""}
        return replace(example, group=None, columns=columns)

    def examples(self) -> list[Example]:
        """Return all examples. One error covers all bad rows."""
        found = [entry.example for _, entries in self.records() for entry in entries]
        return [kept for example in found if (kept := self.revised(example))]

    def whole_texts(self) -> list[Example]:
        """Return all examples, and also those that a classifier leaves out.

        An unnamed aspect or a category has an empty aspect. A `conflict` one has no label, unless
        `data.keep_conflict` is set. A text that marks nothing is one example with empty marks.
        """
        assert self.task.mention
        inner, outer = self.task.mention
        keep_conflict, self.keep_unnamed = self.options.keep_conflict, True
        self.options = self.options.model_copy(update={"keep_conflict": True})
        examples = []
        for number, (row, entries) in enumerate(self.records(), 1):
            if not entries:
                text = self.columns.of(row).required(outer)
                fields = {outer: text, inner: ""}
                examples.append(Example(fields=fields, id=f"text {number}", marks=Marks(())))
            for example, _, kind in entries:
                if kind == "category":
                    fields = {**example.fields, inner: ""}
                    example = replace(example, fields=fields, span=None, hashed_span=None)
                if not keep_conflict and (example.label or "").casefold() == CONFLICT:
                    example = replace(example, label=None)
                examples.append(example)
        return [kept for example in examples if (kept := self.revised(example))]

    def names_aspects(self, row: Row) -> bool:
        """Return whether a row has a column for its aspects, and not only a text."""
        return self._splitter is None or self._splitter.applies_to(self.columns.of(row))

    def _unnested(self, row: Row) -> Row:
        if label_studio.is_task(row) and self.task.document not in self.columns.of(row):
            return label_studio.task_row(row)
        return row

    def _with_turns(self, parts: list[Part]) -> Iterator[Part]:
        """Yield a row's parts. Those of a term that it lists more than once get their `turn`."""
        inner = self.task.mention[0] if self.task.mention else ""
        terms = [str(part.cells.value(inner)).strip().casefold() for part in parts]
        totals, seen = Counter(terms), Counter[str]()
        for part, term in zip(parts, terms, strict=True):
            yield part._replace(turn=(seen[term], totals[term])) if totals[term] > 1 else part
            seen[term] += 1

    def _entry(self, part: Part, example_id: str) -> Entry | None:
        cells, where = part.cells, part.cells.row.where
        inner = self.task.mention and self.task.mention[0]
        unnamed = part.kind == "unnamed"
        if unnamed and not self.keep_unnamed:
            self.notes.add("skipped", f"the {inner} is not named", where, "left out")
            return None
        self.notes.columns |= cells.found
        fields = {
            name: "" if unnamed and name == inner else cells.required(name)
            for name in self.task.fields
        }
        label = None
        if self.labels == "required" or (self.labels == "if any" and "label" in cells):
            label = self.label_column.read(cells)
            skips = inner and not self.options.keep_conflict  # elsewhere it is a label like any
            if skips and self.label_column.skip_conflict(label, where):
                return None
        if inner:
            fields[inner] = fields[inner].strip()
        if part.cuts_words:
            self.notes.add("repaired", "offsets mark no whole words", where, "kept as marked")
        variant = cells.name("variant")
        span, hashed_span = (None, None) if unnamed else self._spans(fields, part)
        example = Example(
            fields=fields,
            label=label,
            id=example_id,
            group=cells.name("group"),
            variant=variant and variant.lower(),
            span=span,
            hashed_span=hashed_span,
            columns=cells.others(),
        )
        return Entry(example, cells, part.kind)

    def _spans(self, fields: Mapping[str, str], part: Part) -> tuple[Span | None, Span | None]:
        """Return an example's `span` and `hashed_span`."""
        if not self.task.mention:
            return None, None
        (inner, outer), cells = self.task.mention, part.cells
        place = cells.offset("start"), cells.offset("end"), cells.offset("ordinal")
        text, term = fields[outer], fields[inner]
        found, doubt = locate(text, term, *place)
        if doubt == "several" and part.turn:
            places = mentions(text, term)
            if len(places) == part.turn[1]:
                found, doubt = places[part.turn[0]], None
        is_category = self.options.aspects or isinstance(cells.value(inner), Category)
        if doubt and not is_category:  # a category need not stand in the text
            reason, outcome = _DOUBTS[doubt]
            reason = reason.format(inner=inner, outer=outer)
            self.notes.add("repaired", reason, cells.row.where, outcome)
        is_plain = found and not part.turn and "\r\n" not in text and is_whole_words(text, *found)
        hashed = found if is_plain else locate(text, term, *place, for_hash=True)[0]
        return (
            Span(outer, *found) if found else None,
            Span(outer, *hashed) if hashed and hashed != found else None,
        )

    def _other_tasks(self, row: Row) -> str:
        """Return advice for a source that has another task's fields."""
        present, fitting = set(map(column_key, row.values)), []
        for entry in self.registry.entries("task"):
            names = _column_names(entry.part)
            if all(present & set(map(column_key, (f, *names[f]))) for f in entry.part.fields):
                if entry.part.fields == self.task.fields:
                    return ""
                fitting.append(entry.name)
        return "".join(f" The columns would fit the task '{name}'." for name in fitting)


def read_examples(
    source: Source,
    task: Task,
    registry: Registry,
    options: Reading | None = None,
    split: str | None = None,
    *,
    used_label_keys: set[str] | None = None,
    whole_texts: bool = False,
    known_labels: Sequence[str] = (),
) -> list[Example]:
    """Return all examples of a labelled source, with one warning for what was skipped or repaired.

    A caller that reads several sources passes `used_label_keys`, which gathers the keys of
    `data.labels` that matched, and itself warns of the others. With `whole_texts`, the result is
    that of `Parser.whole_texts`. `known_labels` are those of a trained model.
    """
    parser = Parser(source, task, registry, options or Reading(), split)
    parser.label_column.known.update(map(label_key, known_labels))
    examples = parser.whole_texts() if whole_texts else parser.examples()
    parser.notes.warn(parser.name)
    if split in (None, "train") and not isinstance(task.spec, str):
        _say_how_read(parser)
    if not whole_texts and (count := parser.notes.count(WITHOUT_ASPECTS)):
        log.info("%s: texts without aspects, which are left out: %d.", parser.name, count)
    if used_label_keys is None:
        warn_of_unused_keys(parser.name, parser.options.labels, parser.label_column.used_keys)
    else:
        used_label_keys |= parser.label_column.used_keys
    return examples


def _say_how_read(parser: Parser) -> None:
    """Log what has been guessed about a source: its columns, and that rows have several labels."""
    columns, chosen = parser.notes.columns, parser.options.columns
    found = [
        f"the {name} is read from '{columns[name]}'"
        for name in (*parser.task.fields, "label")
        if name not in chosen and column_key(columns.get(name, name)) != column_key(name)
    ]
    if parser.task.multi_label:
        found.append("a row has any number of labels, and each is a yes or no")
    if found:
        log.info("%s", printable(f"{parser.name}: {'; '.join(found)}."))


def _column_names(task: Task) -> Names:
    names = dict.fromkeys(task.fields, ()) | dict(COMMON) | dict(PLACE if task.mention else {})
    return {name: (*others, *task.aliases.get(name, ())) for name, others in names.items()}


def _last_resort(task: Task) -> Names:
    """Return the rarer names of columns, such as those of files with several aspects in a row."""
    if not task.mention:
        texts = {task.fields[0]: TEXT_NAMES} if len(task.fields) == 1 else {}
        return texts | {"label": ("labels", *TEXT_CLASSIFICATION.aliases["label"])}
    inner, outer = task.mention
    return {
        outer: (f"raw_{outer}",),
        inner: [f"{name}s" for name in (inner, *task.aliases.get(inner, ()))],
        "label": ("labels", "polarities", "sentiments"),
    }


def _share_a_label(cells: Cells, parts: list[Part]) -> bool:
    """Return whether a row's single label has gone to more than one of its aspects."""
    label: Any = cells.value("label")
    return (
        len(parts) > 1
        and label is not None
        and all(
            part.cells.found.get("label") == cells.found["label"]
            and part.cells.value("label") is label
            for part in parts
        )
    )
