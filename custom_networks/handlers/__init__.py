from custom_networks.handlers.checkpoints import CheckpointHandler
from custom_networks.handlers.pictures import TensorBoardMapsHandler
from custom_networks.handlers.progress import ProgressHandler
from custom_networks.handlers.results import ResultsHandler
from custom_networks.handlers.seeding import EpochSeedHandler
from custom_networks.handlers.stopping import EarlyStopHandler, FiniteHandler

__all__ = [
    "CheckpointHandler",
    "EarlyStopHandler",
    "EpochSeedHandler",
    "FiniteHandler",
    "ProgressHandler",
    "ResultsHandler",
    "TensorBoardMapsHandler",
]
