"""The addresses that the page uses."""

import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from cupdisc.core.errors import CupdiscError, DiskFullError
from cupdisc.core.fingerprint import digest
from cupdisc.core.paths import printable
from cupdisc.io.folders import PREVIEWS
from cupdisc.review.audit_desk import AuditDesk
from cupdisc.review.changes import Change, ConflictError, MissingPhotoError, Point
from cupdisc.review.desk import Desk
from cupdisc.review.follower import Follower
from cupdisc.review.guard import SecretGuard
from cupdisc.review.learning import Learning
from cupdisc.review.pictures import thumbnail, whole_photo
from cupdisc.review.relocation import relocate
from cupdisc.study.cards import card, index_entry, study_data, values_of
from cupdisc.study.report import PAGE, render_page
from cupdisc.study.results import ResultFolder
from cupdisc.study.row import PREVIEW_SUFFIX, Row

_EDITOR = Path(__file__).parent / "page"
_MOST_BYTES = 8_000_000
_STATUSES = {MissingPhotoError: 404, ConflictError: 409, DiskFullError: 507, CupdiscError: 422, OSError: 500}


def review_app(
    results: ResultFolder, follower: Follower, *, secret: str, grader: str, audit: bool = False
) -> ASGIApp:
    desk, learning = AuditDesk(results, grader) if audit else Desk(results), Learning(results)
    modules = {
        f"{name}/{file.name}": file
        for name, folder in (("page", PAGE), ("editor", _EDITOR))
        for file in folder.glob("*.js")
    }

    def page(request: Request) -> Response:
        nonce, addresses = secrets.token_urlsafe(), {name: f"./{name}" for name in modules}
        content = render_page(
            modules=addresses,
            start="editor/app.js",
            title="cupdisc audit" if audit else "cupdisc review",
            styles=[_EDITOR / "editor.css"],
            nonce=nonce,
        )
        policy = (
            f"default-src 'self'; script-src 'self' 'nonce-{nonce}'; style-src 'unsafe-inline'; "
            "img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
        )
        return HTMLResponse(content, headers={"Content-Security-Policy": policy})

    def study(since: int | None = None) -> dict[str, Any]:
        """Every row or, with `since`, those that have changed."""
        with results.locked():
            rows, changes = desk.rows(), results.changes
        answer = {"changes": changes, "problem": follower.problem, "count": len(rows)}
        answer["methods"] = "" if audit else follower.methods
        if since is not None and since >= results.loaded_at:
            return answer | {
                "changed": [index_entry(row) for row in rows if row.changed > since]
                if since < changes
                else []
            }
        about = {
            "name": printable(results.folder.name),
            # An audit's unsaved changes must not reach a review, or another grader.
            "key": digest(bytes(results.folder) + (f"\0{grader}".encode() if audit else b"")),
            "audit": audit,
            "grader": grader,
        }
        return answer | about | study_data(results, rows) | ({"evaluation": None} if audit else {})

    def cards(ids: list[str]) -> list[dict[str, Any] | None]:
        with results.locked():
            return [card(desk.row(each)) if each in results.rows else None for each in ids]

    def column(name: str) -> dict[str, Any]:
        return {row.id: values_of(row).get(name) for row in desk.rows()}

    def save(change: Change) -> dict[str, Any]:
        answer = desk.save(change)
        follower.wake()
        return answer

    def locate(folder: str) -> int:
        return relocate(results, Path(folder.strip().strip('"')).expanduser())

    def preview(row: Row) -> bytes:
        file = results.file_for(row.id, PREVIEWS, PREVIEW_SUFFIX)
        return file.read_bytes() if row.files.preview and file.is_file() else thumbnail(desk.photo(row))

    def picture(make: Callable[[Row], bytes]) -> Callable[[Request], Response]:
        return lambda request: Response(
            make(desk.row(request.query_params.get("id", ""))), media_type="image/jpeg"
        )

    routes = [
        Route("/", page),
        *(Route(f"/{name}", _module(file)) for name, file in modules.items()),
        Route("/preview", picture(preview)),
        Route("/photo", picture(lambda row: whole_photo(desk.photo(row)))),
        _call("study", int | None, study),
        _call("cards", list[str], cards),
        _call("column", str, column),
        _call("state", str, desk.state),
        _call("outlines", tuple[str, str], lambda pair: desk.outlines(*pair)),
        _call("outline-at", Point, desk.outline_at),
        _call("measure", Change, desk.measure),
        _call("save", Change, save),
        _call("locate", str, locate),
    ]
    routes += (
        []
        if audit
        else [
            _call("learning", None, lambda _: learning.state()),
            _call("suggest", None, lambda _: learning.suggest()),
            _call("learn", None, lambda _: learning.learn()),
            _call("findings", str, learning.findings),
            _call("apply", str, learning.apply),
            _call("stop", None, lambda _: learning.stop()),
        ]
    )
    handlers: dict[Any, Any] = {kind: _explain(status) for kind, status in _STATUSES.items()}
    return SecretGuard(
        Starlette(routes=[Mount(f"/{secret}", routes=routes)], exception_handlers=handlers), secret=secret
    )


def _call(name: str, argument: Any, function: Callable[[Any], object]) -> Route:
    """A function of one argument, with JSON in and out."""

    def answer(body: bytes) -> Response:
        try:
            decoded = msgspec.json.decode(body, type=argument)
        except msgspec.DecodeError as error:
            raise CupdiscError(f"the request is not valid: {error}") from None
        return Response(msgspec.json.encode(function(decoded)), media_type="application/json")

    async def endpoint(request: Request) -> Response:
        if int(request.headers.get("content-length", _MOST_BYTES + 1)) > _MOST_BYTES:
            return PlainTextResponse(f"a request must state its length, of at most {_MOST_BYTES} bytes", 413)
        return await run_in_threadpool(answer, await request.body())

    return Route(f"/{name}", endpoint, methods=["POST"])


def _module(file: Path) -> Callable[[Request], Response]:
    return lambda request: Response(file.read_bytes(), media_type="text/javascript")


def _explain(status: int) -> Callable[[Request, Exception], Response]:
    return lambda request, error: PlainTextResponse(printable(str(error)), status)
