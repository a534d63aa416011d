"""The test client calls the app directly, with no socket."""

import pytest
from starlette.testclient import TestClient

from cupdisc.review.app import review_app
from cupdisc.review.follower import Follower
from cupdisc.study.opening import open_results


@pytest.fixture
def client(out):
    results = open_results(out)
    return TestClient(
        review_app(results, Follower(results), secret="secret", grader=""), "http://127.0.0.1:9"
    )


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/secret/", {}, 200),
        (
            "/secret/photo?id=a",
            {"host": "localhost:2222", "origin": "http://localhost:2222"},
            200,
        ),  # a tunnel
        ("/secret/", {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, 200),
        ("/secret/", {"sec-fetch-site": "cross-site", "sec-fetch-dest": "iframe"}, 403),
        ("/", {}, 403),
        ("/other/photo?id=a", {}, 403),
        ("/secret/photo?id=a", {"sec-fetch-site": "same-site"}, 403),
        ("/secret/photo?id=a", {"origin": "http://127.0.0.1:3000"}, 403),
        ("/secret/photo?id=a", {"origin": "null"}, 403),
        ("/secret/", {"host": "site.example:9"}, 403),
        ("/secret/", {"host": "192.0.2.1:9"}, 403),
        ("/secret/measurements.csv", {}, 404),
        ("/secret/page/%2e%2e/report.py", {}, 404),
        ("/secret/photo?id=../../clinic/a", {}, 409),
    ],
)
def test_only_the_printed_address_gets_only_this_studys_files(client, path, headers, status):
    response = client.get(path, headers=headers)
    assert (response.status_code, response.headers["cache-control"]) == (status, "no-store")


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"verdict": "maybe"}, 422, "verdict"),
        ({"note": "x" * 2001}, 422, "length"),
        ({"disc": [[1e9, 0]]}, 422, "disc"),
        ({"disc": [[-9, -9], [-5, -9], [-5, -5]]}, 422, "encloses no pixel"),
        ({"verdict": "accepted"}, 409, "no outlines"),
        ({"note": "x" * 9_000_000}, 413, "at most"),
    ],
)
def test_a_wrong_change_gets_its_cause_and_stores_nothing(client, change, status, cause):
    response = client.post("/secret/save", json={"id": "a", **change})
    assert (response.status_code, cause in response.text) == (status, True)
    assert client.post("/secret/state", json="a").json()["history"] == []


def test_the_page_is_told_only_what_has_changed(client):
    changes = client.post("/secret/study", content="null").json()["changes"]
    client.post("/secret/save", json={"id": "b", "verdict": "rejected", "reason": "dark"})
    [entry] = client.post("/secret/study", json=changes).json()["changed"]
    assert entry[:5] == ["b", "b.png", "failed", "dark", "rejected"]
