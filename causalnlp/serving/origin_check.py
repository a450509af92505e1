"""Which requests the server refuses, so that a web page cannot use it through a visitor's browser.

Another site's page can do so in two ways. It can post to the server's address, which the headers
`Origin` and `Sec-Fetch-Site` give away. Or its owner can point the site's name at the server (DNS
rebinding), which `Host` gives away. Starlette's `TrustedHostMiddleware` covers only the second, and
cannot allow every IP address.
"""

import re
from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from causalnlp.errors import UserError

_PRIVATE_DOMAINS = (".localhost", ".local", ".internal")  # which nobody can register


def public_names(host: str, allowed: Collection[str]) -> set[str]:
    """Return the names that `--allow-host` gives, and `--host` if that is a public name."""
    return {*map(_allowed_name, allowed), *([] if _is_private(host.lower()) else [host.lower()])}


def _allowed_name(given: str) -> str:
    """Return the name in a value of `--allow-host`, which may have a scheme and a port."""
    name = _name_in(given if "://" in given else f"//{given}")
    if not re.fullmatch(r"[\w.:-]+", name, re.ASCII):
        raise UserError(f"--allow-host takes one name, such as models.example.com, not '{given}'.")
    return name


class OriginCheck:
    """Middleware that answers 403 to what another site's page may have sent.

    Args:
        app: The application.
        hosts: Public names of this server, and of sites whose pages may call it.
        any_host: Whether to leave `Host` unchecked, because an API key keeps such pages out.
    """

    def __init__(self, app: ASGIApp, hosts: Collection[str], any_host: bool) -> None:
        self._app, self._hosts, self._any_host = app, hosts, any_host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        problem = self._problem(Headers(scope=scope)) if scope["type"] == "http" else None
        app = JSONResponse({"detail": problem}, 403) if problem else self._app
        await app(scope, receive, send)

    def _problem(self, headers: Headers) -> str | None:
        host, origin = headers.get("host"), headers.get("origin")
        name = _name_in(f"//{host}")
        if not (host is None or self._any_host or name in self._hosts or _is_private(name)):
            return "the server does not know this host name. Start it with --allow-host NAME."
        if origin is None or _name_in(origin) in self._hosts:
            return None
        # A proxy may rewrite Host. Browsers send Sec-Fetch-Site only over TLS and to localhost.
        site = headers.get("sec-fetch-site")
        if site == "same-origin" if site else origin.partition("://")[2] == host:
            return None
        return "another site's page may not call the server. Start it with --allow-host NAME."


def _name_in(url: str) -> str:
    """Return the host name of a URL in lower case, or an empty text if it has none."""
    try:
        return (urlsplit(url).hostname or "").removesuffix(".")
    except ValueError:
        return ""


def _is_private(name: str) -> bool:
    """Return whether no public site can have this name: an IP address, or a local name."""
    try:
        ip_address(name)
    except ValueError:
        return bool(name) and ("." not in name or name.endswith(_PRIVATE_DOMAINS))
    return True
