"""BEAL's losses. Equation numbers are the paper's; every sum over pixels is taken as a mean."""

import torch
from monai.losses import DiceLoss
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits


def entropy_map(probability: torch.Tensor) -> torch.Tensor:
    """Eq. 3, with the minus sign that it omits: -p log p for each channel."""
    return -probability * torch.log(probability + 1e-7)


def discriminator_loss(source_logits: torch.Tensor, target_logits: torch.Tensor) -> torch.Tensor:
    """Eq. 1 and 4: the discriminator should call source maps 1 and target maps 0."""
    return _cross_entropy_to(source_logits, 1) + _cross_entropy_to(target_logits, 0)


def adversarial_loss(target_logits: torch.Tensor) -> torch.Tensor:
    """Eq. 2 and 5: the segmenter wants its target maps called 1."""
    return _cross_entropy_to(target_logits, 1)


def _cross_entropy_to(logits: torch.Tensor, truth: float) -> torch.Tensor:
    return binary_cross_entropy_with_logits(logits, torch.full_like(logits, truth))


class SourceLoss(nn.Module):
    """The supervised terms of Eq. 6: cross-entropy on the masks, squared error on the boundary.

    A label that outlines no cup says nothing about it, so that image gives no cup term and no
    boundary term, unless `no_cup` says that its disc has none.

    Args:
        dice_weight: weight of a soft Dice term in the mask loss. The paper has none.
    """

    def __init__(self, *, dice_weight: float = 0.0) -> None:
        super().__init__()
        self.dice_weight = dice_weight
        self.dice = DiceLoss(sigmoid=True, smooth_nr=0, smooth_dr=1e-6, reduction="none")

    def forward(
        self,
        mask_logits: torch.Tensor,
        boundary_logits: torch.Tensor,
        masks: torch.Tensor,
        boundary: torch.Tensor,
        no_cup: torch.Tensor | None = None,
    ) -> dict[str, torch.Tensor]:
        pixels = (2, 3)
        outlined = (masks.sum(pixels) > 0).float()
        if no_cup is not None:
            outlined = outlined.maximum(no_cup.to(outlined)[:, None])
        mask_terms = binary_cross_entropy_with_logits(mask_logits, masks, reduction="none").mean(pixels)
        if self.dice_weight:
            mask_terms = mask_terms + self.dice_weight * self.dice(mask_logits, masks).flatten(1)
        boundary_terms = (boundary_logits.sigmoid() - boundary).square().mean(pixels)
        return {"mask": _mean_of(mask_terms, outlined), "boundary": _mean_of(boundary_terms, outlined[:, 1:])}


def _mean_of(terms: torch.Tensor, counted: torch.Tensor) -> torch.Tensor:
    return (terms * counted).sum() / counted.sum().clamp(min=1)
