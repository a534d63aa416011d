"""Running a bundle's training configs in this process. This imports MONAI and torch."""

import gc
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ignite.engine import Events
from monai.bundle import ConfigWorkflow

from cupdisc.core.errors import user_error_in
from cupdisc.inference.bundle_configs import config_files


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
        workflow = ConfigWorkflow(config_files(bundle, configs), logging_file=False, **options)  # type: ignore[arg-type]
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


@contextmanager
def quiet(level: int) -> Iterator[None]:
    """Drop log messages up to a level."""
    before = logging.root.manager.disable
    logging.disable(max(level, before))
    try:
        yield
    finally:
        logging.disable(before)
