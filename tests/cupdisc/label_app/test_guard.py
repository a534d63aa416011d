import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from cupdisc.label_app.guard import Guard


@pytest.mark.parametrize(
    ("remote", "client", "headers", "status"),
    [
        (False, "127.0.0.1", {}, 200),
        (False, "::1", {"host": "[::1]:8000"}, 200),
        (False, "127.0.0.1", {"origin": "http://localhost:8000", "sec-fetch-site": "same-origin"}, 200),
        (False, "127.0.0.1", {"origin": "http://localhost:3000"}, 403),
        (False, "127.0.0.1", {"origin": "null"}, 403),
        (False, "127.0.0.1", {"sec-fetch-site": "cross-site"}, 403),
        (False, "127.0.0.1", {"host": "site.example:8000", "origin": "http://site.example:8000"}, 403),
        (False, "192.0.2.7", {}, 403),
        (True, "192.0.2.7", {"host": "192.0.2.1:8000"}, 200),
        (True, "192.0.2.7", {"host": "192.0.2.1:8000", "origin": "http://site.example"}, 403),
    ],
)
def test_only_viewers_on_an_allowed_machine_get_through(remote, client, headers, status):
    """The client calls the guard directly, with no socket."""
    guarded = Guard(PlainTextResponse("studies"), remote=remote)
    response = TestClient(guarded, "http://localhost:8000", client=(client, 1)).get("/info/", headers=headers)
    assert (response.status_code, response.text == "studies") == (status, status == 200)
