"""The format of reviews that are labelled statement by statement, and its reader.

A line is `field :: statement [theme+] statement [theme-][theme-] ...`. See docs/statements.md.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from causalnlp import Request, Row, TextReader

SEPARATOR, EDIT = " :: ", "~ "
LABELS = {"+": "positive", "-": "negative", "?": "negative", "0": "neutral"}
TAG = re.compile(r"\[(?:=|([^\[\]]*[^\[\]\s])([-+?0]))\]")
_TAGS = re.compile(rf"(?:{TAG.pattern}\s*)+")
_OPENING = re.compile(rf"[^\t\[\]\"]{{1,80}}{SEPARATOR}.*{TAG.pattern}")


class Tagged(NamedTuple):
    """A statement's words, its themes, and the sign of its feeling."""

    text: str
    themes: tuple[str, ...]
    sign: str


def split_statements(body: str) -> list[Tagged]:
    """Return the statements of a line without its field, or raise `ValueError` with the reason."""
    statements, done = [], 0
    for found in _TAGS.finditer(body):
        tags = [(name.strip().lower(), sign) for name, sign in TAG.findall(found[0]) if name]
        if joined := next((name for name, _ in tags if re.search(r"[-+?0] ?[,;]", name)), None):
            raise ValueError(f"'{joined}' is no theme. Give each its own tag: [price-][size-].")
        sign = next((sign for _, sign in tags if sign != "0"), "0")
        themes = tuple(dict.fromkeys(name for name, _ in tags))
        statements.append(Tagged(body[done : found.start()].strip(), themes, sign))
        done = found.end()
    for text in (*(each.text for each in statements), body[done:]):
        if stray := re.search(r"\[[^\[\]]{0,40}\]?|\]", text):
            raise ValueError(
                f"'{stray[0]}' is not a tag. A tag is [=], or a theme with +, -, ? or 0, as in "
                "[price-]. The text itself can hold no square brackets."
            )
    if not statements or body[done:].strip():
        raise ValueError("the line must end with a tag, such as [price-] or [=].")
    if not statements[0].text:
        raise ValueError("a tag follows its statement, and cannot open the line.")
    return statements


def line_of(field: str, statements: Iterable[Tagged]) -> str:
    """Write a review as a line. Square brackets in its text become round ones."""
    parts = []
    for text, themes, sign in statements:
        tags = "".join(f"[{theme}{sign}]" for theme in themes) or "[=]"
        parts += [*text.replace("[", "(").replace("]", ")").split(), tags]
    return field + SEPARATOR + " ".join(parts)


def review_row(field: str, statements: Sequence[Tagged], *, marks_requests: bool) -> dict[str, Any]:
    """Return a review as a row that has its statements in the place of aspects."""
    items, start = [], 0
    for text, themes, sign in statements:
        is_known = marks_requests or sign != "-"
        items.append(
            {
                "aspect": text,
                "label": LABELS[sign],
                "start": start,
                "end": start + len(text),
                "is_statement": True,
                "request": sign == "?" if is_known else None,
                "themes": "; ".join(themes),
            }
        )
        start += len(text) + 1
    return {"text": " ".join(each.text for each in statements), "aspect": items, "field": field}


class StatementsReader(TextReader):
    """Reviews that are labelled statement by statement, as in `hotel :: Tiny room. [size-]`."""

    suffixes = (".txt",)

    def claims(self, path: Path) -> bool:
        if not (super().claims(path) and path.is_file()):
            return False
        return bool(_OPENING.match(next(filter(str.strip, self.lines(path)), "")))

    def read(self, path: Path, request: Request) -> Iterator[Row]:
        lines = [(n, line.strip()) for n, line in enumerate(self.lines(path), 1) if line.strip()]
        # In a file without any request, the sign of complaints may stand for requests too.
        marks_requests, original = any("?]" in line for _, line in lines), 0
        for number, line in lines:
            field, separator, body = line.removeprefix(EDIT).partition(SEPARATOR)
            original = original if line.startswith(EDIT) else number
            try:
                if not (separator and field.strip()):
                    raise ValueError("the line must open with its field, as in 'hotel :: '.")
                if not original:
                    raise ValueError("a line that opens with ~ is an edit of the one above.")
                row = review_row(
                    field.strip().lower(), split_statements(body), marks_requests=marks_requests
                )
            except ValueError as error:
                yield Row(f"line {number}", {}, str(error))
            else:
                yield Row(f"line {number}", row | {"group": f"{path.stem}-{original}"})
