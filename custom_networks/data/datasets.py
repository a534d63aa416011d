"""Datasets and samplers."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch
from monai.data import Dataset
from torch.utils.data import RandomSampler, Sampler, WeightedRandomSampler
from tqdm import tqdm

from cupdisc.core.errors import CupdiscError, PhotoError
from cupdisc.core.threads import map_in_threads
from custom_networks.transforms.sample import Sample

logger = logging.getLogger(__name__)


class ThreadedDataset(Dataset):
    """Gives each core one of a batch's photos. The transform must not be random."""

    def __getitems__(self, indices: Sequence[int]) -> list[Sample]:
        return list(map_in_threads(self._transform, indices))


class PatchDataset(Dataset):
    """Runs `load` on every sample once, before training starts, and `transform` at each draw.

    Unlabelled photos that cannot be used are left out. Labelled ones are errors, reported together.
    """

    def __init__(
        self, data: Sequence[Sample], *, load: Callable[[Sample], Sample], transform: Callable
    ) -> None:
        def try_load(sample: Sample) -> Sample | CupdiscError:
            try:
                return {**load(sample), "folder": sample.get("folder", 0)}
            except CupdiscError as error:
                return CupdiscError(f"{sample['image']}: {error}") if isinstance(error, PhotoError) else error

        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            results = list(
                tqdm(
                    pool.map(try_load, data), "Loading", total=len(data), unit="photo", disable=None, delay=2
                )
            )
        loaded = [result for result in results if isinstance(result, dict)]
        problems = [str(result) for result in results if isinstance(result, CupdiscError)]
        if problems and (not loaded or "truth" in data[0]):
            raise CupdiscError("these files cannot be trained on:\n" + "\n".join(problems))
        if problems:
            logger.warning(
                "Left out %d of %d unlabelled photos, such as %s", len(problems), len(data), problems[0]
            )
        super().__init__(loaded, transform)


class FolderSampler(WeightedRandomSampler):
    """Draws a folder by its share, then a photo from it, so that a small set is not drowned by a large one.

    Args:
        shares: one weight for each folder; by default they are equal.
    """

    def __init__(self, dataset: Dataset, *, count: int, shares: Sequence[float] | None = None) -> None:
        folders = [sample["folder"] for sample in dataset.data]
        if shares is not None and len(shares) <= max(folders):
            raise CupdiscError(f"there are {max(folders) + 1} folders, but only {len(shares)} shares")
        sizes = Counter(folders)
        super().__init__([(shares[folder] if shares else 1) / sizes[folder] for folder in folders], count)


def photo_sampler(dataset: Dataset, *, count: int, shares: Sequence[float] | None = None) -> Sampler:
    """Draws every photo equally often or, with `shares`, as `FolderSampler` does."""
    if shares is None:
        return RandomSampler(dataset, num_samples=count)
    return FolderSampler(dataset, count=count, shares=shares)
