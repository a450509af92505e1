"""Typer annotations for the arguments that built-in commands and plugins' commands share."""

from pathlib import Path
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
Plugins = Annotated[
    list[Path] | None, typer.Option("--plugin", help="A Python file with hooks. Repeatable.")
]
ReadingWords = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[data.KEY=VALUE]...", help="How to read the file, as in data.columns.text=Comment."
    ),
]
