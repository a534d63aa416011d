from custom_networks.engines.beal import Adversary, BealTrainer
from custom_networks.engines.photos import PhotoEvaluator
from custom_networks.engines.vae import GvaeTrainer, SvaeTrainer

__all__ = ["Adversary", "BealTrainer", "GvaeTrainer", "PhotoEvaluator", "SvaeTrainer"]
