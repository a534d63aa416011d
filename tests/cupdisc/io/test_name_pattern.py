from pathlib import PurePath

import pytest

from cupdisc.core.errors import CupdiscError
from cupdisc.io.name_pattern import NamePattern


@pytest.mark.parametrize(
    ("pattern", "path", "read"),
    [
        ("{patient}_{eye}_*", "/data/0434_oi_f_1.jpg", ("0434", "left", "")),
        ("{patient}_{eye}_*", "/data/van_der_Berg_R_2.JPG", ("van_der_Berg", "right", "")),
        ("{patient}{eye}", "/data/RET002OS.jpg", ("RET002", "left", "")),
        ("{patient}{eye}", "/data/annaOD.png", ("anna", "right", "")),
        (
            "{patient}/{date}/{eye}*",
            "/x/Zoe\u0301/2026_01_31/Left 2.nii.gz",
            ("Zo\xe9", "left", "2026-01-31"),
        ),
        ("{patient}\\{date}.png", "/x/7/20260131.PNG", ("7", None, "2026-01-31")),
        ("{patient} (*)", "/x/a.b (1).jpg", ("a.b", None, "")),
        ("{patient}{eye}", "/x/Carl.jpg", None),
        ("{patient}_{eye}*", "/x/7_retina.jpg", None),
        ("{patient}_{date}", "/x/7_20261340.jpg", None),
        ("{patient}_{eye}", "/x/7_OD/a.jpg", None),
    ],
)
def test_a_path_gives_its_patient_eye_and_date_or_does_not_fit(pattern, path, read):
    subject = NamePattern(pattern).read(PurePath(path))
    assert (subject and (subject.patient, subject.eye, subject.date)) == read


@pytest.mark.parametrize("pattern", ["", "*", "{name}_{eye}", "{eye}_{eye}", "{eye}*_*_*_*_*"])
def test_a_pattern_that_cannot_work_is_refused(pattern):
    with pytest.raises(CupdiscError, match="the pattern"):
        NamePattern(pattern)
