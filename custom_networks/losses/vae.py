"""The losses of the GVAE and the SVAE. Equation numbers are the paper's."""

import torch
from monai.losses import DiceLoss
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from custom_networks.networks.autoencoders import Posterior


def kl_divergence(posterior: Posterior) -> torch.Tensor:
    """Eq. 2 and 4, without their minus: from each image's posterior to the standard normal."""
    mean, log_variance = posterior
    return (log_variance.exp() + mean.square() - 1 - log_variance).sum(dim=1) / 2


class VaeLoss(nn.Module):
    """Eq. 1 or 3 as a cost: KL + cross-entropy + |z - v|^2. The defaults are the paper's.

    Each term is a sum over pixels or latent dimensions, and a mean over the batch. A mean over pixels
    would be so small beside the KL term that the posterior would collapse onto the prior.

    Args:
        dice_weight: weight of a soft Dice term, which is scaled by the number of pixels as well.
    """

    def __init__(
        self, *, kl_weight: float = 1.0, latent_weight: float = 1.0, dice_weight: float = 0.0
    ) -> None:
        super().__init__()
        self.weights = {"cross_entropy": 1.0, "dice": dice_weight, "kl": kl_weight, "latent": latent_weight}
        self.dice = DiceLoss(sigmoid=True, smooth_nr=0, smooth_dr=1e-6, reduction="mean")

    def forward(
        self,
        logits: torch.Tensor,
        truth: torch.Tensor,
        posterior: Posterior | None = None,
        codes: tuple[torch.Tensor, torch.Tensor] | None = None,
    ) -> tuple[torch.Tensor, dict[str, torch.Tensor]]:
        """The loss, and its terms before weighting. `codes` are the sampled z and v."""
        terms = {
            "cross_entropy": binary_cross_entropy_with_logits(logits, truth, reduction="sum") / len(truth)
        }
        if self.weights["dice"]:
            terms["dice"] = self.dice(logits, truth) * truth[0].numel()
        if posterior is not None:
            terms["kl"] = kl_divergence(posterior).mean()
        if codes is not None:
            terms["latent"] = torch.sub(*codes).square().sum(dim=1).mean()
        return torch.stack([self.weights[name] * term for name, term in terms.items()]).sum(), terms
