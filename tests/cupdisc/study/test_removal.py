import shutil

import pytest
from click.testing import CliRunner
from generated import cupdisc_command, save, write
from studies import change_of, desk_at, eye, review, segment, table, with_cup

from cupdisc.cli import main
from cupdisc.review.changes import ConflictError


def everything_in(out):
    return b"".join(
        bytes(path.relative_to(out)) + (path.read_bytes() if path.is_file() else b"")
        for path in out.rglob("*")
    )


@pytest.mark.parametrize(
    "named", ["anna/left.png", "anna", "anna\\Left.png", "{clinic}/anna", "{clinic}/anna/left.png"]
)
def test_nothing_of_a_withdrawn_patient_stays(clinic, out, named):
    lines = (out / "measurements.csv").read_bytes().splitlines()
    write(
        out / "measurements.csv",
        b"\n".join(
            line + end for line, end in zip(lines, [b",age", b",30", b",ninety", b",50"], strict=True)
        ),
    )
    write(out / "masks/anna/left.png", b"a spoiled edit")
    review(out, "anna/left.png", with_cup(eye(3), 30), note="a private matter")
    review(out, "a.png", verdict="accepted")
    others = {name: row for name, row in table(out).items() if "anna" not in name}
    assert cupdisc_command("remove", out, named.format(clinic=clinic), "--yes").exit_code == 0
    assert [word for word in (b"anna", b"ninety", b"private", b"spoiled") if word in everything_in(out)] == []
    assert table(out) == others
    assert (clinic / "anna/left.png").is_file()


@pytest.mark.parametrize(("answer", "status", "rows"), [("y\n", 0, 1), ("n\n", 2, 3), ("", 2, 3)])
def test_it_asks_before_it_removes_a_persons_work(out, answer, status, rows):
    save(with_cup(eye(1), 30), out / "masks/a.png")
    result = CliRunner().invoke(main, ["remove", str(out), "a.png", "b.png"], input=answer)
    assert (result.exit_code, len(table(out)), "lost for: a.png\n" in result.stderr) == (status, rows, True)


def test_a_models_work_goes_without_a_question_and_an_unknown_name_removes_nothing(clinic, out):
    for unknown in ("c.png", ""):
        refused = cupdisc_command("remove", out, "a.png", unknown, "--yes")
        assert (refused.exit_code, f"has no photo {unknown}" in refused.stderr, len(table(out))) == (
            2,
            True,
            3,
        )
    shutil.copy(clinic / "a.png", clinic / "twin.png")
    segment(clinic, out)
    assert "still in the study: twin.png" in cupdisc_command("remove", out, "a.png").stdout
    assert list(table(out)) == ["anna/left.png", "b.png", "twin.png"]


def test_a_page_that_is_open_learns_of_a_removal(out):
    desk = desk_at(out)
    late, other = (change_of(desk, name, verdict="accepted") for name in ("a.png", "b.png"))
    cupdisc_command("remove", out, "a.png")
    with pytest.raises(ConflictError, match="removed"):
        desk.save(late)
    desk.save(other)
    assert [row.review.verdict for row in desk_at(out).results.ordered()] == ["", "accepted"]
