"""The truth for BEAL's boundary branch."""

import cv2
import numpy as np
import torch
from monai.transforms import Transform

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
        # Across a step, Sobel's response sums to 8 and has a variance of its own of 1/4.
        peak = 8 / np.sqrt(2 * np.pi * (sigma**2 + 0.25))
        edges = [
            cv2.GaussianBlur(_sobel_magnitude(mask), (0, 0), sigma) for mask in np.asarray(data, np.float32)
        ]
        return torch.from_numpy(np.max(edges, axis=0, keepdims=True)).div(peak).clamp(max=1)


def _sobel_magnitude(mask: np.ndarray) -> np.ndarray:
    # cv2.magnitude rounds by where its arrays lie in memory, so that a seed would not repeat a run.
    return np.sqrt(cv2.Sobel(mask, -1, 1, 0) ** 2 + cv2.Sobel(mask, -1, 0, 1) ** 2)


class BoundaryTruthd(Transform):
    """Adds `boundary`, the `BoundaryTruth` of `label`."""

    def __init__(self, *, sigma: float) -> None:
        self.boundary_of = BoundaryTruth(sigma=sigma)

    def __call__(self, data: Sample) -> Sample:
        return {**data, "boundary": self.boundary_of(data["label"])} if "label" in data else data
