"""Running the application: the address, the API key, and stopping."""

import logging
import os
import signal
import socket
import sys
from collections.abc import Sequence
from ipaddress import ip_address
from pathlib import Path

from causalnlp.errors import UserError, needing_extra
from causalnlp.inference.load_classifier import load
from causalnlp.registration.registry import Registry
from causalnlp.serving.request_limits import Limits

log = logging.getLogger(__name__)

API_KEY = "CAUSALNLP_API_KEY"


def serve(
    model: Path,
    host: str,
    port: int,
    allowed_hosts: Sequence[str],
    limits: Limits,
    device: str,
    registry: Registry,
) -> None:
    """Serve a model until SIGTERM or Ctrl-C, and then finish the requests that were accepted."""
    with needing_extra("serve"):
        import uvicorn

        from causalnlp.serving.origin_check import public_names
        from causalnlp.serving.routes import create_app
    api_key, hosts = _api_key(), public_names(host, allowed_hosts)
    with bound_socket(host, port) as listener:
        classifier = load(model, device=device, registry=registry)
        name = model.name if model.is_absolute() else str(model)
        app = create_app(classifier, name, limits, api_key, hosts)
        address, port = listener.getsockname()[:2]
        if not (api_key or ip_address(address).is_loopback):
            log.warning("anyone who can reach this port may use the model. Set %s.", API_KEY)
        # uvicorn raises the signal again once it has stopped, which is no failure.
        for stop in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop, lambda *_: sys.exit(0))
        listener.listen()
        shown = f"[{address}]" if ":" in address else address
        log.info("Serving %s at http://%s:%d", model, shown, port)
        # An access log would hold whatever a client puts in the address.
        config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none")
        uvicorn.Server(config).run([listener])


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
