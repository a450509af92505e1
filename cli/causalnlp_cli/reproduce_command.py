"""The command that fills a paper's tables."""

from pathlib import Path
from typing import Annotated

import typer

import causalnlp
from causalnlp.errors import UserError
from causalnlp.registration.command_flags import AsJson, Plugins
from causalnlp.registration.registry import Registry
from causalnlp_cli import display
from causalnlp_cli.training_commands import (
    Jobs,
    Preset,
    Ray,
    Replace,
    Seeds,
    Tables,
    check_tables,
    resumable,
    show_and_write,
)


def reproduce(
    paper: Annotated[str, typer.Argument(help="A paper's name, such as diner or senta.")],
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NUMBER] [KEY=VALUE]...",
            help="One table's number, and overrides for all rows.",
        ),
    ] = None,
    results: Annotated[
        Path | None, typer.Option("--from", help="A folder of finished runs. Nothing is trained.")
    ] = None,
    preset: Preset = None,
    seeds: Seeds = 1,
    out: Annotated[Path | None, typer.Option(help="Holds the runs. Default: runs.")] = None,
    table: Tables = None,
    overwrite: Replace = False,
    jobs: Jobs = None,
    ray: Ray = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Print a paper's tables with our scores beside its own, training what is missing."""
    check_tables(table)
    numbers = [word for word in words or () if "=" not in word]
    if len(numbers) > 1:
        raise UserError("give the number of one table, or none for all of them.")
    with resumable("Give the same command again to go on."):
        found = causalnlp.reproduce(
            paper,
            numbers[0] if numbers else None,
            [word for word in words or () if "=" in word],
            results=results,
            preset=preset,
            seeds=seeds,
            out=out,
            overwrite=overwrite,
            registry=Registry(plugins or ()),
            jobs=jobs,
            ray=ray,
        )
    if display.is_main_process():
        show_and_write(found, table, as_json=as_json)
