"""Telling the formats apart that share the suffixes of tables, by how a file opens."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import ClassVar

from causalnlp import TextReader
from causalnlp.toolkit import unzipped_name

MARKER = "$T$"
TAG = r"(?:O|[BIEST](?:[-_]\S+)?)"
LIST_OPENS = re.compile(r"####\s*(?=\[\s*[\[(\]])")

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
_WORD_TAGS = re.compile(rf"####\s*[^\s#]*={TAG}(?:\s|$)")
_ACOS = re.compile(r"\t\"?-?\d+,-?\d+ \S+ \d -?\d+,-?\d+")
_CONLL = re.compile(rf"[ \t]{TAG}(?:[ \t]+\S+)?\s*$")
_LINES_SEEN = 10


class SharedSuffixReader(TextReader):
    """Takes a file with one of its `suffixes`, or one named as a table that opens in its layout."""

    layout: ClassVar[str]

    def claims(self, path: Path) -> bool:
        if not unzipped_name(path).endswith(_TABLE_SUFFIXES):
            return super().claims(path)
        is_file = path.is_file()  # a named pipe can be read only once
        return is_file and _layout(self.lines(path), unzipped_name(path)) == self.layout


def is_conll_comment(line: str) -> bool:
    """Return whether a line of a CoNLL file is a comment, and not a word such as `#`."""
    return line.startswith("-DOCSTART-") or (line.startswith("#") and not _CONLL.search(line))


def unquoted(cell: str) -> str:
    """Return a cell without the quotes that a spreadsheet puts around it on saving."""
    is_quoted = re.fullmatch(r'"(?! )(?:[^"]|"")++"', cell)
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def _layout(lines: Iterable[str], name: str) -> str:
    top = list(islice(filter(str.strip, lines), _LINES_SEEN))
    first = top[0] if top else ""
    if LIST_OPENS.search(first):
        return "tuples"
    if _WORD_TAGS.search(first):
        return "word_tags"
    if _ACOS.search(first):
        return "acos"
    if MARKER in first and name.endswith(".txt"):
        return "three_line"
    words = [line[-200:] for line in top if not is_conll_comment(line[:200])]
    return "conll" if words and all(map(_CONLL.search, words)) else "table"
