"""RIM-ONE r3 in its own layout, as a labelled folder."""

import random
from pathlib import Path

from PIL import Image

from cupdisc.core.errors import CupdiscError
from cupdisc.io.discovery import images_in
from cupdisc.io.labels import read_label
from cupdisc.io.tables import write_table

# Of the 159 photos, the paper tests on 60, but does not say which.
TEST_SHARE = 60 / 159
VAL_SHARE = 10 / 159


def prepare(original: Path, folder: Path) -> None:
    """Write the left half of each stereo photo, its mask, and `splits.csv`.

    Both eyes of a number, such as `N-1-L` and `N-1-R`, get the same split.
    """
    if (folder / "splits.csv").is_file():
        return
    files = {file.name: file for file in images_in(original)}
    photos = {file.stem: file for file in files.values() if file.suffix.lower() == ".jpg"}
    masks = {name: [files.get(f"{name}-{part}-Avg.png") for part in ("Disc", "Cup")] for name in photos}
    if not photos or (lacking := [name for name in photos if None in masks[name]]):
        raise CupdiscError(
            f"{original} must hold photos such as N-1-L.jpg, each with N-1-L-Disc-Avg.png and "
            "N-1-L-Cup-Avg.png" + (f"; these lack one: {', '.join(lacking)}" if photos else "")
        )
    for part in ("images", "masks"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for name, file in photos.items():
        with Image.open(file) as stereo:
            left = (0, 0, stereo.width // 2, stereo.height)
            stereo.crop(left).save(folder / "images" / f"{name}.png", compress_level=1)
        label = read_label([mask for mask in masks[name] if mask], None)
        Image.fromarray(label).crop(left).save(folder / "masks" / f"{name}.png")

    patients = sorted({_patient(name) for name in photos})
    random.Random(0).shuffle(patients)
    tested, validated = (max(round(share * len(patients)), 1) for share in (TEST_SHARE, VAL_SHARE))
    splits = dict(zip(patients, ["test"] * tested + ["val"] * validated, strict=False))
    rows = ({"file": f"images/{name}.png", "split": splits.get(_patient(name), "train")} for name in photos)
    write_table(folder / "splits.csv", ["file", "split"], rows)


def _patient(name: str) -> str:
    return name.rpartition("-")[0]
