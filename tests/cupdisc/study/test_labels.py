import numpy as np
import pytest
from generated import labelled_folder, save
from studies import PaintedModel, add_photos, eye, mask_of, review, segment, table, with_cup

from cupdisc.core.errors import CupdiscError
from cupdisc.evaluation.evaluate import evaluate_cases
from cupdisc.io.labels import read_label
from cupdisc.study.labels import find_labelled
from cupdisc.study.opening import open_results
from cupdisc.study.segmenting import segment_again


@pytest.fixture
def out(tmp_path):
    names = ("accepted", "corrected", "edited", "no cup", "rejected", "unchecked")
    photos = add_photos(tmp_path / "photos", {f"{name}.png": at for at, name in enumerate(names)})
    segment(photos, out := tmp_path / "out", eye="left", pixel_size=0.02)
    review(out, "accepted.png", verdict="accepted")
    review(out, "corrected.png", with_cup(eye(1), 40))
    review(out, "no cup.png", eye(3), no_cup=True)
    review(out, "rejected.png", verdict="rejected")
    save(with_cup(eye(2), 10), out / "masks/edited.png")
    return out


def test_the_labels_of_a_results_folder_are_the_outlines_that_a_person_settled(out):
    cases = find_labelled(out)
    flags = [(case.name.removesuffix(".png"), case.accepted, case.no_cup) for case in cases]
    assert flags == [("accepted", 1, 0), ("corrected", 0, 0), ("edited", 0, 0), ("no cup", 0, 1)]
    for case in cases:
        assert np.array_equal(read_label(case.labels, None), mask_of(out, case.name))
    scores = evaluate_cases(PaintedModel(), cases).scores
    assert [scores[case.name].true_vcdr for case in cases[1:]] == pytest.approx([40 / 60, 10 / 60, 0])
    assert (scores["no cup.png"].cup_dice, scores["no cup.png"].vcdr_error) == pytest.approx(
        (0, 0.4), abs=0.02
    )


def test_a_label_whose_photo_has_moved_is_not_dropped_silently(out):
    (out.parent / "photos/corrected.png").unlink()
    with pytest.raises(CupdiscError, match=r"not where they were, such as corrected\.png"):
        find_labelled(out)


def test_a_models_own_outlines_are_no_labels(tmp_path):
    segment(add_photos(tmp_path / "photos", {"a.png": 0}), tmp_path / "out")
    with pytest.raises(CupdiscError, match="accepted or corrected"):
        find_labelled(tmp_path / "out")


def test_a_folder_with_images_and_masks_stays_labelled_until_it_has_verdicts(tmp_path):
    folder = labelled_folder(tmp_path / "set", 3)
    (folder / "masks").rename(tmp_path / "elsewhere")
    segment(folder / "images", folder)
    assert len(find_labelled(folder)) == 3
    review(folder, "eye1.png", verdict="accepted")
    assert [case.name for case in find_labelled(folder)] == ["eye1.png"]


def test_another_model_redraws_only_the_unchecked_and_keeps_what_was_stated(out):
    find_labelled(out)
    segment_again(PaintedModel(), open_results(out), lambda share: None)
    before, shares = table(out), []
    assert segment_again(PaintedModel(0.05), open_results(out), shares.append) == 0
    after = table(out)
    assert [name for name in after if after[name] != before[name]] == ["unchecked.png"]
    changed = after["unchecked.png"]
    assert (float(changed["vcdr"]), changed["eye"]) == (pytest.approx(0.5, abs=0.02), "left")
    assert (float(changed["disc_height_mm"]), max(shares)) == (pytest.approx(1.2, abs=0.03), 1)
