"""Keeping other machines, and web pages in this one's browser, away from the studies.

MONAI Label has no login by default, and answers every origin.
"""

import socket
from contextlib import suppress
from ipaddress import ip_address

from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from cupdisc.review.origins import host_name, is_from_another_origin, is_loopback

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
        if not self.remote and not (scope.get("client") and is_loopback(scope["client"][0])):
            return "this server answers only its own machine"
        if not _is_own(host_name(scope)):
            return "use this server's IP address, or localhost"
        return "web pages from other origins may not use this server" if is_from_another_origin(scope) else ""


def _is_own(name: str) -> bool:
    with suppress(ValueError):
        return name in ("localhost", socket.gethostname().lower()) or bool(ip_address(name))
    return False
