"""The commands that offer a model to others: as ONNX, over HTTP, or on the Hub."""

from pathlib import Path
from typing import Annotated

import typer

import causalnlp
from causalnlp.output.terminal import show, show_json, show_table
from causalnlp.registration.command_flags import AsJson, Device, Plugins, ReadingWords
from causalnlp.registration.registry import Registry
from causalnlp.serving.request_limits import Limits
from causalnlp_cli.arguments import AnyModel, RunFolder
from causalnlp_cli.model_flags import ModelFields, ModelLabels


def serve(
    model: AnyModel,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines connect.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A public name of this server. It may be repeated."),
    ] = None,
    max_bytes: Annotated[
        int, typer.Option(min=1, help="The largest body of a request. A larger one gets 413.")
    ] = Limits.max_bytes,
    max_rows: Annotated[
        int, typer.Option(min=1, help="Rows, or named aspects, in a request. More get 413.")
    ] = Limits.max_rows,
    max_queue: Annotated[
        int, typer.Option(min=1, help="Requests that may wait. More get 503.")
    ] = Limits.max_queue,
    fields: ModelFields = None,
    labels: ModelLabels = None,
    device: Device = "auto",
    plugins: Plugins = None,
) -> None:
    """Serve a model over HTTP, with a page to try it.

    POST /predict takes JSON rows. There are also /health, /metrics and /docs. If CAUSALNLP_API_KEY
    is set, requests need it as a bearer token.
    """
    causalnlp.serve(
        model,
        host=host,
        port=port,
        allow_hosts=allow_host or (),
        max_bytes=max_bytes,
        max_rows=max_rows,
        max_queue=max_queue,
        device=device,
        registry=Registry(plugins or ()),
        fields=fields,
        labels=labels,
    )


def push(
    run: AnyModel,
    name: Annotated[str, typer.Argument(metavar="OWNER/NAME", help="The repository on the Hub.")],
    public: Annotated[bool, typer.Option("--public", help="By default it is private.")] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the model that the repository holds.")
    ] = False,
    texts: Annotated[
        bool, typer.Option("--texts", help="Upload a model that holds text of its training rows.")
    ] = False,
    plugins: Plugins = None,
) -> None:
    """Upload a model to the Hugging Face Hub.

    Only the model and its card go. The token is that of HF_TOKEN or `hf auth login`.
    """
    registry = Registry(plugins or ())
    commit = causalnlp.push(
        run, name, public=public, overwrite=overwrite, texts=texts, registry=registry
    )
    show(f"The model is on the Hub as {name}, and this version as {name}@{commit}")


def export(
    run: RunFolder,
    options: ReadingWords = None,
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
    as_json: AsJson = False,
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
        show_json(done)
        return
    lines = [
        [name, f"{done['megabytes'][name]:.1f}", f"{done['rows_per_second'][name]:.0f}"]
        for name in ("torch", "onnx")
    ]
    show_table([["", "MB", "rows a second"], *lines])
    show(
        f"\nOn {done['examples']} rows, {done['agreement']:.1f}% of the predictions agree, and "
        f"probabilities differ by at most {done['largest_difference']:.1e}."
    )
    show(f"The export is in {done['folder']}")
