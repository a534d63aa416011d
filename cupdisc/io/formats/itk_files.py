"""Reading through ITK, for DICOM and NRRD.

SimpleITK is its binding here, since the `itk` package imports torch, and takes four seconds to load.
"""

from pathlib import Path

import numpy as np

from cupdisc.core.errors import PhotoError
from cupdisc.io.formats.decoded import check_size


def read_with_itk(path: Path, image_io: str, keys: list[str]) -> tuple[np.ndarray, dict[str, str]]:
    """A file's one picture, as (height, width, channels), and those of `keys` that its header has."""
    import SimpleITK

    reader = SimpleITK.ImageFileReader()
    reader.SetImageIO(image_io)
    reader.SetFileName(str(path))
    try:
        reader.ReadImageInformation()
        width, height, *others = reader.GetSize()
        check_size(width, height, int(np.prod(others)))
        values = SimpleITK.GetArrayFromImage(reader.Execute())
    except RuntimeError:  # its text is a line of ITK's source, and may quote the header
        raise PhotoError("the file is truncated or damaged, or holds no picture") from None
    fields = {key: reader.GetMetaData(key).strip(" \0") for key in keys if reader.HasMetaDataKey(key)}
    return values.reshape(height, width, -1), fields
