"""Reading a sheet of reviews: a text, and perhaps a rating, a date and a group for each."""

import logging
import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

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
    cells_by_column,
    column_key,
    did_you_mean,
    find_text_columns,
    is_empty,
    joined_text,
    label_key,
    listed_columns,
    mean_words,
    printable,
    spelling_of,
)
from causalnlp_reviews.analysis.bad_cells import Cell
from causalnlp_reviews.analysis.dates import DateOrder, read_dates
from causalnlp_reviews.analysis.ratings import Ratings, Scale, read_ratings
from causalnlp_reviews.analysis.repeats import without_repeats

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
    """The name of the column, or of several, as in `title + body`."""
    repeats: int
    """How many rows were left out as repeats."""
    lines: list[int] | None = None
    """Each one's line as a spreadsheet numbers it, if the source is CSV or xlsx."""
    held: dict[str, list[str | None]] = field(default_factory=dict)
    """The cells of each further column that was asked for, cleaned as the groups are."""


class _Chosen(NamedTuple):
    """The source's columns that are read."""

    texts: list[str]
    others: dict[str, str]
    """The column for `rating`, `date`, `by` and `held 0`, `held 1` and so on, if one was named."""


class _Entry(NamedTuple):
    number: int
    line: int | None
    text: str
    rating: Cell
    date: Cell
    groups: dict[str, str | None]
    """The cell for `by`, and for each held column."""
    others: str
    """All cells but the text and the rating, for comparing rows."""


def read_reviews(
    source: Source,
    named: Mapping[str, str | Sequence[str] | None],
    options: Reading,
    registry: Registry,
    *,
    date_order: DateOrder | None = None,
    scale: Scale | None = None,
    keep_repeats: bool = False,
    held: Sequence[str] = (),
) -> Reviews:
    """`named` has the user's column, or None, for `text`, `rating`, `date` and `by`.

    Several columns for `text` are read as one review.
    """
    text = named.get("text") or options.columns.get("text") or ()
    texts = [text] if isinstance(text, str) else list(text)
    given = {key: str(name) for key, name in named.items() if key != "text" and name is not None}
    given |= {f"held {number}": name for number, name in enumerate(held)}
    known = given | {f"text {n}" if n else "text": name for n, name in enumerate(texts)}
    fields = tuple({"text": None} | known)
    task = Task(description="Reviews.", fields=fields, aliases={"text": TEXT_NAMES})
    options = options.model_copy(update={"columns": options.columns | known})
    parser = Parser(source, task, registry, options, labels="unread")
    rows = list(parser.rows())
    chosen = _columns(rows, texts, given, parser.name)
    entries = _entries(rows, chosen, parser)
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
        said, others = zip(*((entries[n].text, entries[n].others) for n in order), strict=True)
        order = [order[n] for n in without_repeats(said, [ratings[n] for n in order], others)]
    if repeats := len(entries) - len(order):
        log.warning("%s: repeated reviews, which are left out: %d.", parser.name, repeats)
    groups = {
        key: _one_spelling([entries[n].groups[key] for n in order]) for key in entries[0].groups
    }
    return Reviews(
        rows=[entries[n].number for n in order],
        texts=[entries[n].text for n in order],
        ratings=[ratings[n] for n in order] if "rating" in given else None,
        dates=[dates[n] for n in order] if "date" in given else None,
        groups=groups.get("by"),
        rating_column=rating_column if "rating" in given else None,
        text_column=" + ".join(chosen.texts),
        repeats=repeats,
        lines=[line for n in order if (line := entries[n].line)] or None,
        held={name: groups[f"held {number}"] for number, name in enumerate(held)},
    )


def mended(text: str) -> str:
    """Return a text without the wrong encoding, the entities and the tags that scraping leaves."""
    return _BREAKS.sub("\n", _STYLES.sub("", ftfy.fix_text(text, _MENDING)))


def _columns(
    rows: Sequence[Row], texts: Sequence[str], named: Mapping[str, str], source: str
) -> _Chosen:
    """Return the columns that the user named, and those of the texts even if none was."""
    if not (cells := cells_by_column(row for row in rows if not row.problem)):
        problem = f", {rows[0].where}: {rows[0].problem}" if rows and rows[0].problem else None
        raise UserError(f"{source}{problem or ': there are no rows.'}")
    by_key = {column_key(column): column for column in cells}

    def column(name: str) -> str:
        if column_key(name) not in by_key:
            raise UserError(f"{source} has no column '{name}'. {did_you_mean(name, cells)}")
        return name if name in cells else by_key[column_key(name)]

    others = {key: column(name) for key, name in named.items()}
    found = [column(part) for name in texts for part in listed_columns(name, cells)]
    if not found:
        free = {name: cells[name] for name in by_key.values() if name not in others.values()}
        found = find_text_columns(free, source, "--text ")
    if not found:
        raise UserError(
            f"{source}: no column with reviews' texts was found. The columns are: "
            f"{', '.join(list(cells)[:30])}. Name one with --text."
        )
    for name in found:
        is_unused = len(found) > 1 and all(map(is_empty, cells[name]))
        if not (is_unused or mean_words(cells[name])):
            raise UserError(f"{source}: the column '{name}' holds no reviews' texts.")
    found = list(dict.fromkeys(found))
    listed = f"column{'s' * (len(found) > 1)} " + " and ".join(f"'{name}'" for name in found)
    log.info("%s", printable(f"{source}: the reviews are read from the {listed}."))
    return _Chosen(found, others)


def _entries(rows: Sequence[Row], chosen: _Chosen, parser: Parser) -> list[_Entry]:
    """Return the rows that have a text, and report the others."""
    texts = {f"text {number}": name for number, name in enumerate(chosen.texts)}
    grouping = [key for key in chosen.others if key not in ("rating", "date")]
    named = texts | chosen.others
    columns = Columns(parser.name, dict.fromkeys(named, ()), named)
    joined = " + ".join(chosen.texts)
    entries, empty, bad = [], 0, BadRows(parser.name)
    for number, row in enumerate(rows, 1):
        try:
            own = columns.of(row)
            cells = {key: mended(own.text(key) or "") for key in (*texts, *grouping) if key in own}
        except BadRow as error:
            bad.add(error)
            continue
        if is_empty(text := joined_text(map(cells.get, texts))):
            empty += 1
            continue
        where = f"{parser.name}, {row.where}"
        rating, day = (Cell.of(where, own.value(name)) for name in ("rating", "date"))
        compared = (joined, *map(own.found.get, (*texts, "rating")))
        others = sorted(
            f"{column}={str(value).strip()}"
            for column, value in row.values.items()
            if column not in compared and not is_empty(value)
        )
        groups = {key: " ".join(cells.get(key, "").split()) or None for key in grouping}
        entries.append(_Entry(number, row.line, text, rating, day, groups, "\n".join(others)))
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
