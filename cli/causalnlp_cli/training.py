"""The commands that train."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

import causalnlp
from causalnlp.comparison.table import table_format
from causalnlp.errors import Interrupted
from causalnlp.output.layout import refuse_run_file
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry
from causalnlp.reporting.page import write_page
from causalnlp.runs.places import default_root
from causalnlp_cli import display
from causalnlp_cli.arguments import Plugins

Overrides = Annotated[
    list[str] | None,
    typer.Argument(metavar="[KEY=VALUE]...", help="Dotted recipe keys, as in train.epochs=3."),
]
Preset = Annotated[str | None, typer.Option(help="short or small: a lighter schedule or encoder.")]


def run(
    recipe: Annotated[str, typer.Argument(help="A recipe's name or path.")],
    overrides: Overrides = None,
    preset: Preset = None,
    out: Annotated[
        Path | None, typer.Option(help="The run folder. Default: runs/DATA/RECIPE/seed-N.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the folder's run.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that run.")] = False,
    plugins: Plugins = None,
    as_json: display.AsJson = False,
) -> None:
    """Train a recipe, score it, and write a run folder."""
    with _resumable("Give the same command with --resume to go on."):
        done = causalnlp.run(
            recipe,
            overrides,
            preset=preset,
            out=out,
            resume=resume,
            overwrite=overwrite,
            registry=Registry(plugins or ()),
        )
    if not display.is_main_process():
        return
    if as_json:
        display.show_json({"folder": str(done.folder), **done.metrics})
        return
    split = "test" if done.metrics["test"] else "dev"
    if done.metrics[split]:
        calibration = done.metrics["calibration"]
        errors = {"calibration_error": calibration[split]} if done.metrics["dev"] else {}
        display.show_scores(done.metrics[split] | errors, split)
        display.show()
    if done.metrics["alternatives"]:
        display.show_alternatives(done.metrics["alternatives"])
        display.show()
    display.show(f"The run is in {done.folder}")


def compare(
    rows: Annotated[
        list[str],
        typer.Argument(
            metavar="ROW... [KEY=VALUE]...", help="Recipes or run folders, and overrides for all."
        ),
    ],
    preset: Preset = None,
    seeds: Annotated[int, typer.Option(help="How many seeds each recipe is trained with.")] = 1,
    out: Annotated[Path | None, typer.Option(help="Holds the runs. Default: runs/DATA.")] = None,
    reference: Annotated[
        str | None, typer.Option(help="The row that differences are from. Default: the last.")
    ] = None,
    table: Annotated[
        list[Path] | None,
        typer.Option(help="Also write a .md, .csv, .json or .tex file. Repeatable."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace runs whose recipe or data has changed.")
    ] = False,
    plugins: Plugins = None,
    as_json: display.AsJson = False,
) -> None:
    """Train what is missing, print one table of test scores, and write report.html."""
    for path in table or ():
        table_format(path)
        refuse_run_file(path.expanduser())
    overrides = [word for word in rows if "=" in word and not Path(word).exists()]
    registry = Registry(plugins or ())
    with _resumable("Give the same command again to go on."):
        comparison = causalnlp.compare(
            [word for word in rows if word not in overrides],
            overrides,
            preset=preset,
            seeds=seeds,
            out=out,
            reference=reference,
            overwrite=overwrite,
            registry=registry,
        )
    if not display.is_main_process():
        return
    if as_json:
        display.show_json(comparison.to_dict())
    else:
        display.show_table(comparison.cells())
        display.show("", *comparison.footnotes())
    for path in table or ():
        comparison.write(path)
    data = validate(Recipe, comparison.runs[comparison.reference][0].recipe).data
    page = (out or default_root(data)).expanduser() / "report.html"
    write_page([comparison], page, registry, texts=True)
    display.show(f"The report is in {page}", file=sys.stderr)


@contextmanager
def _resumable(advice: str) -> Iterator[None]:
    try:
        yield
    except Interrupted as stop:
        if display.is_main_process():
            display.show(f"{stop} {advice}", file=sys.stderr)
        raise typer.Exit(130) from None
