"""The lists of files that the bundles' datasets read."""

import os
import random
from collections.abc import Sequence

from cupdisc.cases import Splits, find_cases
from cupdisc.errors import CupdiscError
from cupdisc.files import PathLike, Paths, as_paths, find_photos
from custom_networks.transforms.sample import Sample


def photo_list(dataset_dir: Paths | None) -> list[Sample]:
    photos = find_photos(_required(dataset_dir))
    return [{"name": name, "image": photo} for name, photo in photos.items()]


def labelled_list(dataset_dir: Paths | None) -> list[Sample]:
    """The cases of labelled folders. `folder` numbers the folder that each came from."""
    folders = as_paths(_required(dataset_dir))
    root = os.path.commonpath(folders)
    return [
        {
            "name": (folder.relative_to(root) / case.name).as_posix(),
            "image": case.photo,
            "truth": case.labels,
            "folder": index,
        }
        for index, folder in enumerate(folders)
        for case in find_cases(folder)
    ]


def unlabelled_list(target_dir: Paths | None, *, splits: PathLike | None) -> list[Sample]:
    """The photos of folders, or of their `images/` if any; with `splits`, only those in `train`."""
    samples = [
        {"image": photo, "folder": index}
        for index, folder in enumerate(as_paths(target_dir or []))
        for photo in find_photos(folder / "images" if (folder / "images").is_dir() else folder).values()
    ]
    return in_split(samples, "train", splits) if samples else []


def in_split(samples: Sequence[Sample], split: str, splits: PathLike | None) -> list[Sample]:
    """The samples that the CSV file `splits` puts in a split; without a file, all of them."""
    if splits is None:
        return list(samples)
    return Splits(splits).choose(samples, split, photo_of=lambda sample: sample["image"])


def train_and_val(
    samples: Sequence[Sample], *, splits: PathLike | None, val_share: float, seed: int
) -> dict[str, list[Sample]]:
    """Divide labelled samples as the CSV file `splits` says or, without one, at random."""
    if splits is not None:
        return {split: in_split(samples, split, splits) for split in ("train", "val")}
    if len(samples) < 2:
        raise CupdiscError("training needs at least two labelled photos, since one is kept for validation")
    shuffled = random.Random(seed).sample(samples, len(samples))
    count = min(max(1, round(val_share * len(samples))), len(samples) - 1)
    return {"train": shuffled[count:], "val": shuffled[:count]}


def _required(dataset_dir: Paths | None) -> Paths:
    if not dataset_dir:
        raise CupdiscError("give the folder to read with --dataset_dir")
    return dataset_dir
