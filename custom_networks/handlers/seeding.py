"""Random draws that a resumed run repeats."""

from collections.abc import Sequence

import numpy as np
import torch
from ignite.engine import Engine, Events
from monai.transforms import Randomizable

from custom_networks.distributed import rank


class EpochSeedHandler:
    """Seeds each epoch from the run's seed, the epoch's number and the process's rank.

    A resumed run then draws what an unbroken one would, though its checkpoint holds no random state.
    """

    def __init__(self, *, seed: int, transforms: Sequence[Randomizable]) -> None:
        self.seed = seed
        self.transforms = transforms

    def attach(self, engine: Engine) -> None:
        engine.add_event_handler(Events.EPOCH_STARTED, self._seed)

    def _seed(self, engine: Engine) -> None:
        sequence = np.random.SeedSequence([self.seed, engine.state.epoch, rank()])
        own, *others = sequence.generate_state(1 + len(self.transforms)).tolist()
        torch.manual_seed(own)
        for transform, seed in zip(self.transforms, others, strict=True):
            transform.set_random_state(seed)
