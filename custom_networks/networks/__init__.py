from custom_networks.networks.autoencoders import UNet, Vae, parameter_groups
from custom_networks.networks.beal import BealNet
from custom_networks.networks.discriminator import PatchDiscriminator
from custom_networks.networks.factory import beal_network, cup_network, initialise
from custom_networks.networks.fovea import FoveaNet
from custom_networks.networks.locator import LocatorNet
from custom_networks.networks.quality import QualityNet

__all__ = [
    "BealNet",
    "FoveaNet",
    "LocatorNet",
    "PatchDiscriminator",
    "QualityNet",
    "UNet",
    "Vae",
    "beal_network",
    "cup_network",
    "initialise",
    "parameter_groups",
]
