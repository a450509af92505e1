"""Recognising a sheet that `suggest` wrote, so that no command replaces the labels in it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from causalnlp.data.readers.reader import Request
from causalnlp.data.sources import read_rows
from causalnlp.errors import UserError
from causalnlp.output.layout import refuse_run_file
from causalnlp.output.writers import check_target
from causalnlp.registration.registry import Registry

_SUFFIXES = (".xlsx", ".csv", ".jsonl", ".parquet")
_COLUMNS = ("label", "prediction", "probability")


def is_sheet(path: Path, registry: Registry) -> bool:
    """Return whether a file is a sheet that `suggest` wrote."""
    return next(_rows(path, registry), None) is not None


def check_output(path: Path, source: object, registry: Registry) -> None:
    """Refuse to write rows in an unknown format, or over the input, a run's file or a sheet."""
    check_target(path, source)
    refuse_run_file(path)
    if is_sheet(path, registry):
        raise UserError(
            f"{path} is a sheet from `suggest`, and may hold labels. Choose another --out."
        )


def is_corrected(path: Path, registry: Registry) -> bool:
    """Return whether a file is a sheet from `suggest` in which a guess was changed."""
    return any(row.get("label") != row.get("prediction") for row in _rows(path, registry))


def _rows(path: Path, registry: Registry) -> Iterator[Mapping[str, Any]]:
    """Yield the rows of a sheet from `suggest`, and none for any other file."""
    if path.suffix.lower() not in _SUFFIXES or not path.is_file():
        return
    with suppress(UserError):
        for number, row in enumerate(read_rows(path, registry, None, Request(columns=_COLUMNS))):
            # Predictions for a sheet have its columns too, with `input_` before its own guess.
            if not number and tuple(c for c in row.values if c in _COLUMNS) != _COLUMNS:
                return
            yield row.values
