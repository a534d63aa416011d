import json

import pytest
from generated import BUNDLE, SETTINGS

from cupdisc.core.errors import CupdiscError
from cupdisc.inference.model import Model
from cupdisc.inference.settings import Settings


def test_settings_survive_a_round_trip_and_a_later_format_is_refused(tmp_path):
    (tmp_path / "configs").mkdir()
    changed = SETTINGS.updated({"crop_size": 512})
    changed.write(tmp_path)
    assert Settings.read(tmp_path) == changed

    file = tmp_path / "configs/settings.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format_version": 99}))
    with pytest.raises(CupdiscError, match="format version 99"):
        Settings.read(tmp_path)


def test_the_interval_and_the_checks_come_from_the_models_settings(retina, retina_result):
    changes = {"vcdr_interval": {"intercept": 0.25, "slope": 0}, "checks": {"most_cup_band_height": 0}}
    result = Model(BUNDLE, SETTINGS.updated(changes)).segment(retina)
    assert (result.measurements.vcdr_low, result.reason) == (
        retina_result.vcdr - 0.25,
        "the cup's outline is uncertain",
    )
