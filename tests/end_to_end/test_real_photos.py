"""The shipped models on the research data's validation photos. The test photos are kept for reporting."""

import pytest
from generated import BUNDLE, SVAE_BUNDLE, path_in

from cupdisc.evaluation.evaluate import evaluate_cases
from cupdisc.inference.model import load_model
from cupdisc.io.cases import find_cases
from cupdisc.io.splits import Splits


@pytest.mark.parametrize(
    ("bundle", "name", "least_dice"),
    [
        (BUNDLE, "drishti/train", {"disc_dice": 0.97, "cup_dice": 0.9}),
        (BUNDLE, "refuge-canon", {"disc_dice": 0.955, "cup_dice": 0.88}),
        (BUNDLE, "refuge-zeiss", {"disc_dice": 0.955, "cup_dice": 0.87}),
        (BUNDLE, "palm", {"disc_dice": 0.93}),
        (SVAE_BUNDLE, "drishti/train", {"cup_dice": 0.87}),
        (SVAE_BUNDLE, "refuge-canon", {"cup_dice": 0.88}),
    ],
)
def test_every_disc_is_found_and_outlined_well(bundle, name, least_dice):
    data = path_in("CUPDISC_DATA")
    cases = Splits(data / "splits.csv").choose(
        find_cases(data / name), "val", photo_of=lambda case: case.photo
    )
    evaluation = evaluate_cases(load_model(bundle), cases)
    assert evaluation.found == len(cases)
    for score, least in least_dice.items():
        assert evaluation.estimates[score].mean >= least
