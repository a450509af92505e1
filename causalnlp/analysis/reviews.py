"""Reading a sheet of reviews: a text, and perhaps a rating, a date and a group for each."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from causalnlp.analysis.dates import DateOrder, read_dates
from causalnlp.analysis.ratings import read_ratings
from causalnlp.data.faults import BadRow, BadRows
from causalnlp.data.readers.base import Row, column_key
from causalnlp.data.rows import Parser
from causalnlp.data.sources import Reading, Source
from causalnlp.data.tasks import ASPECT_SENTIMENT, Task
from causalnlp.errors import UserError, suggest
from causalnlp.registration.registry import Registry

log = logging.getLogger(__name__)

_TEXT_NAMES = ("reviews", "review_body", "body", "comment", "comments", "content", "feedback")


@dataclass(frozen=True)
class Reviews:
    """The rows that have a text. A column that was not asked for is None."""

    rows: list[int]
    """Each one's number in the source, from 1."""
    texts: list[str]
    ratings: list[float | None] | None
    dates: list[date | None] | None
    groups: list[str | None] | None


def read_reviews(
    source: Source,
    named: Mapping[str, str | None],
    date_order: DateOrder | None,
    options: Reading,
    registry: Registry,
) -> Reviews:
    """`named` has the user's column, or None, for `text`, `rating`, `date` and `by`."""
    given = {field: column for field, column in named.items() if column is not None}
    aliases = {"text": (*ASPECT_SENTIMENT.aliases["text"], *_TEXT_NAMES)}
    task = Task(description="Reviews.", fields=tuple({"text": None} | given), aliases=aliases)
    options = options.model_copy(update={"columns": options.columns | given})
    parser = Parser(source, task, registry, options, labels="unread")
    rows, texts, empty, bad = [], [], 0, BadRows(parser.name)
    cells: dict[str, list[tuple[str, Any]]] = {field: [] for field in given if field != "text"}
    seen: dict[str, None] = {}
    for number, row in enumerate(parser.rows(), 1):
        try:
            own = parser.columns.of(_with_text_column(row, parser))
            seen |= dict.fromkeys(map(str, row.values))
            text, group = own.text("text"), own.name("by") if "by" in own else None
        except BadRow as error:
            bad.add(error)
            continue
        if text is None:
            empty += 1
            continue
        rows.append(number)
        texts.append(text)
        for field, column in cells.items():
            column.append(
                (f"{parser.name}, {row.where}", group if field == "by" else own.value(field))
            )
    for column_name in given.values():
        if seen and column_key(column_name) not in map(column_key, seen):
            raise UserError(
                f"{parser.name} has no column '{column_name}'. {suggest(column_name, seen)}"
            )
    bad.refuse_or_skip(parser.notes, skip=options.skip_bad, any_good=bool(texts), advice="")
    if not texts:
        columns = (
            f" The columns are: {', '.join(list(seen)[:30])}. Name one with --text." if seen else ""
        )
        raise UserError(f"{parser.name}: no review's text was found.{columns}")
    parser.notes.warn(parser.name)
    if empty:
        log.warning("%s: rows without a text, which are left out: %d.", parser.name, empty)
    return Reviews(
        rows,
        texts,
        read_ratings(cells["rating"]) if "rating" in cells else None,
        read_dates(cells["date"], date_order) if "date" in cells else None,
        [group for _, group in cells["by"]] if "by" in cells else None,
    )


def _with_text_column(row: Row, parser: Parser) -> Row:
    """If the user has named all of a row's columns but one, that one holds the text."""
    ours = parser.columns.keys(*parser.task.fields)
    others = [column for column in row.values if column_key(column) not in ours]
    has_text = not parser.columns.keys("text").isdisjoint(map(column_key, row.values))
    if has_text or len(others) != 1 or "text" in parser.options.columns:
        return row
    return row._replace(values={**row.values, "text": row.values[others[0]]})
