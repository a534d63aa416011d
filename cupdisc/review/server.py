"""Running the server until Ctrl+C."""

import secrets
import signal
import socket
import sys
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from threading import Thread

import uvicorn

from cupdisc.core.errors import CupdiscError
from cupdisc.review.app import review_app
from cupdisc.review.follower import Follower
from cupdisc.study.results import ResultFolder

# The same at each start, since a browser keeps unsaved changes for the port that they were made on.
_USUAL_PORT = 8642


def serve_review(
    results: ResultFolder,
    *,
    port: int | None,
    grader: str,
    audit: bool,
    browser: bool,
    say: Callable[[str], None],
) -> None:
    with _listen(port) as listener:
        secret, follower = secrets.token_urlsafe(18), Follower(results)
        app = review_app(results, follower, secret=secret, grader=grader, audit=audit)
        server = uvicorn.Server(
            uvicorn.Config(app, log_config=None, access_log=False, lifespan="off", ws="none")
        )
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/{secret}/"
        sys.setswitchinterval(0.0005)  # or a save would wait its turn behind a large table, again and again
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        follower.start()
        try:
            with suppress(KeyboardInterrupt):
                say(address)
                if browser:
                    Thread(target=webbrowser.open, args=[address], daemon=True).start()
                server.run([listener])
        finally:
            follower.stop()


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise CupdiscError(f"cannot listen on port {port}: {error.strerror}; try another --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # or each answer would wait 40 ms
    return listener
