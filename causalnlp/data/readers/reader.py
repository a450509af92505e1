"""The reader interface: a file becomes rows of named values."""

import gzip
import io
import json
import re
import sys
import zlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import field_validator

from causalnlp.data.reading_notes import Notes
from causalnlp.errors import UserError
from causalnlp.registration.components import Component, Options

STANDARD_INPUT = Path("-")
NO_ASPECTS = ()
"""The `aspect` of a text that has none, in a format that has a row for each aspect."""


class SheetPlace(str):
    """A row's place in a table, which also knows the `line` that a spreadsheet shows it in."""

    line: int

    def at(self, line: int) -> Self:
        self.line = line
        return self


Line = tuple[str, Sequence[Any]]
"""A place in a table, and the cells there."""


class Row(NamedTuple):
    """One row of a file, as a reader yields it.

    Attributes:
        where: Its place in the file, for messages, as in `line 7`.
        values: Its cells by column name. The aspect's cell may be a list of names or of dicts, and
            an empty list for a text without aspects.
        problem: Why the row is bad, if it is and the next one can still be read.
    """

    where: str
    values: Mapping[str, Any]
    problem: str | None = None

    @property
    def line(self) -> int | None:
        """The row's number as a spreadsheet shows it, or None if its file is no table."""
        return self.where.line if isinstance(self.where, SheetPlace) else None


class Unclear(str):
    """A value whose meaning the reader will not guess. Its row is bad if the value is needed."""

    problem: str

    def because(self, problem: str) -> Self:
        self.problem = problem
        return self


class Category(str):
    """An aspect that the file gives as a category, and not as words of the text."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """What the caller of a reader is looking for.

    Attributes:
        columns: The column names that it knows, in lower case and without spaces, hyphens and
            underscores.
        required: For each column that it cannot do without, the names that may stand for it.
        text_column: The column for a source that has nothing but texts.
        split: `train`, `dev` or `test`, for a source that holds several.
        labels_named: Whether the user has said what the file's labels mean.
        notes: Where the reader records what it has repaired or ignored.
    """

    columns: Collection[str] = ()
    required: Sequence[Collection[str]] = ()
    text_column: str = "text"
    split: str | None = None
    labels_named: bool = False
    notes: Notes = field(default_factory=Notes)


class Reader(Component, ABC):
    """The base class of file formats. Users give a reader's options as `data.OPTION=VALUE`.

    Args:
        options: An instance of the subclass's `Options`.

    Attributes:
        suffixes: The endings of the file names that it takes, in lower case.
        streams: Whether it reads a file once and in order, and so can read standard input.
        is_fallback: Whether it leaves a file to any other reader that claims it, as `csv` does.
    """

    suffixes: ClassVar[tuple[str, ...]] = ()
    streams: ClassVar[bool] = False
    is_fallback: ClassVar[bool] = False

    def __init__(self, options: Options) -> None:
        self.options = options

    def claims(self, path: Path) -> bool:
        """Say whether a file is in this reader's format, by default from its suffix.

        Args:
            path: The file, which may not exist.

        Returns:
            True if this reader should read it.
        """
        return path.name.lower().endswith(self.suffixes) and not path.is_dir()

    @abstractmethod
    def read(self, path: Path, request: Request) -> Iterator[Row]:
        """Read a file's rows, in order.

        Args:
            path: The file.
            request: The columns and the split that the caller is looking for.

        Returns:
            An iterator over the rows.

        Raises:
            UserError: If the file cannot be read any further.
        """


class TextReader(Reader, ABC):
    """The base class of text formats, which have the option `encoding` and may be gzipped."""

    class Options(Options):
        """The options that every text format has."""

        encoding: str = "utf-8"
        """The name of the file's encoding, such as `cp1252`, if it has no byte order mark."""

        @field_validator("encoding")
        @classmethod
        def _is_known(cls, name: str) -> str:
            try:
                "a".encode(name)
            except LookupError:
                raise ValueError("not the name of a text encoding") from None
            return name

    def claims(self, path: Path) -> bool:
        """Say whether a file has one of the `suffixes`, with or without `.gz` after it.

        Args:
            path: The file, which may not exist.

        Returns:
            True if this reader should read it.
        """
        return unzipped_name(path).endswith(self.suffixes) and not path.is_dir()

    def lines(self, path: Path) -> Iterator[str]:
        """Read a file's lines in the chosen encoding, unpacking it if its name ends in `.gz`.

        Args:
            path: The file, or `-` for standard input.

        Returns:
            An iterator over the lines, with their line ends and without a byte order mark.
        """
        with ExitStack() as stack:
            stream = (
                sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(opened(path))
            )
            encoding = marked_encoding(stream) or self.options.encoding
            file = io.TextIOWrapper(stream, encoding, newline="")
            stack.callback(file.detach)
            try:
                for number, line in enumerate(file):
                    yield line if number else line.removeprefix("\ufeff")
            except UnicodeError:
                raise UserError(
                    f"{path}: this is not {encoding.upper()} text. Save it as UTF-8, or name its "
                    "encoding, as in data.encoding=cp1252 (Excel's CSV in Western Europe and the "
                    "Americas)."
                ) from None


def marked_encoding(stream: Any) -> str | None:
    """Return the encoding that a stream's byte order mark names, without reading any of it."""
    found = json.detect_encoding(stream.peek(4)[:4])
    return found if found in ("utf-8-sig", "utf-16", "utf-32") else None


def is_blank(cell: Any) -> bool:
    return cell is None or not str(cell).strip()


def unzipped_name(path: Path) -> str:
    """Return the file's name in lower case, without any `.gz`."""
    return path.name.lower().removesuffix(".gz")


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """Open a file for reading bytes, which are unpacked if its name ends in `.gz`."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UserError(f"{path} cannot be unpacked as gzip: {error}.") from None


def column_key(name: object) -> str:
    """Return a column's name in lower case, without spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]", "", str(name).casefold())
