"""Arguments that several commands take."""

from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from causalnlp.errors import UserError

RunFolder = Annotated[
    Path,
    typer.Argument(help="A run or model folder, a shipped model's name, or OWNER/NAME on the Hub."),
]
AnyModel = Annotated[
    Path,
    typer.Argument(
        help="A run or model folder, an export, a shipped model's name, or OWNER/NAME on the Hub."
    ),
]
TaskName = Annotated[
    str | None, typer.Option("--task", help="A registered task. Default: what the columns fit.")
]
Fields = Annotated[
    str | None,
    typer.Option(
        "--fields", metavar="A,B", help="The columns that hold the texts, as in claim,evidence."
    ),
]
Slices = Annotated[
    list[str] | None,
    typer.Option(help="A column to break the accuracy down by. Repeatable, or with commas."),
]


def split_fields(words: Iterable[str]) -> tuple[dict[str, Any], list[str]]:
    """Return the values of each `--FIELD VALUE`, and the other words."""
    fields: dict[str, list[str]] = {}
    rest, remaining = [], iter(words)
    for word in remaining:
        if not word.startswith("--"):
            rest.append(word)
            continue
        name, equals, given = word[2:].partition("=")
        if (value := given if equals else next(remaining, None)) is None:
            raise UserError(f"{word} is not a flag of this command, and a field needs a value.")
        fields.setdefault(name, []).append(value)
    return fields, rest


def split_plugin_files(words: list[str]) -> tuple[list[str], list[str]]:
    """Return the value of each `--plugin`, and the other words."""
    parser = ArgumentParser("causalnlp", add_help=False, allow_abbrev=False)
    parser.add_argument("--plugin", action="append", default=[])
    known, others = parser.parse_known_args(words)
    return known.plugin, others
