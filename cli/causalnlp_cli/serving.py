"""The commands that offer a model to others: over HTTP, or on the Hub."""

from typing import Annotated

import typer

import causalnlp
from causalnlp.registration.registry import Registry
from causalnlp.serving.limits import Limits
from causalnlp_cli import display
from causalnlp_cli.arguments import AnyModel, Device, Plugins


def serve(
    model: AnyModel,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines connect.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A public name of this server. It may be repeated."),
    ] = None,
    max_bytes: Annotated[
        int, typer.Option(min=1, help="In a request's body. More gets 413.")
    ] = Limits.max_bytes,
    max_rows: Annotated[
        int, typer.Option(min=1, help="Rows, or named aspects, in a request. More get 413.")
    ] = Limits.max_rows,
    max_queue: Annotated[
        int, typer.Option(min=1, help="Requests that may wait. More get 503.")
    ] = Limits.max_queue,
    device: Device = "auto",
    plugins: Plugins = None,
) -> None:
    """Serve a model over HTTP, with a page to try it.

    POST /predict takes JSON rows. There are also /health, /metrics and /docs. If CAUSALNLP_API_KEY
    is set, requests need it as a bearer token.
    """
    from causalnlp.serving import server

    limits = Limits(max_bytes, max_rows, max_queue)
    server.serve(model, host, port, allow_host or (), limits, device, Registry(plugins or ()))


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
    display.show(f"The model is on the Hub as {name}, and this version as {name}@{commit}")
