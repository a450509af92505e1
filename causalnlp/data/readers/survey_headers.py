"""The further rows of header that survey tools write below the names of the columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from causalnlp.data.readers.look_ahead import peek
from causalnlp.data.readers.reader import Line, column_key, is_blank
from causalnlp.data.reading_notes import Notes

_ROWS_SEEN = 30
_FURTHER_HEADER = "a survey's further header"
_IMPORT_ID = re.compile(r"""\{\s*["'\u201c]*ImportId""")  # Qualtrics
_KINDS_OF_ANSWER = ("Response", "Open-Ended Response")  # SurveyMonkey
_CODE = re.compile(r"(?i)(q|qid|v|question) ?\d+\S*")
_ASKS = re.compile(r"(?i).*([?\uff1f]|:$)|(please|rate|tell us|describe|on a scale)\b", re.DOTALL)
_NO_ANSWER = re.compile(r"(?i)\W*$|n/?a$|.*\b(no|not|none|null|nan|unsure|skipped|\w+n.t)\b")
_VALUE = re.compile(r"[+-]?\d[\d\s.,:/%+TZ-]*([AP]M)?")  # a number or a date


def below_survey_headers(
    header: list[str], lines: Iterator[Line], notes: Notes
) -> tuple[list[str], list[Line], Iterator[Line]]:
    """Return the columns' names, the further rows of the header, and the rows of answers."""
    top, lines = _first_filled(lines, 1)
    if not top:
        return header, [], lines
    second = _texts(top[0][1])
    if any(map(_VALUE.fullmatch, second)) and not _names_answers(header, second):
        return header, [], lines
    top, lines = _first_filled(lines, _ROWS_SEEN)
    below = [_texts(cells) for _, cells in top[1:]]
    if _has_import_ids(second):
        further = top[:1]
    elif below and _has_import_ids(below[0]):
        further = top[:2]
    elif _names_answers(header, second):
        further, header = top[:1], _with_parts(header, second)
    elif sum(bool(a) and column_key(a) == column_key(b) for a, b in _pairs(header, second)) > 1:
        further = top[:1]
    elif _holds_questions(header, second, below):
        notes.add("skipped", "a survey's questions stand", top[0][0], "not read as answers")
        return header, top[:1], (line for line in lines if line is not top[0])
    else:
        return header, [], lines
    for where, _ in further:
        notes.add("ignored", _FURTHER_HEADER, where)
    return header, further, (line for line in lines if line not in further)


def _first_filled(lines: Iterator[Line], count: int) -> tuple[list[Line], Iterator[Line]]:
    """Return the first lines that are not empty. Some files have an empty one after each."""
    top, lines = peek(lines, count)
    if any(all(map(is_blank, cells)) for _, cells in top):
        top, lines = peek(lines, count + _ROWS_SEEN)
    return [line for line in top if not all(map(is_blank, line[1]))], lines


def _texts(cells: Sequence[Any]) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in cells]


def _pairs(header: Sequence[str], cells: Sequence[str]) -> Iterator[tuple[str, str]]:
    return zip_longest(header, cells, fillvalue="")


def _has_import_ids(cells: Sequence[str]) -> bool:
    return any(map(_IMPORT_ID.match, cells))


def _names_answers(header: Sequence[str], cells: Sequence[str]) -> bool:
    """Return whether a row says what kind of answer each question has."""
    has_no_id = not cells[0] and column_key(header[0]) == "respondentid"
    return has_no_id or _KINDS_OF_ANSWER[1] in cells or (not cells[0] and "Response" in cells)


def _with_parts(header: Sequence[str], parts: Sequence[str]) -> list[str]:
    """Return a name such as `Rate us - Food` for each column of a question that has several."""
    names, question, following = [], "", [*header[1:], *[""] * (len(parts) + 1)]
    for number, (name, part) in enumerate(_pairs(header, parts)):
        question = name or question
        has_next = number + 1 < len(parts) and parts[number + 1] and not following[number]
        is_part = part and part not in _KINDS_OF_ANSWER and (has_next or not name)
        names.append(f"{question} - {part}" if is_part else name)
    return names


def _holds_questions(header: Sequence[str], cells: list[str], below: list[list[str]]) -> bool:
    """Return whether a row has questions, above numbers or under codes such as `Q1`."""
    over_numbers, coded = [], []
    for number, (name, cell) in enumerate(zip(header, cells, strict=False)):
        answers = [row[number] for row in below if number < len(row) and row[number]]
        if answers.count(cell) > 1:  # once may be a second export's header
            return False
        if cell and 2 * sum(answer[0].isdigit() for answer in answers) > len(answers):
            over_numbers.append(cell)
        if _CODE.fullmatch(name):
            coded.append(cell)
    if any(_ASKS.match(cell) and len(cell.split()) > 1 for cell in over_numbers):
        return True
    asking = sum(bool(_ASKS.match(cell)) for cell in coded)
    labelled = asking > 0 and any(not _NO_ANSWER.match(cell) for cell in over_numbers)
    return all(coded) and (2 * asking > len(coded) or labelled)
