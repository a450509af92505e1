"""The command that chooses rows to label."""

import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from causalnlp.registration.registry import Registry
from causalnlp_cli import display
from causalnlp_cli.arguments import AnyModel, Device, Plugins, Reading


def suggest(
    model: AnyModel,
    file: Annotated[Path, typer.Argument(help="Rows to choose from. They need no labels.")],
    options: Reading = None,
    n: Annotated[int, typer.Option("-n", "--rows", help="How many rows to choose.")] = 200,
    out: Annotated[
        Path, typer.Option(help="The file to label in: .xlsx, .csv, .jsonl or .parquet.")
    ] = Path("label_me.xlsx"),
    exclude: Annotated[
        list[Path] | None, typer.Option(help="A file of rows already labelled. Repeatable.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Settles ties.")] = 0,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace that file, unless you corrected it.")
    ] = False,
    keep_going: Annotated[bool, typer.Option("--keep-going", help="Leave bad rows out.")] = False,
    device: Device = "auto",
    plugins: Plugins = None,
    as_json: display.AsJson = False,
) -> None:
    """Choose rows to label next: those the model is unsure of, and unlike each other."""
    from causalnlp.labelling import suggesting

    rows = suggesting.suggest(
        model,
        file,
        options,
        n=n,
        out=out,
        exclude=exclude or (),
        seed=seed,
        overwrite=overwrite,
        keep_going=keep_going,
        device=device,
        registry=Registry(plugins or ()),
    )
    guesses = dict(Counter(row["prediction"] for row in rows).most_common())
    if as_json:
        display.show_json({"file": str(out), "rows": len(rows), "predictions": guesses})
        return
    counts = ", ".join(f"{count} {label}" for label, count in guesses.items())
    display.show(
        f"Rows to label in {out}: {len(rows)}. The model guessed {counts}.",
        "It is unsure of these, so check every cell of the column 'label'. Then train, as in:",
        f"  causalnlp run adapt {shlex.quote(f'data.train={out}')}",
    )
