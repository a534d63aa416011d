"""One picture, saved in each way that cameras, archives and editors save it."""

import io

import cv2
import imagecodecs
import nibabel
import nrrd
import numpy as np
import pillow_heif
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


def pages(*pictures):
    content = io.BytesIO()
    with tifffile.TiffWriter(content) as writer:
        for picture, options in pictures:
            writer.write(picture, photometric="rgb", metadata=None, **options)
    return content.getvalue()


def heic(pixels):
    content = io.BytesIO()
    pillow_heif.from_pillow(Image.fromarray(pixels)).save(
        content, quality=95, enc_params={"preset": "ultrafast"}
    )
    return content.getvalue()


def as_nrrd(volume, **header):
    content = io.BytesIO()
    nrrd.write(content, volume, {"encoding": "raw"} | header)
    return content.getvalue()


def meta_image(pixels, data_file="LOCAL", **fields):
    lines = {"ObjectType": "Image", "NDims": 2, "DimSize": "{1} {0}".format(*pixels.shape), **fields}
    lines |= {"ElementNumberOfChannels": 3, "ElementType": "MET_UCHAR", "ElementDataFile": data_file}
    header = "".join(f"{name} = {value}\n" for name, value in lines.items()).encode()
    return header + pixels.tobytes() * (data_file == "LOCAL")


def run_lengths(values):
    """DICOM's RLE, in literal runs: a segment for each byte of each channel, the high one first."""
    planes = values.astype(values.dtype.newbyteorder(">")).view(np.uint8).reshape(-1, 3 * values.itemsize).T
    segments = [
        b"".join(
            bytes([len(run) - 1]) + run.tobytes() for run in np.split(plane, range(128, len(plane), 128))
        )
        for plane in planes
    ]
    segments = [segment + bytes(len(segment) % 2) for segment in segments]
    starts = np.cumsum([64, *map(len, segments[:-1])])
    return np.array([len(segments), *starts, *[0] * (15 - len(segments))], "<u4").tobytes() + b"".join(
        segments
    )


def unmarked_jpeg(pixels):
    """Its planes are red, green and blue, and no marker says so."""
    content = io.BytesIO()
    Image.frombytes("YCbCr", pixels.shape[1::-1], pixels.tobytes()).save(
        content, "JPEG", quality=95, subsampling=0
    )
    return content.getvalue()[:2] + content.getvalue()[20:]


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
    **{f"{n} bits.png": lambda p, n=n: by_opencv(deep(p, n), ".png") for n in (8, 10, 12, 14, 16)},
    **{f"{n} bits.tif": lambda p, n=n: by_opencv(deep(p, n), ".tif") for n in (10, 12, 14, 16)},
    "16 bits turned.tif": lambda p: tiff(deep(STORED[6](p), 16), extratags=[(274, "H", 1, 6)]),
    "16 bits in planes.tif": lambda p: tiff(
        deep(STORED[8](p), 16).transpose(2, 0, 1), planarconfig="separate", extratags=[(274, "H", 1, 8)]
    ),
    "12 bits big-endian.tif": lambda p: tiff(deep(p, 12), byteorder=">"),
    "floats.tif": lambda p: tiff(p / np.float32(255)),
    "packed floats.tif": lambda p: tiff(p / np.float32(255), compression="zlib"),
    "thumbnail first.tif": lambda p: pages((p[::8, ::8], {}), (p, {})),
    "16 bits after a thumbnail.tif": lambda p: pages(
        (p[::8, ::8], {}), (deep(p, 16), {"compression": "zlib"})
    ),
    "below a thumbnail.tif": lambda p: pages((p[::8, ::8], {"subifds": 1, "subfiletype": 1}), (p, {})),
    "lossless.jp2": lambda p: encoded(p, "JPEG2000"),
    "plain.mha": meta_image,
    "眼.nrrd": lambda p: as_nrrd(p.T, kinds=["RGB-color", "domain", "domain"]),
    "colours first.nrrd": lambda p: as_nrrd(deep(p, 12).T),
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
    "wide field.dcm": lambda p: dicom(p, SOPClassUID="1.2.840.10008.5.1.4.1.1.77.1.5.5"),
    "16 bits in runs.dcm": lambda p: dicom(deep(p, 16), run_lengths(deep(p, 16)), syntax=uid.RLELossless),
    "deflated.dcm": lambda p: dicom(p, syntax=uid.DeflatedExplicitVRLittleEndian),
    "lossless jpeg.dcm": lambda p: dicom(
        deep(p, 12),
        imagecodecs.jpeg8_encode(deep(p, 12), lossless=True, bitspersample=12),
        syntax=uid.JPEGLosslessSV1,
        BitsStored=12,
    ),
    "jpeg-ls.dcm": lambda p: dicom(p, imagecodecs.jpegls_encode(p), syntax=uid.JPEGLSLossless),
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
    "phone.HEIC": heic,
    "plain.avif": lambda p: encoded(p, "AVIF", quality=95, speed=10),
    "with a preview.mpo": lambda p: encoded(
        p, "MPO", quality=95, save_all=True, append_images=[Image.new("RGB", (1, 1))]
    ),
    "palette.gif": lambda p: encoded(p, "GIF", "RGB"),
    "rgb jpeg.dcm": lambda p: dicom(p, unmarked_jpeg(p), syntax=uid.JPEGBaseline8Bit),
    "palette.png": with_palette,
    "ybr.dcm": lambda p: dicom(ybr(p), colours="YBR_FULL"),
    "jpeg.dcm": lambda p: dicom(
        p, encoded(p, "JPEG", quality=95, subsampling=1), colours="YBR_FULL_422", syntax=uid.JPEGBaseline8Bit
    ),
    "jpeg called rgb.dcm": lambda p: dicom(p, encoded(p, "JPEG", quality=95), syntax=uid.JPEGBaseline8Bit),
}
