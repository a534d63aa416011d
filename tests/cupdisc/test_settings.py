import json

import pytest
from generated import SETTINGS

from cupdisc.errors import CupdiscError
from cupdisc.settings import Settings


def test_settings_survive_a_round_trip_and_a_later_format_is_refused(tmp_path):
    (tmp_path / "configs").mkdir()
    changed = SETTINGS.updated({"crop_size": 512})
    changed.write(tmp_path)
    assert Settings.read(tmp_path) == changed

    file = tmp_path / "configs/settings.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format_version": 99}))
    with pytest.raises(CupdiscError, match="format version 99"):
        Settings.read(tmp_path)
