"""Reading a sheet of reviews: a text, and perhaps a rating, a date and a group for each."""

import logging
import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

import ftfy

from causalnlp import Registry, Row, Task, UserError
from causalnlp.toolkit import (
    TEXT_NAMES,
    BadRow,
    BadRows,
    Columns,
    Parser,
    Reading,
    Source,
    column_key,
    did_you_mean,
    is_empty,
    label_key,
    mean_words,
    spelling_of,
)
from causalnlp_reviews.analysis.bad_cells import Cell
from causalnlp_reviews.analysis.dates import DateOrder, read_dates
from causalnlp_reviews.analysis.ratings import Ratings, Scale, read_ratings
from causalnlp_reviews.analysis.repeats import without_repeats
from causalnlp_reviews.analysis.text_column import find_text_column

log = logging.getLogger("causalnlp.reviews")

# Only damage is mended: a text without any keeps every character, and so its offsets.
_MENDING = ftfy.TextFixerConfig(
    unescape_html=True,
    uncurl_quotes=False,
    fix_latin_ligatures=False,
    fix_character_width=False,
    fix_line_breaks=False,
    normalization=None,
    explain=False,
)
_ATTRIBUTES = r"(?:\s+[\w-]+=[^<>]*)?\s*/?>"
_BREAKS = re.compile(rf"(?:</?(?:br|p|div|li|ul|ol){_ATTRIBUTES}\s*)+", re.IGNORECASE)
_STYLES = re.compile(rf"</?(?:a|b|i|u|em|strong|span){_ATTRIBUTES}", re.IGNORECASE)


@dataclass(frozen=True)
class Reviews:
    """The rows that have a text, in an order that does not depend on the source's.

    A column that was not asked for is None.
    """

    rows: list[int]
    """Each one's number in the source, from 1."""
    texts: list[str]
    ratings: list[float | None] | None
    dates: list[date | None] | None
    groups: list[str | None] | None
    rating_column: Ratings | None
    text_column: str
    repeats: int
    """How many rows were left out as repeats."""


class _Entry(NamedTuple):
    number: int
    text: str
    rating: Cell
    date: Cell
    group: str | None
    others: str
    """All cells but the text and the rating, for comparing rows."""


def read_reviews(
    source: Source,
    named: Mapping[str, str | None],
    options: Reading,
    registry: Registry,
    *,
    date_order: DateOrder | None = None,
    scale: Scale | None = None,
    keep_repeats: bool = False,
) -> Reviews:
    """`named` has the user's column, or None, for `text`, `rating`, `date` and `by`."""
    given = {field: column for field, column in named.items() if column is not None}
    fields = tuple({"text": None} | given)
    task = Task(description="Reviews.", fields=fields, aliases={"text": TEXT_NAMES})
    options = options.model_copy(update={"columns": options.columns | given})
    parser = Parser(source, task, registry, options, labels="unread")
    rows = list(parser.rows())
    columns = _columns(rows, parser)
    entries = _entries(rows, columns, parser)
    ratings, rating_column = read_ratings(
        [entry.rating for entry in entries], scale, skip_bad=options.skip_bad
    )
    dates = read_dates([entry.date for entry in entries], date_order, skip_bad=options.skip_bad)

    def place(number: int) -> tuple[int, date, str, str]:
        """The earliest of a text's rows comes first, and so is the one that stays."""
        entry = entries[number]
        text = zlib.crc32("".join(entry.text.casefold().split()).encode())
        return text, dates[number] or date.max, entry.text + entry.rating.text, entry.others

    order = sorted(range(len(entries)), key=place)
    if not keep_repeats:
        texts, others = zip(*((entries[n].text, entries[n].others) for n in order), strict=True)
        order = [order[n] for n in without_repeats(texts, [ratings[n] for n in order], others)]
    if repeats := len(entries) - len(order):
        log.warning("%s: repeated reviews, which are left out: %d.", parser.name, repeats)
    return Reviews(
        rows=[entries[n].number for n in order],
        texts=[entries[n].text for n in order],
        ratings=[ratings[n] for n in order] if "rating" in given else None,
        dates=[dates[n] for n in order] if "date" in given else None,
        groups=_one_spelling([entries[n].group for n in order]) if "by" in given else None,
        rating_column=rating_column if "rating" in given else None,
        text_column=columns["text"],
        repeats=repeats,
    )


def mended(text: str) -> str:
    """Return a text without the wrong encoding, the entities and the tags that scraping leaves."""
    return _BREAKS.sub("\n", _STYLES.sub("", ftfy.fix_text(text, _MENDING)))


def _columns(rows: Sequence[Row], parser: Parser) -> dict[str, str]:
    """Return the source's column for the text, and for each other field that the user named."""
    cells: dict[str, list[Any]] = {}
    for row in rows:
        for column, value in row.values.items():
            cells.setdefault(str(column), []).append(value)
    if not cells:
        raise UserError(f"{parser.name}: there are no rows.")
    by_key = {column_key(column): column for column in cells}
    named, columns = parser.options.columns, {}
    for field in parser.task.fields:
        if (name := named.get(field)) is not None:
            if column_key(name) not in by_key:
                raise UserError(
                    f"{parser.name} has no column '{name}'. {did_you_mean(name, cells)}"
                )
            columns[field] = name if name in cells else by_key[column_key(name)]
    if "text" not in named:
        others = {name: cells[name] for name in by_key.values() if name not in columns.values()}
        if found := find_text_column(others, parser.name):
            columns["text"] = found
    if "text" not in columns:
        raise UserError(
            f"{parser.name}: no column with reviews' texts was found. The columns are: "
            f"{', '.join(list(cells)[:30])}. Name one with --text."
        )
    if not mean_words(cells[columns["text"]]):
        raise UserError(f"{parser.name}: the column '{columns['text']}' holds no reviews' texts.")
    log.info("%s: the reviews are read from the column '%s'.", parser.name, columns["text"])
    return columns


def _entries(rows: Sequence[Row], named: Mapping[str, str], parser: Parser) -> list[_Entry]:
    """Return the rows that have a text, and report the others."""
    columns = Columns(parser.name, dict.fromkeys(named, ()), named)
    entries, empty, bad = [], 0, BadRows(parser.name)
    for number, row in enumerate(rows, 1):
        try:
            own = columns.of(row)
            text, group = (own.text(name) if name in own else None for name in ("text", "by"))
        except BadRow as error:
            bad.add(error)
            continue
        if is_empty(text := mended(text or "")):
            empty += 1
            continue
        where, compared = (
            f"{parser.name}, {row.where}",
            (own.found["text"], own.found.get("rating")),
        )
        rating, day = (Cell.of(where, own.value(name)) for name in ("rating", "date"))
        others = sorted(
            f"{column}={str(value).strip()}"
            for column, value in row.values.items()
            if column not in compared and not is_empty(value)
        )
        group = " ".join(mended(group or "").split())
        entries.append(_Entry(number, text, rating, day, group or None, "\n".join(others)))
    bad.refuse_or_skip(parser.notes, skip=parser.options.skip_bad, any_good=bool(entries))
    if not entries:
        raise UserError(f"{parser.name}: no row has a text.")
    parser.notes.warn(parser.name)
    if empty:
        log.warning("%s: rows without a text, which are left out: %d.", parser.name, empty)
    return entries


def _one_spelling(groups: Sequence[str | None]) -> list[str | None]:
    """Merge the spellings of each group, as those of labels and slices are merged."""
    spelling = spelling_of(filter(None, groups))
    return [group and spelling[label_key(group)] for group in groups]
