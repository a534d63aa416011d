"""The Dice term that both recommended recipes add to their paper's loss."""

import torch


def dice_loss(logits: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    """One minus the soft Dice, for each image and channel."""
    pixels, probability = (2, 3), logits.sigmoid()
    return 1 - 2 * (probability * truth).sum(pixels) / (probability.sum(pixels) + truth.sum(pixels) + 1e-6)
