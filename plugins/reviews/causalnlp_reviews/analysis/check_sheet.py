"""The sheet in which someone checks the model's reading of a random sample of the reviews."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from causalnlp import Registry, Row, UserError
from causalnlp.toolkit import (
    Source,
    atomically,
    column_key,
    did_you_mean,
    label_key,
    read_rows,
    typed,
    warn,
)
from causalnlp_reviews.analysis.evidence import Evidence
from causalnlp_reviews.analysis.themes import GENERAL

FEWEST_CHECKED = 30
OTHER = "anything else"
"""Stands for all that is said of no theme in the sheet, but for verdicts on the whole."""

_ID, _CHECKED, _ABOUT = "id", "checked", "about "
_KINDS = {  # what each answer counts as
    "": frozenset[str](),
    "praise": frozenset({"reviews", "positive"}),
    "complaint": frozenset({"reviews", "negative"}),
    "both": frozenset({"reviews", "positive", "negative"}),
    "neutral": frozenset({"reviews"}),
}
_SYNONYMS = {"positive": "praise", "negative": "complaint", "request": "complaint", "none": ""}
_YES, _NO = ("yes", "y", "x", "true", "1", "1.0", "✓", "✔"), ("", "no", "n", "false", "0", "0.0")
_LONGEST = 30_000  # characters of a text. A cell holds little more
_SKIPPED = 0.1  # the share of the sample that may be passed over without a warning


class Checked(NamedTuple):
    """The rows of a sheet that are marked as checked."""

    name: str
    reviews: list[int]
    """Their positions among the reviews."""
    answers: dict[str, list[frozenset[str]]]
    """For each theme's column, which of `reviews`, `positive` and `negative` each row counts as."""


def sheet_beside(folder: Path) -> Path:
    """Return the path for a sheet. It holds texts, so it stays out of a folder that is shared."""
    return folder.with_name(f"{folder.name}-check.xlsx")


def place_for(
    size: int | None, folder: Path | None, registry: Registry, *, overwrite: bool
) -> Path | None:
    """Return where to write a sheet of `size` rows, if one is wanted and nothing is lost by it."""
    if size is None:
        return None
    if size < FEWEST_CHECKED:
        raise UserError(f"--check needs at least {FEWEST_CHECKED} reviews. About 200 is usual.")
    if folder is None:
        raise UserError("the sheet for checking is written beside the findings, so give `out`.")
    if (path := sheet_beside(folder)).exists():
        if any(_cells(row).get(_CHECKED, "") not in _NO for row in read_rows(path, registry)):
            raise UserError(
                f"{path} has checked rows. Use it with --checked, or rename it to get a new sheet."
            )
        if not overwrite:
            raise UserError(f"{path} is there already. Rename it, or replace it with --overwrite.")
    return path


def write_sheet(path: Path, size: int, evidence: Evidence, themes: Sequence[str]) -> None:
    """Write random reviews, with the model's reading of each theme. Ratings would sway the eye."""
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font
    from openpyxl.worksheet.datavalidation import DataValidation

    workbook = Workbook()
    sheet = workbook.active
    sheet.title, sheet.freeze_panes = "check", "E2"
    for row in _rows(size, evidence, themes):
        sheet.append([typed(sheet, cell) for cell in row])
    for number, (top, *below) in enumerate(sheet.columns):
        top.font = Font(bold=True)
        sheet.column_dimensions[top.column_letter].width = {1: 7, 2: 70, 3: 9}.get(number, 15)
        for cell in (top, *below):
            cell.alignment = Alignment(vertical="top", wrap_text=True)
    last = sheet.cell(sheet.max_row, sheet.max_column)
    for cells, choices, prompt in (
        (f"D2:D{last.row}", "yes", "Choose yes once every theme of this row is right."),
        (f"E2:{last.coordinate}", ",".join(filter(None, _KINDS)), "Empty if not mentioned."),
    ):
        rule = DataValidation("list", f'"{choices}"', sqref=cells, allow_blank=True)
        rule.prompt, rule.showInputMessage = prompt, True
        sheet.add_data_validation(rule)
    with atomically(path) as partial:
        workbook.save(partial)


def read_sheet(source: Source, texts: Sequence[str], registry: Registry) -> Checked:
    """Return the checked rows of a sheet, which must be a random sample of these texts."""
    name = str(source) if isinstance(source, str | Path) else "checked"
    ids = _ids(texts)
    position = {each: number for number, each in enumerate(ids)}
    rows, strangers = dict[int, dict[str, frozenset[str]]](), 0
    for row in read_rows(source, registry):
        where, cells = f"{name}, {row.where}", _cells(row)
        if row.problem:
            raise UserError(f"{where}: {row.problem}.")
        if (mark := cells.get(_CHECKED, "")) in _NO:
            continue
        if mark not in _YES:
            raise UserError(f"{where}: write yes under 'checked', or nothing, and not '{mark}'.")
        if not cells.get(_ID):
            raise UserError(f"{where} has no id. Use the sheet that --check wrote.")
        if (review := position.get(cells[_ID])) is None:
            strangers += 1
        elif review in rows:
            raise UserError(f"{where}: the review {cells[_ID]} is in the sheet twice.")
        else:
            rows[review] = _answers(row, where)
    if len(rows) < min(FEWEST_CHECKED, len(texts)):
        hint = "Write yes under 'checked' in each row that you have read."
        hint = f"Another {strangers} are of other reviews than these." if strangers else hint
        raise UserError(f"{name} has {len(rows)} checked rows, and needs {FEWEST_CHECKED}. {hint}")
    if strangers:
        warn(name, f"checked rows that are not among these reviews, and are left out: {strangers}")
    last = max(ids[review] for review in rows)
    if (skipped := sum(each <= last for each in ids) - len(rows)) > _SKIPPED * len(rows):
        warn(
            name,
            f"{skipped} reviews of the random sample were passed over, or added to the file since. "
            "The correction is right only if they are like the checked ones",
        )
    reviews = sorted(rows)
    themes = dict.fromkeys(theme for answers in rows.values() for theme in answers)
    answers = {theme: [rows[n].get(theme, _KINDS[""]) for n in reviews] for theme in themes}
    return Checked(name, reviews, answers)


def columns_of(checked: Checked, themes: Sequence[str]) -> dict[str, str | None]:
    """Return the theme of each of the sheet's columns, or None if it is no theme of these."""
    by_key = {label_key(theme): theme for theme in themes}
    found = {c: c if c in themes else by_key.get(label_key(c)) for c in checked.answers}
    if not any(found.values()):
        raise UserError(
            f"{checked.name} has no column for any of these themes. Give the themes that it was "
            "written for with --themes, or get a new sheet with --check."
        )
    if gone := [column for column, theme in found.items() if not theme and column != OTHER]:
        warn(checked.name, f"these are no longer themes, and count as '{OTHER}': {', '.join(gone)}")
    return found


def _ids(texts: Sequence[str]) -> list[str]:
    """Return a name for each review that depends on its text alone. They sort as if at random."""
    seen, ids = Counter[str](), []
    for text in texts:
        seen[text] += 1
        digest = hashlib.sha256(f"{seen[text]} {text}".encode(errors="replace")).hexdigest()
        ids.append(f"r{digest[:12]}")  # the letter keeps a spreadsheet from seeing a number
    return ids


def _rows(size: int, evidence: Evidence, themes: Sequence[str]) -> Iterator[list[Any]]:
    reviews, ids = evidence.reviews, _ids(evidence.reviews.texts)
    columns = list(dict.fromkeys([*themes, OTHER]))
    kind_of = {label: kind for kind, label in evidence.polarities.items()}
    answer_of = {kinds: answer for answer, kinds in _KINDS.items()}
    sample = sorted(range(len(ids)), key=ids.__getitem__)[:size]
    said = {review: {column: set[str]() for column in columns} for review in sample}
    for theme, opinions in evidence.opinions.items():
        for opinion in opinions if theme != GENERAL else ():
            if opinion.review in said:
                kinds = said[opinion.review][theme if theme and theme in themes else OTHER]
                kinds |= {"reviews", kind_of.get(opinion.label, "reviews")}
    yield [_ID, "row", "review", _CHECKED, *(_ABOUT + column for column in columns)]
    for review, own in said.items():
        answers = (answer_of[frozenset(kinds)] or None for kinds in own.values())
        yield [ids[review], reviews.rows[review], reviews.texts[review][:_LONGEST], None, *answers]


def _cells(row: Row) -> Mapping[str, str]:
    return {column_key(str(column)): _word(value) for column, value in row.values.items()}


def _word(value: object) -> str:
    return "" if value is None or value != value else str(value).strip().casefold()


def _answers(row: Row, where: str) -> dict[str, frozenset[str]]:
    answers = {}
    for column, value in row.values.items():
        if str(column).casefold().startswith(_ABOUT):
            answer = _SYNONYMS.get(_word(value), _word(value))
            if answer not in _KINDS:
                choices = list(filter(None, _KINDS))
                raise UserError(
                    f"{where}: '{value}' under '{column}' is no answer. "
                    f"{did_you_mean(answer, choices)}"
                )
            answers[str(column)[len(_ABOUT) :].strip()] = _KINDS[answer]
    return answers
