"""Keeping other machines, and web pages in this one's browser, away from the studies.

MONAI Label has no login by default, and answers every origin.
"""

import socket
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

# MONAI Label's pages there run scripts from other sites, which would share the studies' origin.
_API_PAGES = ("/", "/docs")
_WELCOME = "This is cupdisc's MONAI Label server. Give its address to a viewer, such as 3D Slicer.\n"


class Guard:
    """Wraps the whole server. With `remote`, other machines may connect."""

    def __init__(self, app: ASGIApp, *, remote: bool) -> None:
        self.app = app
        self.remote = remote

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app
        if scope["type"] == "http":
            if objection := self._objection(scope):
                answer = PlainTextResponse(f"Refused: {objection}\n", 403)
            elif scope["path"] in _API_PAGES:
                answer = PlainTextResponse(_WELCOME)
        await answer(scope, receive, send)

    def _objection(self, scope: Scope) -> str:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not self.remote and not (scope.get("client") and _is_loopback(scope["client"][0])):
            return "this server answers only its own machine"
        # Another site can point its own name at this machine, and would then count as the same origin.
        if not self._is_own(host):
            return "use this server's IP address, or localhost"
        own_origin = f"{scope['scheme']}://{host}"
        from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if from_elsewhere or headers.get("origin", own_origin) != own_origin:
            return "web pages from other origins may not use this server"
        return ""

    def _is_own(self, host: str) -> bool:
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", socket.gethostname().lower()) or bool(ip_address(name))
        return False


def _is_loopback(address: str) -> bool:
    with suppress(ValueError):
        return ip_address(address.removeprefix("::ffff:")).is_loopback
    return False
