from custom_networks.losses.beal import SourceLoss, adversarial_loss, discriminator_loss, entropy_map
from custom_networks.losses.fovea import FoveaLoss
from custom_networks.losses.vae import VaeLoss, kl_divergence

__all__ = [
    "FoveaLoss",
    "SourceLoss",
    "VaeLoss",
    "adversarial_loss",
    "discriminator_loss",
    "entropy_map",
    "kl_divergence",
]
