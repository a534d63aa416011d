from custom_networks.engines.beal import Adversary, BealTrainer
from custom_networks.engines.photos import PhotoEvaluator

__all__ = ["Adversary", "BealTrainer", "PhotoEvaluator"]
