"""The command that searches over settings."""

from pathlib import Path
from typing import Annotated

import typer

import causalnlp
from causalnlp.registration.registry import Registry
from causalnlp_cli import display
from causalnlp_cli.arguments import Plugins
from causalnlp_cli.training import (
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


def sweep(
    recipe: Annotated[str, typer.Argument(help="A recipe's name or path.")],
    overrides: Annotated[
        list[str],
        typer.Argument(
            metavar="KEY=[A,B]... [KEY=VALUE]...",
            help="The values to try, as in 'train.lr=[2e-5,5e-5]', and overrides for all.",
        ),
    ],
    preset: Preset = None,
    seeds: Seeds = 1,
    trials: Annotated[int | None, typer.Option(help="Train only so many random points.")] = None,
    by: Annotated[
        str | None,
        typer.Option(help="The dev score to rank by. Default: worst_slice, ars or accuracy."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Holds the runs. Default: runs/DATA/sweep-RECIPE.")
    ] = None,
    table: Tables = None,
    overwrite: Replace = False,
    jobs: Jobs = None,
    ray: Ray = None,
    plugins: Plugins = None,
    as_json: display.AsJson = False,
) -> None:
    """Train a grid of settings, rank them on dev, and write the winner's recipe."""
    check_tables(table)
    with resumable("Give the same command again to go on."):
        found = causalnlp.sweep(
            recipe,
            overrides,
            preset=preset,
            seeds=seeds,
            trials=trials,
            by=by,
            out=out,
            overwrite=overwrite,
            jobs=jobs,
            ray=ray,
            registry=Registry(plugins or ()),
        )
    if display.is_main_process():
        show_and_write(found, table, as_json=as_json)
