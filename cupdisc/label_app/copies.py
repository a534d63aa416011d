"""The copies of photos and masks that viewers get."""

import hashlib
import io
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from cupdisc.core.atomic import atomic_write
from cupdisc.core.fingerprint import digest, fingerprint
from cupdisc.io.folders import LABELS
from cupdisc.io.formats import decode, itk_files, nifti

COPIES = f"{LABELS}/.copies"


class Copies:
    """They lie among the studies, so that no end of the server leaves a patient's photo anywhere else."""

    def __init__(self, studies: Path) -> None:
        (studies / COPIES).mkdir(parents=True, exist_ok=True)
        self._folder = TemporaryDirectory(dir=studies / COPIES, ignore_cleanup_errors=True)
        self.folder = Path(self._folder.name)

    def of_photo(self, image_id: str, photo: Path) -> Path:
        """On the masks' own grid, and alone in a folder.

        Given the file itself, 3D Slicer would ignore its orientation, take its dots per inch for a spacing,
        and stack it with its numbered neighbours.
        """
        copy = self.folder / fingerprint([photo]) / copy_name(image_id, photo)
        if not copy.is_file():
            pixels, content = decode(photo, np.inf).pixels, io.BytesIO()
            if geometry_of(photo):
                content.write(itk_files.encode_volume(pixels, ".nrrd", like=photo))
            else:
                Image.fromarray(pixels).save(content, "PNG", compress_level=1)
            atomic_write(copy, content.getvalue())
        return copy


def geometry_of(photo: Path) -> Path | None:
    """A volume keeps its place in space, since the viewer that uploaded it still shows it there."""
    return photo if nifti.is_nifti(photo) or itk_files.is_itk_file(photo) else None


def copy_name(image_id: str, photo: Path) -> str:
    """No two photos share one: on another machine, 3D Slicer keeps its downloads by this name."""
    readable = re.sub(r"[^\w-]+", "_", image_id)[-60:]
    return f"{readable}-{digest(ascii(image_id).encode())[:8]}{'.nrrd' if geometry_of(photo) else '.png'}"


def checksum_of(copy: Path) -> str:
    return f"SHA256:{hashlib.sha256(copy.read_bytes()).hexdigest()}"
