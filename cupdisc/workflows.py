"""Running a bundle's training configs in this process. This imports MONAI and torch."""

import gc
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
from ignite.engine import Events
from monai.bundle import ConfigParser, ConfigWorkflow

from cupdisc.errors import user_error_in
from cupdisc.model import DEFAULT_MODEL, SHIPPED, shipped_kind
from cupdisc.settings import Settings


def train(
    bundle: Path,
    configs: Sequence[str],
    output: Path,
    *,
    on_step: Callable[[int], None] | None = None,
    **overrides: object,
) -> None:
    """Run a bundle's configs into `output`, going on from its checkpoint if it has one.

    Args:
        on_step: gets the number of each step that `train::trainer` has finished.
        overrides: as for `monai.bundle run`. MONAI evaluates text that starts with `$`, `@` or `%`,
            so a user's text must come inside an object, such as a `Path` or a `Case`.
    """
    options = {
        "bundle_root": bundle,
        "output_dir": output,
        "resume": "$model_folder.has_checkpoint(@output_dir)",
        **overrides,
    }
    with quiet(logging.WARNING):  # it warns that it leaves logging alone
        workflow = ConfigWorkflow(_files(bundle, configs), logging_file=False, **options)  # type: ignore[arg-type]
    try:
        workflow.initialize()
        if on_step:
            trainer = workflow.parser.get_parsed_content("train::trainer")
            trainer.add_event_handler(Events.ITERATION_COMPLETED, lambda: on_step(trainer.state.iteration))
        workflow.run()
        workflow.finalize()
    except RuntimeError as error:
        if cause := user_error_in(error):
            raise cause from None
        raise
    finally:
        del workflow
        gc.collect()  # engines and handlers hold each other, and with them the cached photos


def parse_configs(bundle: Path, configs: Sequence[str], **overrides: object) -> ConfigParser:
    parser = ConfigParser(ConfigParser.load_config_files(_files(bundle, configs)))
    parser.update({"bundle_root": bundle, **overrides})
    return parser


def config_value(bundle: Path, configs: Sequence[str], name: str, **overrides: object) -> int:
    """A number that the configs give, such as `epochs`."""
    return int(parse_configs(bundle, configs, **overrides).get_parsed_content(name))


def trained_network(model: Path, name: str = "model") -> torch.nn.Module:
    """A model folder's network `model`, `locator` or `disc`, as today's configs define it."""
    bundle = SHIPPED / (shipped_kind(model) if name == "model" else DEFAULT_MODEL)
    config = "train_locator" if name == "locator" else "inference"
    settings = Settings.read(model)
    if name == "disc":
        settings = settings.updated(settings.disc_model or {})
    network = parse_configs(bundle, [config], settings=settings, pretrained=False).get_parsed_content(
        "network_def"
    )
    network.load_state_dict(torch.load(model / f"models/{name}.pt", map_location="cpu", weights_only=True))
    return network.eval()


@contextmanager
def quiet(level: int) -> Iterator[None]:
    """Drop log messages up to a level."""
    before = logging.root.manager.disable
    logging.disable(max(level, before))
    try:
        yield
    finally:
        logging.disable(before)


def _files(bundle: Path, configs: Sequence[str]) -> list[str]:
    return [str(bundle / "configs" / f"{config}.json") for config in configs]
