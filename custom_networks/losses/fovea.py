"""The loss of `FoveaNet`."""

import torch
from torch import nn
from torch.nn import functional

_SPREAD = 0.7  # of the truth about the fovea, in cells


class FoveaLoss(nn.Module):
    """Cross-entropy over the map's cells and "out of view", whose logit is 0, and on the two flags.

    The truth has the fovea's x and y as shares of the side, whether it is in view, and the flags.
    What is not known is NaN.
    """

    def forward(self, logits: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
        size, known, values = logits.shape[-1], ~truth.isnan(), truth.nan_to_num()
        cells = torch.arange(size, device=logits.device) + 0.5
        across, down = (
            (-((cells - size * values[:, at, None]) ** 2) / (2 * _SPREAD**2)).softmax(1) for at in (0, 1)
        )
        in_view = values[:, 2:3]
        wanted = torch.cat([(down[:, :, None] * across[:, None]).flatten(1) * in_view, 1 - in_view], dim=1)
        place = functional.cross_entropy(
            functional.pad(logits[:, 0].flatten(1), (0, 1)), wanted, reduction="none"
        )
        flags = functional.binary_cross_entropy_with_logits(
            logits[:, 1:, 0, 0], values[:, 3:], reduction="none"
        )
        return (torch.cat([place[:, None], flags], dim=1) * known[:, 2:]).sum(dim=1).mean()
