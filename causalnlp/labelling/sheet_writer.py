"""Writing the file in which someone corrects the labels. `run` can train on it as it is."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from causalnlp.data.cells import without_clashes
from causalnlp.data.parser import Parser
from causalnlp.data.readers.reader import column_key
from causalnlp.labelling.candidates import Candidate
from causalnlp.output.files import atomically
from causalnlp.output.writers import (
    is_workbook,
    refuse_formulas,
    table_cells,
    write_rows,
)
from causalnlp.output.xlsx import SheetSize, highlighted, typed

_MISLEADING = ("variant", "ordinal")  # these would be read, but are wrong for a subset of the rows
_NARROWEST, _WIDEST, _WIDEST_FIELD = 8, 30, 80  # in characters
_TEXT_FORMAT = "@"


def write_to_label(
    path: Path, chosen: Sequence[Candidate], labels: Sequence[str], parser: Parser
) -> None:
    """Write the rows with each one's prediction as its label.

    Args:
        path: A file in one of the formats of `write_rows`.
        chosen: The rows.
        labels: The choices for a workbook's drop-down list.
        parser: The parser of the rows' source, which knows what its columns stand for.
    """
    rows = [_row(candidate, parser) for candidate in chosen]
    if is_workbook(path):
        with atomically(path) as partial:
            _write_workbook(partial, [table_cells(row) for row in rows], chosen, labels)
        return
    fields = (text for candidate in chosen for text in candidate.example.fields.values())
    refuse_formulas(path, [*labels, *fields])
    write_rows(path, rows)


def _row(candidate: Candidate, parser: Parser) -> dict[str, Any]:
    """Return our columns under their usual names, and then the source's other columns."""
    theirs, example = dict(candidate.result), candidate.example
    guess, probabilities = theirs.pop("prediction"), theirs.pop("probabilities")
    fields = {name: example.fields[name] for name in parser.task.fields}
    span = example.span
    place = {"start": span and span.start, "end": span and span.end} if parser.task.mention else {}
    for name, value in (fields | place).items():
        keys = parser.columns.keys(name) | {column_key(name)}
        for column in [column for column in theirs if column_key(column) in keys]:
            if str(theirs[column]).strip() == str(value).strip():
                del theirs[column]  # which would only repeat ours
    said = {"label": guess, "prediction": guess, "probability": round(probabilities[guess], 3)}
    ours = fields | said | place
    taken = set(map(column_key, [*ours, *_MISLEADING]))
    return ours | without_clashes([*ours, *(c for c in theirs if column_key(c) in taken)], theirs)


def _write_workbook(
    path: Path,
    rows: Sequence[Mapping[str, Any]],
    chosen: Sequence[Candidate],
    labels: Sequence[str],
) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter

    size = SheetSize()
    for row in rows:
        size.add(row)
    header, fields = list(dict.fromkeys(c for row in rows for c in row)), chosen[0].example.fields
    letters = {column: get_column_letter(number) for number, column in enumerate(header, 1)}
    workbook = Workbook()
    sheet = workbook.active
    sheet.title, sheet.freeze_panes = "rows", "A2"
    sheet.append([typed(sheet, column) for column in header])
    for number, (row, (example, _)) in enumerate(zip(rows, chosen, strict=True), 2):
        sheet.append([typed(sheet, row.get(column)) for column in header])
        if span := example.span:
            marked = highlighted(row[span.field], span.start, span.end)
            sheet[f"{letters[span.field]}{number}"] = marked
    for column, letter in letters.items():
        values = labels if column == "label" else [row.get(column) for row in rows]
        longest = max(len(str(value or "")) for value in (column, *values))
        widest = _WIDEST_FIELD if column in fields else _WIDEST
        sheet.column_dimensions[letter].width = min(max(longest + 3, _NARROWEST), widest)
        top, *below = sheet[letter]
        top.font = Font(name="Calibri", size=11, bold=True)
        for cell in below:
            cell.alignment = Alignment(vertical="top", wrap_text=column in fields)
            if column in (*fields, "label"):  # so that a correction such as 1/2 stays text
                cell.number_format = _TEXT_FORMAT
            if column == "label":
                cell.fill = PatternFill("solid", fgColor="FFFFF8DC")
    _add_drop_down(workbook, f"{letters['label']}2:{letters['label']}{len(rows) + 1}", labels)
    workbook.save(path)


def _add_drop_down(workbook: Any, cells: str, labels: Sequence[str]) -> None:
    """Offer the labels in some cells of the first sheet. Any other label gets a warning."""
    from openpyxl.worksheet.datavalidation import DataValidation

    # A list inside the rule could hold neither commas nor more than 255 characters.
    choices = workbook.create_sheet("labels")
    choices.sheet_state = "hidden"
    for label in labels:
        choices.append([typed(choices, label)])
    rule = DataValidation(
        type="list",
        formula1=f"labels!$A$1:$A${len(labels)}",
        sqref=cells,
        showErrorMessage=True,
        errorStyle="warning",
        error="The model does not have this label. Keep it as a new one?",
    )
    workbook.active.add_data_validation(rule)
