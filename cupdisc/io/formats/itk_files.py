"""NRRD and MetaImage files. Only these load ITK, which takes seconds and imports torch."""

import ctypes
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from cupdisc.core.errors import PhotoError, is_out_of_memory
from cupdisc.core.paths import DETACHED_SUFFIXES, data_file_of, stem_of
from cupdisc.io.formats.decoded import Decoded, Header, as_rgb_bytes, one_picture, patient_axes

SUFFIXES = (".nrrd", ".mha", *DETACHED_SUFFIXES)

_ONE_AT_A_TIME = Lock()  # ITK loads its parts as they are first used, which threads may not do at once


def is_itk_file(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES)


def decode(path: Path) -> Decoded:
    values, header, _ = read_with_itk(path)
    return Decoded.in_full(as_rgb_bytes(values), header)


def read_with_itk(path: Path, prefix: str | None = None) -> tuple[np.ndarray, Header, dict[str, str]]:
    """A file's one picture as (height, width, channels), its geometry, and the fields with a prefix."""
    with _ONE_AT_A_TIME, _reachable(path) as name:
        import itk

        image_io = _image_io(path)
        try:
            image_io.SetFileName(name)
            image_io.ReadImageInformation()
            count = image_io.GetNumberOfDimensions()
            shape = [image_io.GetDimensions(axis) for axis in range(count)]
            # Without a header that says so, colours that come first look like an axis.
            first = int(count > 2 and shape[0] <= 4 < shape[2])
            one_picture(shape[first:], shape[0] if first else image_io.GetNumberOfComponents())
            stored = image_io.GetComponentTypeAsString(image_io.GetComponentType())
            kind = {"unsigned_char": itk.UC, "unsigned_short": itk.US, "short": itk.SS}.get(stored, itk.F)
            reader = itk.ImageFileReader[itk.VectorImage[kind, count]].New(FileName=name, ImageIO=image_io)
            reader.Update()
        except (RuntimeError, TypeError) as error:  # its text is ITK's source, and may quote the header
            if is_out_of_memory(error):
                raise
            raise PhotoError("the file is truncated or damaged, or holds no picture") from None
        width, height = shape[first : first + 2]
        values = itk.array_from_image(reader.GetOutput()).reshape(
            -1, height, width, shape[0] if first else image_io.GetNumberOfComponents()
        )
        directions = np.array([image_io.GetDirection(axis)[:3] for axis in (0, 1)])
        sides = (image_io.GetSpacing(first), image_io.GetSpacing(first + 1))
        header = Header.of_grid("" if first else patient_axes(directions), sides, millimetres=1)
        entries = image_io.GetMetaDataDictionary()
        fields = {key: entries[key] for key in entries.GetKeys() if prefix and key.startswith(prefix)}
    return values.transpose(1, 2, 0, 3).reshape(height, width, -1), header, fields


def encode_volume(picture: np.ndarray, suffix: str, *, like: Path | None = None) -> bytes:
    """A mask or an RGB picture as ITK writes a volume of the shape (width, height, 1), as NRRD or NIfTI.

    Args:
        like: a NIfTI, NRRD or MetaImage file of that shape, whose place in space it takes.
    """
    with _ONE_AT_A_TIME, _scratch() as folder:
        import itk

        image_io = (itk.NrrdImageIO if suffix.endswith(".nrrd") else itk.NiftiImageIO).New()
        image_io.SetCompressionLevel(1)
        volume = itk.image_from_array(np.ascontiguousarray(picture[np.newaxis]), is_vector=picture.ndim == 3)
        if like:
            _place_like(volume, like, picture.shape[1::-1])
        itk.imwrite(volume, str(file := folder / f"mask{suffix}"), compression=True, imageio=image_io)
        return file.read_bytes()


def _place_like(volume: Any, file: Path, size: tuple[int, ...]) -> None:
    import itk

    image_io = _image_io(file)
    with _reachable(file) as name:
        image_io.SetFileName(name)
        image_io.ReadImageInformation()
    axes = range(min(image_io.GetNumberOfDimensions(), 3))
    if (image_io.GetDimensions(0), image_io.GetDimensions(1)) != size:  # its colours come first, as an axis
        return
    spacing, origin, directions = np.ones(3), np.zeros(3), np.eye(3)
    for axis in axes:
        spacing[axis], origin[axis] = image_io.GetSpacing(axis), image_io.GetOrigin(axis)
        directions[: len(axes), axis] = image_io.GetDirection(axis)[:3]
    volume.SetSpacing(spacing)
    volume.SetOrigin(origin)
    volume.SetDirection(itk.matrix_from_array(directions))


def _image_io(file: Path) -> Any:
    import itk

    if not is_itk_file(file):
        return itk.NiftiImageIO.New()
    return (itk.MetaImageIO if file.suffix.lower() in (".mha", ".mhd") else itk.NrrdImageIO).New()


@contextmanager
def _reachable(path: Path) -> Iterator[str]:
    """A name for the file in ASCII, since on Windows ITK opens no other."""
    data = data_file_of(path)
    if path.suffix.lower() in DETACHED_SUFFIXES and not data:
        raise PhotoError("its pixels must be in one file beside it, under the name that it gives")
    if str(path).isascii():
        yield str(path)
        return
    with _scratch() as folder:
        if data:
            shutil.copyfile(data, folder / data.name)
        yield str(
            shutil.copyfile(path, folder / f"header{path.name.removeprefix(stem_of(path.name)).lower()}")
        )


@contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="cupdisc-") as folder:
        if sys.platform == "win32":  # it lies under the user's name, whose short form is ASCII
            short = ctypes.create_unicode_buffer(1024)
            ctypes.windll.kernel32.GetShortPathNameW(folder, short, len(short))
            folder = short.value or folder
        yield Path(folder)
