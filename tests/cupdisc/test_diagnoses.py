import numpy as np
import pytest

from cupdisc.cases import Case
from cupdisc.diagnoses import read_diagnoses
from cupdisc.errors import CupdiscError
from cupdisc.plots import limits_of_agreement
from cupdisc.roc import Roc


def read(folder, text, names=("a.jpg", "x/b.jpg", "x/c.jpg", "y/c.jpg")):
    (folder / "table.csv").write_text(text, encoding="utf-8-sig")
    return read_diagnoses(folder / "table.csv", [Case(name, folder / "images" / name, ()) for name in names])


def test_a_photo_may_be_named_in_any_way_that_is_unique(tmp_path):
    text = "Name, Glaucoma\na,Yes\nb.jpg,0\nc,1\nimages/y/c.jpg,normal\nanother,\n"
    assert read(tmp_path, text) == {"a.jpg": True, "x/b.jpg": False, "y/c.jpg": False}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,glaucoma\na,1\nb,suspect\n", "not suspect"),
        ("file,glaucoma\na,1\nb,1\n", "with and without glaucoma"),
        ("file,glaucoma\na,1\na,0\n", "gives a two values"),
        ("file;glaucoma\na;1\n", "comma-separated"),
        ("", "comma-separated"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(tmp_path, text, cause):
    with pytest.raises(CupdiscError, match=cause):
        read(tmp_path, text)


def test_the_auc_counts_ties_as_half_and_is_the_area_under_the_curve():
    roc = Roc(ill=np.array([0.8, 0.5, 0.4]), well=np.array([0.5, 0.3]))
    assert roc.auc == 4.5 / 6
    assert np.allclose(roc.curve(), [[0, 0, 0.5, 0.5, 1], [0, 1 / 3, 2 / 3, 1, 1]])
    assert roc.interval[0] < roc.auc < roc.interval[1]


def test_the_limits_of_agreement_lie_196_deviations_from_the_mean():
    assert limits_of_agreement(np.array([0.0, 0.1, 0.2])) == pytest.approx((0.1 - 0.196, 0.1, 0.1 + 0.196))
