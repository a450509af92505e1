"""The commands that find shortcuts in data, and make test sets for them."""

from pathlib import Path
from typing import Annotated

import typer

import causalnlp
from causalnlp.output.terminal import show, show_json, show_table
from causalnlp.registration.command_flags import AsJson, Plugins, ReadingWords
from causalnlp.registration.registry import Registry
from causalnlp_cli.arguments import Fields, TaskName
from causalnlp_cli.audit_display import show_audit


def perturb(
    file: Annotated[Path, typer.Argument(help="Labelled rows that the model was not trained on.")],
    out: Annotated[Path, typer.Option(help="A .jsonl, .csv, .xlsx or .parquet file.")],
    options: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY=VALUE]...", help="As in insert=zebra or swap=[tea,coffee]."),
    ] = None,
    seed: int = 0,
    only: Annotated[
        list[str] | None, typer.Option(help="The perturbations to apply, as in typos,names.")
    ] = None,
    task: TaskName = None,
    fields: Fields = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Make a harder test set of rewritten rows, on which `evaluate` gives an ARS."""
    registry = Registry(plugins or ())
    counts = causalnlp.perturb(
        file, options, out=out, seed=seed, only=only, task=task, fields=fields, registry=registry
    ).counts
    if as_json:
        show_json(counts)
        return
    cells = [["variant", "rows", "rows left alone"]]
    for name, count in counts.items():
        reasons = "\n".join(f"{rows}: {reason}" for reason, rows in count["skipped"].items())
        cells.append([name, str(count["examples"]), reasons])
    show_table(cells, numbers=False)
    show(f"\nThe rows are in {out}. The variants' labels come from rules: read some.")


def audit(
    data: Annotated[str, typer.Argument(help="A file of labelled rows, or a dataset's name.")],
    options: ReadingWords = None,
    against: Annotated[
        list[Path] | None,
        typer.Option(help="Another file, in which to check the findings and leaks. Repeatable."),
    ] = None,
    task: TaskName = None,
    fields: Fields = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Find the words, fields and columns that give the label away, without an encoder."""
    registry = Registry(plugins or ())
    report = causalnlp.audit(
        data, options, against=against or (), task=task, fields=fields, registry=registry
    )
    (show_json if as_json else show_audit)(report)
