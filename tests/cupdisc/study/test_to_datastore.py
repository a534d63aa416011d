import os

import numpy as np
from generated import cupdisc_command
from studies import cups_study, eye, mask_of, review, table, with_cup

from cupdisc.io.cases import find_cases
from cupdisc.io.datastore import DatastoreFolder
from cupdisc.io.labels import read_label
from cupdisc.io.masks import encode_mask
from cupdisc.study.opening import open_results
from cupdisc.study.to_datastore import copy_outlines


def test_outlines_move_both_ways_and_the_later_one_stands(tmp_path):
    out, studies = (
        cups_study(tmp_path, {"a.png": 20, "b.png": 20, "c.png": 20, "d.png": 20}),
        tmp_path / "photos",
    )
    review(out, "a.png", with_cup(eye(0), 40), verdict="corrected")
    review(out, "b.png", verdict="accepted")
    review(out, "c.png", eye(2).clip(0, 1), verdict="corrected", no_cup=True)
    assert [copy_outlines(open_results(out), studies) for _ in range(2)] == [(3, 0), (0, 0)]
    cases = find_cases(studies)
    assert [(case.accepted, case.no_cup) for case in cases] == [(False, False), (True, False), (False, True)]
    assert np.array_equal(read_label(cases[0].labels, None), mask_of(out, "a.png"))

    DatastoreFolder(studies).save_label("b", "final", ".png", encode_mask(with_cup(eye(1), 30)))
    os.utime(studies / "labels/final/b.png", (4e9, 4e9))
    assert copy_outlines(open_results(out), studies) == (0, 1)
    cupdisc_command("measure", studies, "-o", out)
    assert [(row["verdict"], row["vcdr"]) for row in table(out).values()][1:3] == [
        ("corrected", "0.5"),
        ("corrected", "0.0"),
    ]
