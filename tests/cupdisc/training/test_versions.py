from generated import BUNDLE, write

from cupdisc.training.versions import ModelVersions


def test_the_highest_version_is_served(tmp_path):
    versions = ModelVersions(tmp_path, "name", BUNDLE)
    assert versions.served() == BUNDLE
    for name in ("999", "notes"):
        (versions.folder / name).mkdir(parents=True)
    added = versions.add(write(tmp_path / "new/file", b"").parent)
    assert versions.served() == added == tmp_path / "models/name/1000"
