"""From a source and the user's options to its reader's rows."""

import io
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, field_validator

from causalnlp.data.readers.objects import object_rows
from causalnlp.data.readers.reader import STANDARD_INPUT, Reader, Request, Row, marked_encoding
from causalnlp.errors import UserError, did_you_mean, reading
from causalnlp.registration.components import Options, validate
from causalnlp.registration.registry import Registry

Source = str | Path | Mapping[str, Any] | Iterable[Mapping[str, Any]] | Iterable[str]
"""A file, `-` for standard input, one row, rows, texts, a DataFrame or a Hugging Face dataset."""


class Reading(Options):
    """The keys under `data` that say how to read a source. Any others are the readers' own."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    reader: str | None = None
    columns: dict[str, str | None] = Field(default_factory=dict)
    labels: dict[str, str] = Field(default_factory=dict)
    aspects: list[str] = Field(default_factory=list)
    keep_conflict: bool = False
    skip_bad: bool = False

    @field_validator("aspects", mode="before")
    @classmethod
    def _from_words(cls, value: Any) -> Any:
        return [name.strip() for name in value.split(",")] if isinstance(value, str) else value

    def readers(self, registry: Registry) -> list[tuple[str, Reader]]:
        """Return the readers that may be used, by name, each built with its own options."""
        entries, given = registry.entries("reader"), self.model_extra or {}
        known = [key for entry in entries for key in entry.part.Options.model_fields]
        if unknown := [key for key in given if key not in known]:
            hint = did_you_mean(unknown[0], [*type(self).model_fields, *known])
            raise UserError(f"unknown key 'data.{unknown[0]}'. {hint}")
        readers = []
        for entry in [registry.entry("reader", self.reader)] if self.reader else entries:
            own = {k: v for k, v in given.items() if k in entry.part.Options.model_fields}
            readers.append((entry.name, entry.part(validate(entry.part.Options, own, "data"))))
        return readers


def source_name(source: Source) -> str:
    if not isinstance(source, str | Path):
        return "the input"
    return "standard input" if Path(source) == STANDARD_INPUT else str(source)


def read_rows(
    source: Source,
    registry: Registry,
    options: Reading | None = None,
    request: Request | None = None,
) -> Iterator[Row]:
    """Yield the rows of a file or a Python object, as its reader gives them."""
    request = request or Request()
    if not isinstance(source, str | Path):
        yield from object_rows(source, request.text_column)
        return
    path = Path(source).expanduser()
    with reading(path):
        request.notes.format, reader = reader_for(path, options or Reading(), registry)
        yield from reader.read(path, request)


def reader_for(path: Path, options: Reading, registry: Registry) -> tuple[str, Reader]:
    """Return the name of the one reader that takes a file, and that reader."""
    readers = options.readers(registry)
    if path == STANDARD_INPUT:
        name = options.reader or ("jsonl" if _input_opens_with_brace() else "csv")
        if not dict(readers)[name].streams:
            raise UserError(f"the reader '{name}' needs a file, and cannot read standard input.")
        return name, dict(readers)[name]
    with reading(path):
        claims = readers if options.reader else [pair for pair in readers if pair[1].claims(path)]
        claims = [pair for pair in claims if not pair[1].is_fallback] or claims
        if not claims or claims[0][1].suffixes:
            path.stat()
    if not claims:
        known = dict.fromkeys(suffix for _, reader in readers for suffix in reader.suffixes)
        raise UserError(
            f"{path}: no reader takes this kind of file. These are read: {', '.join(known)}. "
            "If it is one of them under another name, say which, as in data.reader=csv."
        )
    if len(claims) > 1:
        names = " and ".join(f"'{name}'" for name, _ in claims)
        raise UserError(f"{path}: the readers {names} each claim it. Choose with data.reader=NAME.")
    return claims[0]


def _input_opens_with_brace() -> bool:
    stream = sys.stdin.buffer
    assert isinstance(stream, io.BufferedReader)
    opening = stream.peek().decode(marked_encoding(stream) or "utf-8", "ignore")
    return opening.lstrip().startswith("{")
