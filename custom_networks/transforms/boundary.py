"""The truth for BEAL's boundary branch."""

import cv2
import numpy as np
import torch
from monai.transforms import GaussianSmooth, SobelGradients, Transform

from custom_networks.transforms.sample import Sample


class BoundaryTruth(Transform):
    """Gaussian(|Sobel(mask)|) of each channel of a (channels, height, width) mask, joined by their maximum.

    It is scaled so that a straight edge peaks at about 1.

    Args:
        sigma: of the Gaussian, as a share of the mask's width.
    """

    def __init__(self, *, sigma: float) -> None:
        self.sigma = sigma

    def __call__(self, data: torch.Tensor) -> torch.Tensor:
        sigma = self.sigma * data.shape[-1]
        masks = np.asarray(data, np.float32)
        boundary = np.zeros(masks.shape[1:], np.float32)
        margin = round(4 * sigma) + 3  # beyond it, both filters give zero
        for mask in masks:
            left, top, width, height = cv2.boundingRect((mask > 0).view(np.uint8))
            box = np.s_[
                max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin
            ]
            edge = cv2.GaussianBlur(_sobel_magnitude(mask[box]), (0, 0), sigma)
            boundary[box] = np.maximum(boundary[box], edge)
        return torch.from_numpy(boundary[np.newaxis]).div_(_peak(sigma)).clamp_(max=1)


class BatchBoundaryTruth(Transform):
    """`BoundaryTruth` from MONAI's own filters, for a whole batch of masks on any device."""

    def __init__(self, *, sigma: float) -> None:
        self.sigma = sigma
        self.sobel = SobelGradients(normalize_kernels=False)

    def __call__(self, data: torch.Tensor) -> torch.Tensor:
        sigma, masks = self.sigma * data.shape[-1], data.flatten(0, 1).contiguous()
        gradients = torch.as_tensor(self.sobel(masks)).as_subclass(torch.Tensor).reshape(2, *masks.shape)
        edges = GaussianSmooth(sigma, approx="sampled")(gradients.square().sum(dim=0).sqrt())
        edges = torch.as_tensor(edges).as_subclass(torch.Tensor).reshape(data.shape)
        return edges.amax(dim=1, keepdim=True).div_(_peak(sigma)).clamp_(max=1)


def _peak(sigma: float) -> float:
    # Across a step, Sobel's response sums to 8 and has a variance of its own of 1/4.
    return 8 / np.sqrt(2 * np.pi * (sigma**2 + 0.25))


def _sobel_magnitude(mask: np.ndarray) -> np.ndarray:
    # cv2.magnitude rounds by where its arrays lie in memory, so that a seed would not repeat a run.
    return np.sqrt(cv2.Sobel(mask, -1, 1, 0) ** 2 + cv2.Sobel(mask, -1, 0, 1) ** 2)


class BoundaryTruthd(Transform):
    """Adds `boundary`, the `BoundaryTruth` of `label`."""

    def __init__(self, *, sigma: float) -> None:
        self.boundary_of = BoundaryTruth(sigma=sigma)

    def __call__(self, data: Sample) -> Sample:
        return {**data, "boundary": self.boundary_of(data["label"])} if "label" in data else data
