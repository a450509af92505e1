"""The commands that train runs, compare them and report on them."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

import causalnlp
from causalnlp.comparison.rescoring import without_bare_models
from causalnlp.comparison.table_formats import Table, table_format
from causalnlp.errors import Interrupted
from causalnlp.output.layout import refuse_run_file
from causalnlp.output.terminal import show, show_json, show_table
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.command_flags import AsJson, Plugins
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry
from causalnlp.reporting.report_page import write_page
from causalnlp.runs.default_folders import default_root
from causalnlp.runs.finished_run import SPLIT_TITLES, Run
from causalnlp_cli import display
from causalnlp_cli.arguments import Fields, Slices

Overrides = Annotated[
    list[str] | None,
    typer.Argument(metavar="[KEY=VALUE]...", help="Dotted recipe keys, as in train.epochs=3."),
]
Preset = Annotated[str | None, typer.Option(help="short or small: a lighter schedule or encoder.")]
Seeds = Annotated[int, typer.Option(help="How many seeds to train each model with.")]
Tables = Annotated[
    list[Path] | None, typer.Option(help="Also write a .md, .csv, .json or .tex file. Repeatable.")
]
Replace = Annotated[
    bool, typer.Option("--overwrite", help="Replace runs whose recipe or data has changed.")
]
Jobs = Annotated[int | None, typer.Option(help="How many runs to train at once, one GPU each.")]
Texts = Annotated[
    bool | None,
    typer.Option(
        "--texts/--no-texts",
        help="Show test rows' texts in the report. Default: only those of the public datasets.",
    ),
]
Ray = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Ray cluster to train on, or local.")
]


def run(
    recipe: Annotated[str, typer.Argument(help="A recipe's name or path.")],
    overrides: Overrides = None,
    fields: Fields = None,
    preset: Preset = None,
    out: Annotated[
        Path | None, typer.Option(help="The run folder. Default: runs/DATA/RECIPE/seed-N.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the folder's run.")] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the folder's run.")
    ] = False,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Train a recipe, score it, and write a run folder."""
    with resumable("Give the same command with --resume to go on."), _run_warnings_held_back():
        done = causalnlp.run(
            recipe,
            overrides,
            fields=fields,
            preset=preset,
            out=out,
            resume=resume,
            overwrite=overwrite,
            registry=Registry(plugins or ()),
        )
    if not display.is_main_process():
        return
    if as_json:
        show_json({"folder": str(done.folder), **done.metrics})
    else:
        _show_run(done)
    sys.stdout.flush()
    for warning in done.metrics["warnings"]:
        show(f"warning: {warning}", file=sys.stderr)


def _show_run(done: Run) -> None:
    metrics = done.metrics
    key = next((k for k in ("test", "cross_validation", "dev") if metrics[k]), None)
    if key:
        calibration = metrics["calibration"]
        error = calibration["test" if key == "test" else "dev"]
        calibrated = {"calibration_error": error} if calibration["fitted"] else {}
        display.show_scores(metrics[key] | calibrated, SPLIT_TITLES[key])
        show()
    if key and (baselines := metrics["baselines"]):
        rows = {"this model": metrics[key]}
        if "init" in baselines:  # the model that training started from, as it was before
            rows[f"{done.recipe['init']}, untouched"] = baselines["init"]
        rows[f"always '{baselines['majority']['label']}'"] = baselines["majority"]
        display.show_headlines("on the same rows", rows)
        show()
    if dependence := metrics["dependence"]:
        lines = [[f, f"{d['changed']:.0f}", f"{d['swaps']} swaps"] for f, d in dependence.items()]
        show_table([["dependence on", "% of dev answers changed", "of"], *lines])
        show()
    # Alternatives are the test scores under other settings of an intervention, such as `remove`.
    for title, others in (("setting", metrics["alternatives"]), ("test set", metrics["tests"])):
        if others:
            display.show_headlines(title, others)
            show()
    show(f"The run is in {done.folder}")


def compare(
    rows: Annotated[
        list[str],
        typer.Argument(
            metavar="ROW... [KEY=VALUE]...",
            help="Recipes, run folders or models, and overrides for all.",
        ),
    ],
    fields: Fields = None,
    preset: Preset = None,
    seeds: Seeds = 1,
    out: Annotated[Path | None, typer.Option(help="Holds the runs. Default: runs/DATA.")] = None,
    reference: Annotated[
        str | None, typer.Option(help="The row that differences are from. Default: the last.")
    ] = None,
    slices: Slices = None,
    texts: Texts = None,
    table: Tables = None,
    overwrite: Replace = False,
    jobs: Jobs = None,
    ray: Ray = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Train what is missing, print one table and, given a test set, write report.html."""
    check_tables(table)
    overrides = [word for word in rows if "=" in word and not os.path.lexists(word)]
    registry = Registry(plugins or ())
    with resumable("Give the same command again to go on."):
        comparison = causalnlp.compare(
            [word for word in rows if word not in overrides],
            overrides,
            fields=fields,
            preset=preset,
            seeds=seeds,
            out=out,
            reference=reference,
            overwrite=overwrite,
            registry=registry,
            slices=",".join(slices) if slices else (),
            jobs=jobs,
            ray=ray,
        )
    if not display.is_main_process():
        return
    show_and_write(comparison, table, as_json=as_json)
    if comparison.split != "test":
        return
    trained, root = without_bare_models(comparison.runs), Path("runs")
    if runs := trained.get(comparison.reference) or next(iter(trained.values()), None):
        root = default_root(validate(Recipe, runs[0].recipe).data)
    page = (out or root).expanduser() / "report.html"
    write_page([comparison], page, registry, texts=texts)
    show(f"The report is in {page}", file=sys.stderr)


def check_tables(files: list[Path] | None) -> None:
    """Refuse a wrong `--table`, before anything is trained."""
    for path in files or ():
        table_format(path)
        refuse_run_file(path.expanduser())


def show_and_write(result: Table, files: list[Path] | None, *, as_json: bool) -> None:
    if as_json:
        show_json(result.to_dict())
    else:
        print(result)
    for path in files or ():
        result.write(path)


@contextmanager
def resumable(advice: str) -> Iterator[None]:
    """Turn a stop with a checkpoint into a message, and the exit status 130."""
    try:
        yield
    except Interrupted as stop:
        if display.is_main_process():
            show(f"{stop} {advice}", file=sys.stderr)
        raise typer.Exit(130) from None


@contextmanager
def _run_warnings_held_back() -> Iterator[None]:
    """Silence `causalnlp.run`'s log of `metrics['warnings']`, which we print after the scores."""
    log = logging.getLogger("causalnlp.runs.run_recipe")
    log.disabled = True
    try:
        yield
    finally:
        log.disabled = False


def sweep(
    recipe: Annotated[str, typer.Argument(help="A recipe's name or path.")],
    overrides: Annotated[
        list[str],
        typer.Argument(
            metavar="KEY=[A,B]... [KEY=VALUE]...",
            help="The values to try, as in 'train.lr=[2e-5,5e-5]', and overrides for all.",
        ),
    ],
    fields: Fields = None,
    preset: Preset = None,
    seeds: Seeds = 1,
    trials: Annotated[
        int | None, typer.Option(help="Try only this many random combinations.")
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            help="Dev score to rank by. Default: worst_slice if any, else ars or accuracy."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Holds the runs. Default: runs/DATA/sweep-RECIPE.")
    ] = None,
    table: Tables = None,
    overwrite: Replace = False,
    jobs: Jobs = None,
    ray: Ray = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Train a grid of settings, rank them on dev, and write the winner's recipe."""
    check_tables(table)
    with resumable("Give the same command again to go on."):
        found = causalnlp.sweep(
            recipe,
            overrides,
            fields=fields,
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


def report(
    folders: Annotated[list[Path], typer.Argument(help="Run folders, or folders that hold some.")],
    out: Annotated[Path, typer.Option(help="The page to write.")] = Path("report.html"),
    reference: Annotated[
        str | None,
        typer.Option(help="The row that differences are from. Default: each one's plain model."),
    ] = None,
    texts: Texts = None,
    plugins: Plugins = None,
) -> None:
    """Write one self-contained HTML page about finished runs."""
    refuse_run_file(out.expanduser())
    registry = causalnlp.Registry(plugins or ())
    page = causalnlp.report(folders, out=out, reference=reference, texts=texts, registry=registry)
    show(f"The report is in {page}")
