from generated import BUNDLE

from cupdisc.training.versions import ModelVersions


def test_the_highest_version_is_served(tmp_path):
    versions = ModelVersions(tmp_path, "name", BUNDLE)
    assert versions.served() == BUNDLE
    for name in ("999", "notes"):
        (versions.folder / name).mkdir(parents=True)
    (added := versions.next()).mkdir()
    assert versions.served() == added == tmp_path / "models/name/1000"
