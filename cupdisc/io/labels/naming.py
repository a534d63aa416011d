"""What the names of files and folders say of them, in `images/` with `masks/` and in the public sets."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cupdisc.core.paths import stem_of

DISC_WORDS, CUP_WORDS = {"disc", "discs", "disk", "od"}, {"cup", "cups", "oc"}
MASK_WORDS = {
    *("mask", "masks", "label", "labels", "annotation", "annotations", "segmentations"),
    *("gt", "gts", "groundtruth", "groundtruths", "softmap", "contours", "expertssegmentations"),
}
_PHOTO_WORDS = {"image", "images", "photo", "photos", "fundusimages"}
# Elsewhere than beside `images/`, OD means a right eye.
_KINDS = (_PHOTO_WORDS | MASK_WORDS | DISC_WORDS | CUP_WORDS) - {"od"}

# What follows the photo's name in a mask's: _disc, -Cup-Avg, -1-Disc-T, _ODsegSoftmap, _cup_exp1, _mask, .seg
PLAIN_ENDING = re.compile(r"[-_. ](?:(?P<no_cup>no[-_. ]?cup)|mask|label|gt|seg|segmentation)$")
PART_ENDING = re.compile(r"(?:-1(?=-\w+-t$))?[-_. ](?P<part>dis[ck]|cup|od|oc)(?:segsoftmap|-avg|-t|_exp1)?$")


@dataclass(frozen=True)
class Named:
    """A file below a labelled folder."""

    path: Path
    top: Path

    @cached_property
    def stem(self) -> str:
        return plain(stem_of(self.path.name))

    @cached_property
    def folders(self) -> list[str]:
        return [plain(name) for name in self.path.parts[len(self.top.parts) : -1]]

    def place(self, key: str) -> tuple[str, ...]:
        """The folders that tell equal names apart, such as a patient's: those that name no kind of file."""
        return tuple(name for name in self.folders if name != key and not words(name) & _KINDS)

    @cached_property
    def readings(self) -> list[tuple[str, str, bool]]:
        """Each photo's name that a mask's may hold, longest first, with the part and the flag for no cup."""
        key, no_cup = self.stem, False
        readings = [(key, "", no_cup)]
        while ending := PLAIN_ENDING.search(key):
            key, no_cup = key[: ending.start()], no_cup or bool(ending["no_cup"])
            readings.append((key, "", no_cup))
        if ending := PART_ENDING.search(key):
            readings.append((key[: ending.start()], "cup" if ending["part"] in CUP_WORDS else "disc", no_cup))
        return readings


def plain(name: str) -> str:
    """A name as disks compare it that ignore case, or that store accents apart from their letters."""
    return unicodedata.normalize("NFC", name).casefold()


def words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+", name.lower()))
