"""Users' text, made safe to show: none of its characters can act on a terminal."""

import json
import re
from collections.abc import Sequence
from typing import TextIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Control codes other than the tab and the line feed, and the marks that reorder a line.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    r"""Return a text with each control code spelt out, as in `\u001b`. JSON keeps its value."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def without_controls(text: str) -> str:
    """Return a text with a space for each control code, so that offsets into it still hold."""
    return _CONTROL.sub(" ", text)


def text_table(cells: Sequence[Sequence[str]], *, numbers: bool = True) -> str:
    """Return a table whose first line is the header. No line is wrapped or cut."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, title in enumerate(cells[0]):
        table.add_column(Text(printable(title)), justify="right" if numbers and index else "left")
    for line in cells[1:]:
        table.add_row(*(Text(printable(cell)) for cell in line))
    console = Console(width=10_000, force_jupyter=False)
    with console.capture() as capture:
        console.print(table)
    return "\n".join(line.rstrip() for line in capture.get().splitlines())


def show(*lines: object, file: TextIO | None = None) -> None:
    """Print lines, with any control codes in them spelt out."""
    print(*(printable(str(line)) for line in lines), sep="\n", file=file)


def show_json(value: object) -> None:
    """Print a value as indented JSON."""
    show(json.dumps(value, indent=2, ensure_ascii=False))


def show_table(cells: Sequence[Sequence[str]], *, numbers: bool = True) -> None:
    """Print a table whose first line is the header."""
    print(text_table(cells, numbers=numbers))
