"""Hard and spoiled copies of a photo, for scoring. They share no code with those that training sees."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from cupdisc.core.geometry import Window


def hard_pictures(photo: np.ndarray, disc: Window) -> Iterator[tuple[str, np.ndarray, Window | None]]:
    """Each with where its disc is; None where it must not be `ok`. The photo is a whole one."""
    height, width = photo.shape[:2]
    rows, columns = np.mgrid[:height, :width].astype(float)
    from_disc = np.atleast_3d(np.hypot(columns - disc.x, rows - disc.y)) / disc.side
    from_middle = np.atleast_3d(np.hypot(columns - width / 2, rows - height / 2)) / width
    lit = photo.max(axis=2, keepdims=True) > 15

    glow = 0.75 / (1 + (from_middle / 0.3) ** 8)
    yield (
        "Glow in a dark ring",
        _bytes((255 - (255 - photo) * (1 - glow * (1, 0.9, 0.6))) * (0.3 + glow) * lit),
        disc,
    )

    smooth = np.asarray(Image.fromarray(photo).filter(ImageFilter.GaussianBlur(disc.side / 12)), float) + 1
    around = np.median(photo[(abs(from_disc - 0.9) < 0.15)[..., 0] & lit[..., 0]], axis=0)
    dull = photo * (around / smooth) ** np.clip(4 - 5 * from_disc, 0, 1)
    reflex = 170 * np.exp(-((np.hypot(columns - width + disc.x, rows - 0.4 * height) / disc.side / 0.6) ** 4))
    yield "A dull disc beside a reflex", _bytes((dull + reflex[..., np.newaxis]) * lit), disc

    yield "A wide field in false colour", *_wide_field(photo, disc, lit)
    toward_edge = (columns - disc.x) * np.sign(disc.x - width / 2)
    yield "A disc that the mask cuts", photo * (toward_edge < 0.25 * disc.side)[..., np.newaxis], None
    yield "A panel of four", np.tile(photo, (2, 2, 1)), None
    yield "Red and blue swapped", photo[..., ::-1], None
    start = round(disc.x + disc.side) if disc.x < width / 2 else 0
    yield "No disc", photo[:, start : width if start else round(disc.x - disc.side)], None


def _wide_field(photo: np.ndarray, disc: Window, lit: np.ndarray) -> tuple[np.ndarray, Window]:
    width, height = round(25 * disc.side), round(18 * disc.side)
    left, top = (width - photo.shape[1]) // 2, (height - photo.shape[0]) // 2
    # The periphery is the photo's own upper arcade, enlarged.
    box = (0.25 * photo.shape[1], 0.1 * photo.shape[0], 0.75 * photo.shape[1], 0.3 * photo.shape[0])
    field = Image.fromarray(photo).resize((width, height), box=box)
    cover = Image.fromarray(lit[..., 0] * np.uint8(255)).filter(ImageFilter.GaussianBlur(disc.side / 5))
    field.paste(Image.fromarray(photo), (left, top), cover.point(lambda level: max(2 * level - 255, 0)))
    pen = ImageDraw.Draw(field)
    for lid in ((-0.75, 0.13), (0.9, 1.8)):
        pen.ellipse((-0.2 * width, lid[0] * height, 1.2 * width, lid[1] * height), fill=(170, 140, 110))
    for x in range(0, width, width // 30):
        pen.line(
            (x, 0.1 * height, 0.9 * x + 0.05 * width, (0.2 + x % 7 / 60) * height), 0, round(disc.side / 8)
        )
    return _bytes(np.asarray(field) * (0.7, 1.1, 0)), Window(left + disc.x, top + disc.y, disc.side)


def spoiled_copies(photo: np.ndarray, diameter: float) -> Iterator[tuple[str, np.ndarray]]:
    """Three degrees of each fault, of a picture with its disc in the middle."""
    image, random = Image.fromarray(photo), np.random.default_rng(int(photo.sum()))
    rows, columns = (np.indices(photo.shape[:2]).T - np.divide(photo.shape[:2], 2)).T / diameter
    for degree in (1, 2, 3):
        soft = image.filter(ImageFilter.GaussianBlur(0.006 * degree * diameter))
        yield (
            "Haze",
            np.asarray(Image.blend(soft, Image.new("RGB", image.size, (200, 170, 140)), 0.27 * degree)),
        )
        yield "Blur", np.asarray(image.filter(ImageFilter.BoxBlur(0.025 * degree * diameter)))
        x, y = random.normal(0, 0.3, 2)
        yield (
            "Glare",
            _bytes(photo + (70 * degree / (1 + ((columns - x) ** 2 + (rows - y) ** 2) / 0.2))[..., None]),
        )
        yield "Noise", _bytes(random.poisson(photo / degree**2 / 1.5) * degree**2 * 1.5)
        yield "Overexposure", np.asarray(ImageEnhance.Brightness(image).enhance(1 + 0.5 * degree))
        yield "Darkness", np.asarray(ImageEnhance.Brightness(image).enhance(0.45**degree))
        image.save(file := io.BytesIO(), "JPEG", quality=(20, 10, 5)[degree - 1])
        yield "Compression", np.asarray(Image.open(file))
        factor = (60, 40, 25)[degree - 1] / diameter
        yield (
            "Few pixels",
            np.asarray(image.resize((round(factor * image.width), round(factor * image.height)))),
        )


def _bytes(levels: np.ndarray) -> np.ndarray:
    return levels.clip(0, 255).astype(np.uint8)
