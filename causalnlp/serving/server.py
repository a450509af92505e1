"""Running the application: the address, the API key, and stopping."""

import logging
import os
import signal
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any

from causalnlp.errors import UserError, needing_extra
from causalnlp.inference.load_classifier import AnyModel, load
from causalnlp.serving.request_limits import Limits

log = logging.getLogger(__name__)

API_KEY = "CAUSALNLP_API_KEY"


def serve(
    model: AnyModel,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    allow_hosts: Sequence[str] = (),
    max_bytes: int = Limits.max_bytes,
    max_rows: int = Limits.max_rows,
    max_queue: int = Limits.max_queue,
    **loading: Any,
) -> None:
    """Serve a model over HTTP until SIGTERM or Ctrl-C, and finish the requests that were accepted.

    It needs the extra `serve`. If CAUSALNLP_API_KEY is set, requests need it as a bearer token.

    Args:
        model: Anything that `load` takes or has returned.
        host: The address to listen on. `0.0.0.0` lets other machines connect.
        port: The port. 0 takes a free one.
        allow_hosts: The server's public names.
        max_bytes: The largest body of a request.
        max_rows: The most rows, or named aspects, in a request.
        max_queue: The most requests that may wait.
        **loading: Arguments for `load`, such as `device`, `fields` and `labels`.

    Example:
        ```python
        causalnlp.serve("reviews_en", port=8080)
        ```
    """
    with needing_extra("serve"):
        import uvicorn

        from causalnlp.serving.origin_check import public_names
        from causalnlp.serving.routes import create_app
    api_key, hosts = _api_key(), public_names(host, allow_hosts)
    with bound_socket(host, port) as listener:
        classifier = load(model, **loading)
        name = (
            Path(classifier.name).name if Path(classifier.name).is_absolute() else classifier.name
        )
        app = create_app(classifier, name, Limits(max_bytes, max_rows, max_queue), api_key, hosts)
        address, port = listener.getsockname()[:2]
        if not (api_key or ip_address(address).is_loopback):
            log.warning("anyone who can reach this port may use the model. Set %s.", API_KEY)
        shown = f"[{address}]" if ":" in address else address
        # An access log would hold whatever a client puts in the address.
        config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none")
        with _ended_by_signals():
            listener.listen()
            log.info("Serving %s at http://%s:%d", classifier.name, shown, port)
            uvicorn.Server(config).run([listener])


@contextmanager
def _ended_by_signals() -> Iterator[None]:
    """Let SIGTERM or Ctrl-C end the block. uvicorn raises the signal again once it has stopped."""
    stops = (signal.SIGTERM, signal.SIGINT) if current_thread() is main_thread() else ()
    before = {stop: signal.signal(stop, signal.default_int_handler) for stop in stops}
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler)


def bound_socket(host: str, port: int) -> socket.socket:
    """Take the address now, so that no model is loaded in vain. Nothing can connect yet."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(
            host, port, type=socket.SOCK_STREAM
        )[0]
        listener = socket.socket(family, kind, protocol)
        try:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind(address)
        except OSError:
            listener.close()
            raise
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", "not a host's name")
        raise UserError(
            f"cannot listen on {host}, port {port} ({reason}). Choose with --host and --port."
        ) from None
    return listener


def _api_key() -> str | None:
    key = os.environ.get(API_KEY)
    if key is None:
        return None
    key = key.strip()
    if not (key and key.isascii() and key.isprintable()):
        raise UserError(f"{API_KEY} must be ASCII and not empty. For no key, unset it.")
    return key
