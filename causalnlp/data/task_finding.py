"""Finding a source's task: from a name, from the fields that the user gives, or from its rows."""

import io
import shlex
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from causalnlp.data.cell_values import is_scalar
from causalnlp.data.cells import COMMON, PLACE
from causalnlp.data.column_survey import FIRST_ROWS, ColumnSurvey
from causalnlp.data.label_column import is_number
from causalnlp.data.parser import Parser
from causalnlp.data.readers.nested_columns import flattened
from causalnlp.data.readers.reader import STANDARD_INPUT, Request, Row, column_key
from causalnlp.data.readers.text_columns import TEXT_NAMES
from causalnlp.data.reading_notes import BadRow, warn
from causalnlp.data.sources import Reading, Source, read_rows, source_name
from causalnlp.data.tasks import (
    ASPECT_SENTIMENT,
    DEFAULT_TASK,
    TEXT_CLASSIFICATION,
    TEXT_TASK,
    Task,
    TaskSpec,
    checked_declaration,
    field_names,
    get_task,
)
from causalnlp.errors import UserError, did_you_mean
from causalnlp.registration.registry import Registry

NAME_OR_FIELDS = "give a task's name or its fields, and not both."

_ONE_TEXT = {"fields": ["text"]}
_LABEL_NAMES = ("label", *COMMON["label"], *TEXT_CLASSIFICATION.aliases["label"])


def find_task(
    source: Source,
    registry: Registry,
    options: Reading | None = None,
    *,
    task: TaskSpec | None = None,
    fields: str | Sequence[str] | None = None,
    labelled: bool = True,
    not_labels: Collection[str] = (),
) -> tuple[Task, Source]:
    """Return a source's task, and the source to read, since some can be read only once.

    With neither `task` nor `fields`, a source with aspects has the aspect task, one with a
    registered task's columns has that task, and any other has one text and a label. A task of
    one text, or of declared fields, is completed with the source's own column names.

    Args:
        source: A file or rows.
        registry: Where tasks and readers are looked up.
        options: How to read the source.
        task: A task's name or declaration.
        fields: The columns that hold the texts, as a list or with commas.
        labelled: Whether it is an error if several columns could hold the labels.
        not_labels: Columns that are known not to hold the labels, such as confounders.
    """
    if task and fields:
        raise UserError(NAME_OR_FIELDS)
    spec, options = {"fields": field_names(fields)} if fields else task, options or Reading()
    if isinstance(spec, Mapping):
        spec = _ONE_TEXT | dict(spec)
        if set(get_task(spec, registry).fields) == set(ASPECT_SENTIMENT.fields) and len(spec) == 1:
            spec = DEFAULT_TASK
    if isinstance(spec, str) and spec != TEXT_TASK:
        return get_task(spec, registry), source
    source, rewind = _rereadable(source)
    try:
        if spec is None and _has_aspects(source, registry, options):
            return get_task(DEFAULT_TASK, registry), source
        rewind()
        survey = ColumnSurvey(source_name(source), _rows(source, spec, registry, options))
    finally:
        rewind()
    if not survey.first:  # reading it will say what is wrong
        return get_task(spec or DEFAULT_TASK, registry), source
    if spec is None and (name := _registered_task(survey, registry, options)):
        return get_task(name, registry), source
    given = spec if isinstance(spec, Mapping) else _ONE_TEXT
    guess = _Guess(source_name(source), survey, options, given, not_labels)
    found = guess.declaration(labelled=labelled, warns=spec is None)
    return get_task(TEXT_TASK if found == _ONE_TEXT else found, registry), source


def _rereadable(source: Source) -> tuple[Source, Callable[[], object]]:
    """Return a source that can be read again, and a function to call before each reading."""
    if isinstance(source, str | Path) and Path(source) == STANDARD_INPUT:
        kept = io.BufferedReader(io.BytesIO(sys.stdin.buffer.read()))
        sys.stdin = io.TextIOWrapper(kept, "utf-8")
        return source, lambda: kept.seek(0)
    return list(source) if isinstance(source, Iterator) else source, lambda: None


def _is_pipe(source: Source) -> bool:
    return isinstance(source, str | Path) and Path(source).expanduser().is_fifo()


def _has_aspects(source: Source, registry: Registry, options: Reading) -> bool:
    """Return whether the options or the first rows name aspects. A pipe is taken to."""
    inner, outer = ASPECT_SENTIMENT.mention or ("", "")
    if options.aspects or any(map(options.columns.get, (inner, *PLACE))) or _is_pipe(source):
        return True
    in_text: list[bool] = []
    with suppress(UserError):
        parser = Parser(source, ASPECT_SENTIMENT, registry, options, "train")
        for row in islice(parser.rows(), FIRST_ROWS):
            with suppress(BadRow):
                if not parser.names_aspects(row):
                    continue
                cells = parser.columns.of(row)
                term = cells.value(inner)
                # Without a column of labels, `target` is as likely to be that as an aspect.
                is_target = column_key(cells.found.get(inner)).startswith("target")
                if "label" in cells or not is_target or _holds_objects(term):
                    return True
                term = str(term).casefold()
                in_text.append(not is_number(term) and term in str(cells.value(outer)).casefold())
    return 2 * sum(in_text) > len(in_text)


def _holds_objects(cell: Any) -> bool:
    return isinstance(cell, Mapping) or (isinstance(cell, list) and not all(map(is_scalar, cell)))


def _rows(
    source: Source, spec: TaskSpec | None, registry: Registry, options: Reading
) -> Iterator[Row]:
    """Yield a source's rows, under the header that has the most names which a task may use."""
    if _is_pipe(source):
        return
    own = [task.part for task in registry.entries("task")] if spec is None else []
    texts = [*TEXT_NAMES, *(_all_names(get_task(spec, registry)) if spec else ())]
    texts += [name for task in own if not task.mention for name in _all_names(task)]
    named = field_names([column for column in options.columns.values() if column])
    required = [{*map(column_key, [*names, *named])} for names in (texts, _LABEL_NAMES)]
    request = Request(
        columns=set(COMMON).union(*required),
        required=required,
        split="train",
        labels_named=bool(options.labels),
    )
    for row in read_rows(source, registry, options, request):
        yield flattened(row, request.columns)


def _all_names(task: Task, *fields: str) -> list[str]:
    return [name for each in fields or task.fields for name in (each, *task.aliases.get(each, ()))]


def _registered_task(survey: ColumnSurvey, registry: Registry, options: Reading) -> str | None:
    """Return the registered task of several fields for which the source has the columns."""
    fitting = [
        entry
        for entry in registry.entries("task")
        if len(entry.part.fields) > 1
        and entry.name != DEFAULT_TASK
        and all(
            options.columns.get(name) or survey.named(_all_names(entry.part, name))
            for name in entry.part.fields
        )
    ]
    return max(fitting, key=lambda entry: len(entry.part.fields)).name if fitting else None


class _Guess:
    """Completes a task's declaration from a source's columns."""

    def __init__(
        self,
        source: str,
        survey: ColumnSurvey,
        options: Reading,
        given: Mapping[str, Any],
        not_labels: Collection[str],
    ) -> None:
        self._source, self._survey, self._options, self._given = source, survey, options, given
        self._stored: dict[str, str] = checked_declaration(given).get("columns", {})
        chosen = field_names([column for column in options.columns.values() if column])
        others = [*chosen, *not_labels, *getattr(options, "slices", ())]
        self._taken = {survey.named([name]) for name in others}

    def declaration(self, *, labelled: bool, warns: bool) -> TaskSpec:
        """Return the declaration. With `warns`, a column of texts that is not read is named."""
        survey, found = self._survey, checked_declaration(self._given)
        label = self._known("label", _LABEL_NAMES)
        self._taken.add(label)
        fields = {name: self._field(name, len(found["fields"]) == 1) for name in found["fields"]}
        self._taken.update(fields.values())
        chosen = self._options.columns.get("label", self._stored.get("label")) or ""
        has_columns = label is None and "," in chosen  # a yes or no for each label
        has_columns = has_columns and survey.named(field_names(chosen)) is not None
        if has_columns:
            self._stored["label"] = chosen
        elif label is None and "label" not in self._options.columns:
            label = self._label(labelled)
        if "multi_label" not in self._given:
            lists = label is not None and survey.lists_labels(label, self._options.labels)
            found["multi_label"] = has_columns or lists
        if len(fields) > 1 and "context" not in found and all(fields.values()):
            longest = survey.longest(filter(None, fields.values()))
            found["context"] = next(name for name in fields if fields[name] == longest)
        if warns and label and (text := fields["text"]):
            self._check_for_aspects(text, label)
        if warns and (unread := survey.texts({*self._taken, label})) and (text := fields["text"]):
            advice = f"To read it too, give --fields {text},{unread[0]}"
            warn(self._source, f"'{unread[0]}' holds texts as well, and is not read. {advice}")
        return checked_declaration(found | {"columns": self._stored})

    def _check_for_aspects(self, text: str, label: str) -> None:
        """Say so if the rows seem to have aspects, in a column of an unknown name."""
        if (terms := self._survey.terms_of(text, {*self._taken, label})) is None:
            return
        names = {"text": text, "aspect": terms, "label": label}
        options = [f"data.columns.{k}={v}" for k, v in names.items() if column_key(v) != k]
        advice = (
            f"If those are aspects, give {shlex.join(options)}. To classify whole texts, give "
            f"--fields {shlex.quote(text)}"
        )
        if self._survey.decides_label(terms, text, label):
            raise UserError(
                f"{self._source}: '{terms}' holds terms of the texts, and a text has different "
                f"labels for different terms. {advice}."
            )
        warn(self._source, f"'{terms}' holds terms of the texts, and is not read. {advice}")
        self._taken.add(terms)

    def _known(self, name: str, usual: Sequence[str]) -> str | None:
        """Return the column that the user chose for a field or the label, or that has its name."""
        if name in self._options.columns:
            return self._survey.named([self._options.columns[name] or ""])
        names = [name, *filter(None, [self._stored.get(name)]), *usual]
        columns = (self._survey.named([each]) for each in names)
        return next((column for column in columns if column and column not in self._taken), None)

    def _field(self, name: str, is_alone: bool) -> str | None:
        is_text = is_alone and name == "text"
        column = self._known(name, TEXT_CLASSIFICATION.aliases["text"] if is_text else ())
        if column or name in self._options.columns:
            return column
        if is_text and (column := self._survey.text(self._taken)):
            self._stored[name] = column
        elif not is_text and not (is_alone and self._survey.named(TEXT_NAMES[:1])):
            raise UserError(
                f"{self._source} has no column '{name}', which is one of the task's fields. "
                f"{did_you_mean(name, self._survey.first)}"
            )
        return column

    def _label(self, labelled: bool) -> str | None:
        try:
            column = self._survey.label({*self._taken, *self._survey.texts(self._taken)})
        except UserError:
            if labelled:
                raise
            return None
        if column:
            self._stored["label"] = column
        return column
