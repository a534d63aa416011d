"""BEAL's Eq. 1 to 6 written out plainly, as a reference for the trainer's gradients and speed."""

from collections.abc import Mapping

import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy, mse_loss, softplus

from custom_networks.transforms.sample import Sample


def papers_losses(
    networks: Mapping[str, nn.Module], source: Sample, target: Sample, adversarial_weight: float
) -> dict[str, torch.Tensor]:
    """The losses of `segmenter`, `boundary` and `entropy`, with a pass of its own for each term."""
    (masks, boundary), (target_masks, target_boundary) = (
        [logits.sigmoid() for logits in networks["segmenter"].masks_and_boundary(batch["image"])]  # type: ignore[operator]
        for batch in (source, target)
    )
    maps = {
        "boundary": (boundary, target_boundary),
        "entropy": tuple(-p * (p + 1e-7).log() for p in (masks, target_masks)),
    }
    losses = {
        "segmenter": binary_cross_entropy(masks, source["label"]) + mse_loss(boundary, source["boundary"])
    }
    for name, (of_source, of_target) in maps.items():
        discriminator = networks[name]
        losses["segmenter"] = (
            losses["segmenter"] + adversarial_weight * softplus(-discriminator(of_target)).mean()
        )
        losses[name] = (
            softplus(-discriminator(of_source.detach())).mean()
            + softplus(discriminator(of_target.detach())).mean()
        )
    return losses
