from custom_networks.engines.beal import Adversary, BealTrainer
from custom_networks.engines.decoder import DecoderTrainer, EncodedViews
from custom_networks.engines.mean_teacher import MeanTeacher
from custom_networks.engines.photos import PhotoEvaluator
from custom_networks.engines.self_training import AnchoredTeacher, TeacherLoader
from custom_networks.engines.vae import GvaeTrainer, SvaeTrainer

__all__ = [
    "Adversary",
    "AnchoredTeacher",
    "BealTrainer",
    "DecoderTrainer",
    "EncodedViews",
    "GvaeTrainer",
    "MeanTeacher",
    "PhotoEvaluator",
    "SvaeTrainer",
    "TeacherLoader",
]
