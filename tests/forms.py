"""One picture, saved in each way that cameras, archives and editors save it."""

import io

import cv2
import nibabel
import numpy as np
import pydicom
import tifffile
from PIL import ExifTags, Image
from pydicom import uid
from pydicom.encaps import encapsulate

PATIENT = {
    "PatientName": "Quixote^Dulcinea",
    "PatientID": "ZX81NHS",
    "PatientBirthDate": "19470229",
    "InstitutionName": "Tobosoclinic",
}
# For each EXIF orientation, what a camera stores of an upright picture.
STORED = {
    2: lambda pixels: pixels[:, ::-1],
    3: lambda pixels: pixels[::-1, ::-1],
    4: lambda pixels: pixels[::-1],
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: lambda pixels: np.rot90(pixels),
    7: lambda pixels: pixels[::-1, ::-1].swapaxes(0, 1),
    8: lambda pixels: np.rot90(pixels, -1),
}


def encoded(pixels, image_format, mode="RGB", **options):
    content = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(content, image_format, **options)
    return content.getvalue()


def turned(pixels, image_format, orientation, **options):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return encoded(STORED[orientation](pixels), image_format, exif=exif, **options)


def deep(pixels, bits):
    return (pixels / 255 * (2**bits - 1)).round().astype(np.uint16)


def by_opencv(values, suffix):
    return cv2.imencode(suffix, values[..., ::-1])[1].tobytes()


def tiff(values, **options):
    content = io.BytesIO()
    tifffile.imwrite(content, values, photometric="rgb", **options)
    return content.getvalue()


def ppm(values, largest):
    return f"P6 {values.shape[1]} {values.shape[0]} {largest}\n".encode() + values.astype(">u2").tobytes()


def dicom(values, content=None, *, colours="RGB", syntax=uid.ExplicitVRLittleEndian, **tags):
    """An ophthalmic photograph with the size and type of `values`, and their bytes or `content`."""
    data = pydicom.Dataset()
    data.file_meta = pydicom.dataset.FileMetaDataset()
    data.file_meta.TransferSyntaxUID = syntax
    data.SOPClassUID, data.SOPInstanceUID = uid.OphthalmicPhotography8BitImageStorage, "1.2.3"
    data.Rows, data.Columns, data.SamplesPerPixel = np.atleast_3d(values).shape
    data.PhotometricInterpretation, data.PlanarConfiguration, data.PixelRepresentation = colours, 0, 0
    data.BitsAllocated = data.BitsStored = 8 * values.itemsize
    data.update(PATIENT | tags)
    data.HighBit = data.BitsStored - 1
    content = content or values.tobytes()
    data.PixelData = encapsulate([content]) if syntax.is_compressed else content
    file = io.BytesIO()
    if pydicom.__version__ < "3":  # which MONAI Label needs
        data.is_little_endian, data.is_implicit_VR = True, syntax.is_implicit_VR
        data.save_as(file, write_like_original=False)
    else:
        data.save_as(file, enforce_file_format=True)
    return file.getvalue()


def nifti(volume, affine=None, unit="unknown"):
    image = nibabel.Nifti1Image(volume, np.eye(4) if affine is None else affine)
    image.header.set_xyzt_units(unit)
    image.header["descrip"] = PATIENT["PatientName"]
    return image.to_bytes()


def rgb24(pixels):
    return np.ascontiguousarray(pixels.swapaxes(0, 1)).view([(name, "u1") for name in "RGB"])


def with_hidden_surround(pixels):
    """The black surround is transparent, and white beneath."""
    black = (pixels == 0).all(axis=2, keepdims=True)
    return np.dstack([np.where(black, np.uint8(255), pixels), ~black * np.uint8(255)])


def with_palette(pixels):
    content = io.BytesIO()
    Image.fromarray(pixels).quantize(method=Image.Quantize.MEDIANCUT).save(content, "PNG")
    return content.getvalue()


def ybr(pixels):
    return np.asarray(Image.fromarray(pixels).convert("YCbCr"))


LOSSLESS = {
    "plain.bmp": lambda p: encoded(p, "BMP"),
    "plain.ppm": lambda p: encoded(p, "PPM"),
    "lzw.TIFF": lambda p: encoded(p, "TIFF", compression="tiff_lzw"),
    "lossless.webp": lambda p: encoded(p, "WEBP", lossless=True, method=0, quality=0),
    "really a png.JPG": lambda p: encoded(p, "PNG", compress_level=1),
    "png without extension": lambda p: encoded(p, "PNG", compress_level=1),
    "alpha.png": lambda p: encoded(with_hidden_surround(p), "PNG", "RGBA", compress_level=1),
    "empty alpha.tif": lambda p: encoded(np.dstack([p, p[..., 0] * 0]), "TIFF", "RGBA"),
    "cmyk.tif": lambda p: encoded(p, "TIFF", "CMYK"),
    **{f"turned {n}.png": lambda p, n=n: turned(p, "PNG", n, compress_level=1) for n in STORED},
    "turned.tif": lambda p: turned(p, "TIFF", 6),
    "turned.webp": lambda p: turned(p, "WEBP", 8, lossless=True, method=0, quality=0),
    **{f"{n} bits.png": lambda p, n=n: by_opencv(deep(p, n), ".png") for n in (8, 12, 16)},
    **{f"{n} bits.tif": lambda p, n=n: by_opencv(deep(p, n), ".tif") for n in (12, 16)},
    "16 bits turned.tif": lambda p: tiff(deep(STORED[6](p), 16), extratags=[(274, "H", 1, 6)]),
    "16 bits in planes.tif": lambda p: tiff(
        deep(STORED[8](p), 16).transpose(2, 0, 1), planarconfig="separate", extratags=[(274, "H", 1, 8)]
    ),
    "12 bits big-endian.tif": lambda p: tiff(deep(p, 12), byteorder=">"),
    "12 bits.ppm": lambda p: ppm(deep(p, 12), 4095),
    "12 in 16 bits.ppm": lambda p: ppm(deep(p, 12), 65535),
    "rgb.dcm": dicom,
    "眼 IM0001": dicom,
    "1.2.840.113.7": lambda p: dicom(p, syntax=uid.ImplicitVRLittleEndian),
    "planes.DCM": lambda p: dicom(p, p.transpose(2, 0, 1).tobytes(), PlanarConfiguration=1),
    "12 bits.dcm": lambda p: dicom(deep(p, 12), BitsStored=12),
    "jpeg 2000.dcm": lambda p: dicom(
        p, encoded(p, "JPEG2000", no_jp2=True, mct=1), colours="YBR_RCT", syntax=uid.JPEG2000Lossless
    ),
    "rgb24.nii": lambda p: nifti(rgb24(p)),
    "channels.nii": lambda p: nifti(p.swapaxes(0, 1)),
    "vector.nii": lambda p: nifti(p.swapaxes(0, 1)[:, :, None, None] / np.float32(255)),
}
LOSSY = {
    "plain.Jpeg": lambda p: encoded(p, "JPEG", quality=95),
    "progressive.jpg": lambda p: encoded(p, "JPEG", quality=95, progressive=True),
    "turned.jpg": lambda p: turned(p, "JPEG", 6, quality=95),
    "cmyk.jpg": lambda p: encoded(p, "JPEG", "CMYK", quality=95),
    "plain.webp": lambda p: encoded(p, "WEBP", quality=95, method=0),
    "palette.png": with_palette,
    "ybr.dcm": lambda p: dicom(ybr(p), colours="YBR_FULL"),
    "jpeg.dcm": lambda p: dicom(
        p, encoded(p, "JPEG", quality=95, subsampling=1), colours="YBR_FULL_422", syntax=uid.JPEGBaseline8Bit
    ),
    "jpeg called rgb.dcm": lambda p: dicom(p, encoded(p, "JPEG", quality=95), syntax=uid.JPEGBaseline8Bit),
}
