"""The lists of files that the bundles' datasets read."""

import logging
import random
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import PathLike, Paths, as_paths, common_folder, name_from
from cupdisc.io.cases import Case, check_cases
from cupdisc.io.discovery import describe_passed_over, find_photos
from cupdisc.io.labels.layouts import camera_photos
from cupdisc.io.photo_table import PhotoTable
from cupdisc.io.splits import Splits
from cupdisc.study.labels import find_labelled, find_to_train
from custom_networks.transforms.sample import Sample

logger = logging.getLogger(__name__)


def photo_list(dataset_dir: Paths | None) -> list[Sample]:
    if not dataset_dir:
        raise CupdiscError("give the folder to read with --dataset_dir")
    others: list[Path] = []
    photos = find_photos(dataset_dir, others)
    if others:
        logger.warning("%s", describe_passed_over(others))
    return [{"name": name, "image": photo} for name, photo in photos.items()]


def labelled_list(dataset_dir: Paths | None, *, to_train: bool = True) -> list[Sample]:
    """The cases of labelled folders. `folder` numbers the folder that each came from."""
    if not dataset_dir:
        raise CupdiscError("there are no labelled photos: give their folder with --dataset_dir")
    folders = as_paths(dataset_dir)
    root = common_folder(folders)
    return [
        _as_sample(case) | {"name": name_from(root, folder / case.name), "folder": index}
        for index, folder in enumerate(folders)
        for case in (find_to_train if to_train else find_labelled)(folder)
    ]


def case_list(cases: Sequence[Case]) -> list[Sample]:
    return list(map(_as_sample, cases))


def _as_sample(case: Case) -> Sample:
    return {"name": case.name, "image": case.photo, "truth": case.labels, "no_cup": case.no_cup}


def unlabelled_list(target_dir: Paths | None, *, splits: PathLike | None) -> list[Sample]:
    """The photos of folders, or of their `images/` if any; with `splits`, only those in `train`."""
    samples = [
        {"image": photo, "folder": index}
        for index, folder in enumerate(as_paths(target_dir or []))
        for photo in camera_photos(folder).values()
    ]
    return in_split(samples, "train", splits) if samples else []


def in_split(samples: Sequence[Sample], split: str, splits: PathLike | None) -> list[Sample]:
    """The samples that the CSV file `splits` puts in a split; without a file, all of them."""
    if splits is None:
        return list(samples)
    return Splits(splits).choose(samples, split, photo_of=lambda sample: sample["image"])


def train_and_val(
    samples: Sequence[Sample],
    *,
    splits: PathLike | None,
    val_share: float,
    seed: int,
    count: int | None = None,
) -> dict[str, list[Sample]]:
    """Divide labelled samples as the CSV file `splits` says or, without one, at random.

    With `count`, both parts come from that many samples of `train`. A seed's smaller draws lie
    within its larger ones.
    """
    if splits is not None and count is None:
        return _checked({split: in_split(samples, split, splits) for split in ("train", "val")})
    samples = in_split(samples, "train", splits)
    count = len(samples) if count is None else count
    if count > len(samples):
        raise CupdiscError(f"{count} labels were asked for, but there are only {len(samples)} to train on")
    if count < 2:
        raise CupdiscError("training needs at least two labelled photos, since one is kept for validation")
    drawn = random.Random(seed).sample(samples, len(samples))[-count:]
    held_out = min(max(1, round(val_share * count)), count - 1)
    return _checked({"train": drawn[held_out:], "val": drawn[:held_out]})


def with_cups(cases: dict[str, list[Sample]]) -> dict[str, list[Sample]]:
    """The same cases, once every mask is known to outline a cup."""
    return _checked(cases, cups=True)


def to_score(samples: list[Sample]) -> list[Sample]:
    """The same samples, once every mask is known to be readable."""
    check_cases(_as_cases(samples), photos_too=False)
    return samples


def _checked(cases: dict[str, list[Sample]], *, cups: bool = False) -> dict[str, list[Sample]]:
    check_cases(_as_cases(chain(*cases.values())), cups=cups)
    return cases


def _as_cases(samples: Iterable[Sample]) -> list[Case]:
    return [
        Case(sample["name"], sample["image"], sample["truth"], sample.get("no_cup", False))
        for sample in samples
    ]


def unlabelled_pool(unlabelled_dir: Paths | None, *, splits: PathLike | None) -> list[Sample]:
    """As `unlabelled_list`, where training cannot do without."""
    if not unlabelled_dir:
        raise CupdiscError(
            "there are no unlabelled photos: give their folder with --unlabelled_dir, "
            "or add the overlay plain.json to train on the labels alone"
        )
    return unlabelled_list(unlabelled_dir, splits=splits)


def photos_to_adapt_to(target_dir: Paths | None, *, splits: PathLike | None) -> list[Sample]:
    if not target_dir:
        raise CupdiscError("there are no photos to adapt to: give their folder with --target_dir")
    return unlabelled_list(target_dir, splits=splits)


def fovea_list(
    dataset_dir: Paths | None, *, points: PathLike | None, splits: PathLike | None
) -> list[Sample]:
    """Upright photos, with the fovea of those that the table `points` has in `file`, `x` and `y`."""
    if not dataset_dir or not points:
        raise CupdiscError(
            "give upright photos with --dataset_dir, and a table of their foveas with --points"
        )
    samples = unlabelled_list(dataset_dir, splits=splits)
    photos = {str(sample["image"]): sample["image"] for sample in samples}
    across, down = (PhotoTable(Path(str(points)), axis).values_for(photos) for axis in "xy")
    try:
        places = {name: (float(across[name]), float(down[name])) for name in across.keys() & down.keys()}
    except ValueError as error:
        raise CupdiscError(f"{points} must give x and y as numbers: {error}") from None
    return [sample | {"fovea": places.get(str(sample["image"]))} for sample in samples]
