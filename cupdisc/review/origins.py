"""Keeping web pages in this machine's browser away from a local server."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import Scope


def host_name(scope: Scope) -> str:
    """The name under which the server was reached. Another site can point its own at this machine."""
    with suppress(ValueError):
        return urlsplit(f"//{Headers(scope=scope).get('host', '')}").hostname or ""
    return ""


def is_from_another_origin(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    own = f"{scope['scheme']}://{headers.get('host', '')}"
    return (
        headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        or headers.get("origin", own) != own
    )


def is_loopback(address: str) -> bool:
    with suppress(ValueError):
        return ip_address(address.removeprefix("::ffff:")).is_loopback
    return False
