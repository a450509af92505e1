"""The command that exports a model."""

from pathlib import Path
from typing import Annotated

import typer

import causalnlp
from causalnlp.registration.registry import Registry
from causalnlp_cli import display
from causalnlp_cli.arguments import Plugins, Reading, RunFolder


def export(
    run: RunFolder,
    options: Reading = None,
    onnx: Annotated[bool, typer.Option("--onnx", help="The format, and the default.")] = True,
    int8: Annotated[bool, typer.Option("--int8", help="Smaller, faster, less exact.")] = False,
    out: Annotated[
        Path | None, typer.Option(help="A new folder. Default: RUN/onnx or RUN/onnx-int8.")
    ] = None,
    check: Annotated[
        Path | None, typer.Option(help="Rows to compare the two models on. Default: the sample.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an export.")] = False,
    plugins: Plugins = None,
    as_json: display.AsJson = False,
) -> None:
    """Write a model as ONNX, and check it against the torch model."""
    done = causalnlp.export(
        run,
        out=out,
        int8=int8,
        check=check,
        options=options,
        overwrite=overwrite,
        registry=Registry(plugins or ()),
    )
    if as_json:
        display.show_json(done)
        return
    lines = [
        [name, f"{done['megabytes'][name]:.1f}", f"{done['rows_per_second'][name]:.0f}"]
        for name in ("torch", "onnx")
    ]
    display.show_table([["", "MB", "rows a second"], *lines])
    display.show(
        f"\nOn {done['examples']} rows, {done['agreement']:.1f}% of the predictions agree, and "
        f"probabilities differ by at most {done['largest_difference']:.1e}."
    )
    display.show(f"The export is in {done['folder']}")
