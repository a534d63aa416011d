from custom_networks.networks.autoencoders import UNet, Vae, cup_network, parameter_groups
from custom_networks.networks.beal import BealNet
from custom_networks.networks.discriminator import PatchDiscriminator
from custom_networks.networks.locator import LocatorNet

__all__ = ["BealNet", "LocatorNet", "PatchDiscriminator", "UNet", "Vae", "cup_network", "parameter_groups"]
