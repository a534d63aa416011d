from custom_networks.handlers.checkpoints import CheckpointHandler
from custom_networks.handlers.pictures import TensorBoardMapsHandler
from custom_networks.handlers.progress import ProgressHandler
from custom_networks.handlers.results import ResultsHandler, ScoresHandler

__all__ = [
    "CheckpointHandler",
    "ProgressHandler",
    "ResultsHandler",
    "ScoresHandler",
    "TensorBoardMapsHandler",
]
