import pytest
from generated import BUNDLE

from cupdisc.core.errors import CupdiscError
from custom_networks.command_line import check_overrides

CONFIGS = ["--config_file", str([str(BUNDLE / f"configs/{name}.json") for name in ("train", "paper")])]


@pytest.mark.parametrize(
    ("mistake", "hint"),
    [
        ("--pretrained=false", "write --pretrained False"),
        ("--epoch=3", "did you mean --epochs"),
        ("--dataset-dirs", "--dataset_dir"),
        ("--train#batch_size", "not a setting"),
    ],
)
def test_only_the_mistyped_override_is_refused(mistake, hint):
    right = [
        "--epochs",
        "3",
        "--meta_file=m.json",
        "--train#trainer#max_epochs",
        "2",
        "--train::dataloader::pin_memory",
        "--network_def::scale=0.5",
        "--settings_changes::crop_size=320",
    ]
    check_overrides(CONFIGS + right)
    with pytest.raises(CupdiscError, match=hint):
        check_overrides([*CONFIGS, *right, mistake])
