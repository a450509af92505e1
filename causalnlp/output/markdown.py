"""Markdown in which any text shows as it is."""

import re
from collections.abc import Sequence

from causalnlp.output.terminal import printable


def literal(text: str) -> str:
    """Return a text on one line, with all that Markdown would interpret escaped."""
    text = printable(" ".join(text.split()))
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def table(cells: Sequence[Sequence[str]]) -> str:
    """Return a table. The first line is the header, and columns after the first are numbers."""
    header, *lines = ([literal(cell) for cell in line] for line in cells)
    rule = [":--", *["--:"] * (len(header) - 1)]
    return "".join(f"| {' | '.join(line)} |\n" for line in (header, rule, *lines))
