"""The command that writes a report."""

from pathlib import Path
from typing import Annotated

import typer

import causalnlp
from causalnlp.output.layout import refuse_run_file
from causalnlp_cli import display
from causalnlp_cli.arguments import Plugins

Texts = Annotated[
    bool | None,
    typer.Option(
        "--texts/--no-texts",
        help="Show test rows' texts in the report. Default: only those of the public datasets.",
    ),
]


def report(
    folders: Annotated[list[Path], typer.Argument(help="Run folders, or folders that hold some.")],
    out: Annotated[Path, typer.Option(help="The page to write.")] = Path("report.html"),
    reference: Annotated[
        str | None,
        typer.Option(help="The row that differences are from. Default: one with no interventions."),
    ] = None,
    texts: Texts = None,
    plugins: Plugins = None,
) -> None:
    """Write one self-contained HTML page about finished runs."""
    refuse_run_file(out.expanduser())
    registry = causalnlp.Registry(plugins or ())
    page = causalnlp.report(folders, out=out, reference=reference, texts=texts, registry=registry)
    display.show(f"The report is in {page}")
