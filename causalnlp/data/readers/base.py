"""The reader interface: a file becomes rows of named values."""

import gzip
import io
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

from causalnlp.data.notes import Notes
from causalnlp.errors import UserError
from causalnlp.registration.components import Component, Options

STANDARD_INPUT = Path("-")
NO_ASPECTS = ()
"""The `aspect` of a text that has none, in a format that has a row for each aspect."""


class Row(NamedTuple):
    where: str
    """The row's place in its file, for messages: `line 7`."""
    values: Mapping[str, Any]
    problem: str | None = None
    """Why the row is bad, if it is and the next one can still be read."""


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
    """What the caller is looking for."""

    columns: Collection[str] = ()
    """The names that it knows, as `column_key` spells them."""
    required: Sequence[Collection[str]] = ()
    """For each column that it cannot do without, the names that may stand for it."""
    text_column: str = "text"
    """The column for a source that has nothing but texts."""
    split: str | None = None
    """`train`, `dev` or `test`, for a source that holds several."""
    labels_named: bool = False
    """Whether the user has said what the file's labels mean."""
    notes: Notes = field(default_factory=Notes)


class Reader(Component, ABC):
    """Users give its options as `data.OPTION=VALUE`. It raises `UserError` for a bad file."""

    suffixes: ClassVar[tuple[str, ...]] = ()
    streams: ClassVar[bool] = False
    """Whether it reads its file once and in order, and so can read standard input."""

    def __init__(self, options: Options) -> None:
        self.options = options

    def claims(self, path: Path) -> bool:
        return path.name.lower().endswith(self.suffixes) and not path.is_dir()

    @abstractmethod
    def read(self, path: Path, request: Request) -> Iterator[Row]:
        """Yield the rows, in order."""


class TextReader(Reader, ABC):
    class Options(Options):
        encoding: str = "utf-8"

        @field_validator("encoding")
        @classmethod
        def _is_known(cls, name: str) -> str:
            try:
                "a".encode(name)
            except LookupError:
                raise ValueError("not the name of a text encoding") from None
            return name

    def claims(self, path: Path) -> bool:
        return unzipped_name(path).endswith(self.suffixes) and not path.is_dir()

    def lines(self, path: Path) -> Iterator[str]:
        """Yield the lines, with their ends and without a byte order mark. `.gz` is unpacked."""
        encoding = self.options.encoding
        with ExitStack() as stack:
            stream = (
                sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(opened(path))
            )
            file = io.TextIOWrapper(stream, encoding, newline="")
            stack.callback(file.detach)
            try:
                for number, line in enumerate(file):
                    yield line if number else line.removeprefix("\ufeff")
            except UnicodeError:
                raise UserError(
                    f"{path}: this is not {encoding.upper()} text. Save it as UTF-8, or name its "
                    "encoding, as in data.encoding=cp1252 (Excel's CSV in Western Europe and the "
                    "Americas) or data.encoding=utf-16 (Excel's Unicode text)."
                ) from None


def unzipped_name(path: Path) -> str:
    """The file's name in lower case, without any `.gz`."""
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
    """A column's name without regard to letter case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]", "", str(name).casefold())
