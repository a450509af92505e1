"""The command that trains a model which does not lean on a shortcut."""

from pathlib import Path
from typing import Annotated

import typer

import causalnlp
from causalnlp.output.terminal import show_json
from causalnlp.registration.command_flags import AsJson, Plugins
from causalnlp.registration.registry import Registry
from causalnlp_cli.arguments import Fields, TaskName
from causalnlp_cli.training_commands import Jobs, Overrides, Seeds, resumable


def debias(
    data: Annotated[str, typer.Argument(help="A labelled file, or a dataset's name.")],
    overrides: Overrides = None,
    confounder: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column not to lean on. Repeatable, or with commas."),
    ] = None,
    words: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD", help="A word not to lean on. Repeatable, or with commas."),
    ] = None,
    field: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A field that gives the label away, or holds --words."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The folder for the chosen model.")] = None,
    task: TaskName = None,
    fields: Fields = None,
    preset: Annotated[
        str | None, typer.Option(help="Default: small, or short with backbone.model or init.")
    ] = None,
    seeds: Seeds = 1,
    runs: Annotated[
        Path | None, typer.Option(help="Holds all the trained models. Default: runs/DATA.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace another model in --out.")
    ] = False,
    jobs: Jobs = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Train methods against a shortcut, keep the best, and report before and after.

    Without --confounder, --words or --field, the shortcut is the one that audit proposes.
    """
    with resumable("Give the same command again to go on."):
        done = causalnlp.debias(
            data,
            overrides,
            confounder=",".join(confounder) if confounder else (),
            words=words or (),
            field=field,
            out=out,
            task=task,
            fields=fields,
            preset=preset,
            seeds=seeds,
            runs=runs,
            overwrite=overwrite,
            jobs=jobs,
            registry=Registry(plugins or ()),
        )
    if as_json:
        show_json(done.to_dict())
    else:
        print(done)
