"""Reading a bundle's configs. This imports MONAI and torch."""

from collections.abc import Sequence
from pathlib import Path

import torch
from monai.bundle import ConfigParser

from cupdisc.inference.model_folder import DEFAULT_MODEL, SHIPPED, shipped_kind
from cupdisc.inference.settings import Settings


def config_files(bundle: Path, configs: Sequence[str]) -> list[str]:
    return [str(bundle / "configs" / f"{config}.json") for config in configs]


def parse_configs(bundle: Path, configs: Sequence[str], **overrides: object) -> ConfigParser:
    parser = ConfigParser(ConfigParser.load_config_files(config_files(bundle, configs)))
    parser.update({"bundle_root": bundle, **overrides})
    return parser


def config_value(bundle: Path, configs: Sequence[str], name: str, **overrides: object) -> int:
    """A number that the configs give, such as `epochs`."""
    return int(parse_configs(bundle, configs, **overrides).get_parsed_content(name))


def trained_network(model: Path, name: str = "model") -> torch.nn.Module:
    """The network of a model folder's `models/<name>.pt`, as today's configs define it."""
    bundle = SHIPPED / (shipped_kind(model) if name == "model" else DEFAULT_MODEL)
    helpers = {each: ["train_locator", f"train_{each}"] for each in ("locator", "fovea", "quality")}
    configs = list(dict.fromkeys(helpers.get(name, ["inference"])))
    settings = Settings.read(model)
    if name == "disc":
        settings = settings.of_disc_model()
    network = parse_configs(bundle, configs, settings=settings, pretrained=False).get_parsed_content(
        "network_def"
    )
    network.load_state_dict(torch.load(model / f"models/{name}.pt", map_location="cpu", weights_only=True))
    return network.eval()
