import msgspec
import pytest
from generated import read_rows
from studies import change_of, cups_study, eye, review, table, with_cup

from cupdisc.core.errors import CupdiscError
from cupdisc.review.audit_desk import AuditDesk
from cupdisc.review.changes import Point
from cupdisc.study.audit import audit_rows, draw_audit
from cupdisc.study.labels import audited_contents, find_labelled, find_to_train
from cupdisc.study.opening import open_results
from cupdisc.study.suggestions import suggest
from cupdisc.study.views import Views
from cupdisc.training.adaptation.request import make_request

HEIGHTS = {f"glaucoma {n}.png": 18 + 4 * n for n in range(6)}


def sample(out, count):
    draw_audit(results := open_results(out), count)
    with results.locked():
        return [row.source.file for row in audit_rows(results)]


def grade(out, grader, names, more):
    desk = AuditDesk(open_results(out), grader)
    for name in names:
        mask = with_cup(eye(list(HEIGHTS).index(name)), HEIGHTS[name] + more)
        desk.save(change_of(desk, name, mask, verdict="corrected"))
    Views(desk.results).write()


def test_the_sample_holds_and_can_grow_up_to_the_photos_that_are_ok(tmp_path):
    out = cups_study(tmp_path, HEIGHTS)
    first = sample(out, 3)
    assert sample(out, 3) == sample(out, 5)[:3] == first
    with pytest.raises(CupdiscError, match="only 6 photos"):
        sample(out, 7)


def test_a_grader_sees_nothing_of_the_model_or_of_others(tmp_path):
    out = cups_study(tmp_path, HEIGHTS)
    [name] = sample(out, 1)
    review(out, name, verdict="accepted", note="large cup")
    grade(out, "Anna", [name], 0)
    desk = AuditDesk(open_results(out), "Bob")
    [row] = desk.rows()
    state = desk.state(row.id)
    assert (state["outlines"], state["models"], state["history"], state["entry"][1]) == (
        None,
        None,
        [],
        "Photo 1",
    )
    assert not any(word in msgspec.json.encode(state) for word in (b"vcdr", b"large cup", b"Anna"))
    with pytest.raises(CupdiscError):
        desk.outline_at(Point(row.id, 50, 55))
    assert AuditDesk(open_results(out), "Anna").state(row.id)["outlines"]["by_person"]


def test_agreement_is_reported_and_the_study_is_unchanged(tmp_path):
    out = cups_study(tmp_path, HEIGHTS)
    before, names = table(out), sample(out, 4)
    grade(out, "Anna", names, 0)
    grade(out, "Bob", names[:3], 6)
    assert table(out) == before
    anna, bob, both = read_rows(out / "audit.csv")
    assert [(row["first"], row["second"], row["photos"]) for row in (anna, bob, both)] == [
        ("model painted 0.0", "grader Anna", "4"),
        ("model painted 0.0", "grader Bob", "3"),
        ("grader Anna", "grader Bob", "3"),
    ]
    assert min(float(anna[name]) for name in ("disc_dice", "cup_dice", "vcdr_icc")) > 0.93
    limits = [float(both[f"vcdr_{name}"]) for name in ("lower_limit", "bias", "upper_limit")]
    assert limits == pytest.approx([-0.1] * 3, abs=0.03)
    assert "a random sample of 4 photos" in (out / "methods.txt").read_text()


def test_its_photos_never_train_a_model(tmp_path):
    out = cups_study(tmp_path, HEIGHTS)
    audited = sample(out, 2)
    others = sorted(HEIGHTS.keys() - set(audited))
    assert sorted(row.source.file for row in suggest(open_results(out))) == others
    for name in HEIGHTS:
        review(out, name, verdict="accepted")
    assert (len(find_labelled(out)), [case.name for case in find_to_train(out)]) == (6, others)
    photos = {name: tmp_path / "photos" / name for name in HEIGHTS}
    assert list(make_request(photos, audited=audited_contents(out)).photos) == others
