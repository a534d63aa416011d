"""Letting in only those who have the printed address."""

from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cupdisc.review.origins import host_name, is_from_another_origin, is_loopback

_HEADERS = {
    "Cache-Control": "no-store",  # or photos of patients would stay in the browser's cache
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class SecretGuard:
    """Wraps an app whose paths all start with `/<secret>`. The port is free, as an SSH tunnel needs."""

    def __init__(self, app: ASGIApp, *, secret: str) -> None:
        self.app = app
        self.secret = secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        objection = self._objection(scope)
        answer = PlainTextResponse(f"Refused: {objection}\n", 403) if objection else self.app
        await answer(scope, receive, send_with_headers)

    def _objection(self, scope: Scope) -> str:
        name, headers = host_name(scope), Headers(scope=scope)
        if name != "localhost" and not is_loopback(name):
            return "use 127.0.0.1 or localhost"
        first, _, rest = scope["path"].lstrip("/").partition("/")
        # The address may be a link in a terminal that is itself a web page.
        is_link = not rest and headers.get("sec-fetch-dest") == "document" and "origin" not in headers
        if is_from_another_origin(scope) and not is_link:
            return "web pages from other origins may not use this server"
        if not compare_digest(first.encode(), self.secret.encode()):
            return "use the whole address that cupdisc review printed; it is new at each start"
        return ""
