"""Generated pictures with known answers, and stand-ins for networks that can read them."""

import csv
import os
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from cupdisc.analysis.uncertainty import UncertaintyBand
from cupdisc.cli import main
from cupdisc.core.detection import Detection
from cupdisc.core.geometry import Window, crop, ellipse_window
from cupdisc.core.outlines import Outlines
from cupdisc.inference.locator import Locator
from cupdisc.inference.model_folder import DEFAULT_MODEL, find_model
from cupdisc.inference.segmentation import PhotoContext, Segmentation
from cupdisc.inference.settings import Settings
from cupdisc.io.formats.decoded import Header

BUNDLE = find_model(DEFAULT_MODEL)
SETTINGS = Settings.read(BUNDLE)
SMALL = {"crop_size": 64, "locator_size": 64, "network": {"encoder_channels": 96}}
SVAE_BUNDLE = find_model("svae_cup_seg")
SVAE_SETTINGS = Settings.read(SVAE_BUNDLE)

# Background, rim and cup. Green rises at the disc's edge, and blue at the cup's.
COLOURS = np.array([(150, 60, 30), (220, 160, 30), (250, 160, 190)], np.uint8)


def ellipse(shape, centre, radii):
    """The pixels whose centres lie in an ellipse; `centre` and `radii` are (x, y)."""
    y, x = np.ogrid[: shape[0], : shape[1]]
    return ((x + 0.5 - centre[0]) / radii[0]) ** 2 + ((y + 0.5 - centre[1]) / radii[1]) ** 2 <= 1


def eye_mask(shape=(300, 400), centre=(250, 120), disc=(40, 50), cup=(12, 35)):
    """By default not square, off centre, and with a tall cup: vCDR 0.7 and hCDR 0.3."""
    return ellipse(shape, centre, disc).astype(np.uint8) + ellipse(shape, centre, cup)


def paint(mask):
    return COLOURS[mask]


def read_colours(pixels):
    """A stand-in for the segmenter on painted pictures."""
    return np.stack([pixels[..., 1] - np.float32(110), pixels[..., 2] - np.float32(110)]) / 8


def colour_locator():
    return Locator(lambda pixels: read_colours(pixels)[:1], SETTINGS)


def segmentation_of(mask, picture=None):
    """A result with these outlines, of which the networks are sure."""
    disc = ellipse_window(mask > 0)
    window, sure = Window.around(mask.shape), UncertaintyBand(0, 0)
    pixels = crop(paint(mask) if picture is None else picture, window, 256)
    context = PhotoContext(Detection(disc, 1), 0, Header())
    return Segmentation(Outlines.of_mask(mask), pixels, window, context, sure, sure, SETTINGS)


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    return file


def cupdisc_command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def save(pixels, file, **options):
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(file, **options)
    return file


def labelled_folder(folder, count, seed=0):
    """Painted eyes of many sizes and places, with masks."""
    random = np.random.default_rng(seed)
    for index in range(count):
        disc = random.uniform(26, 34, 2)
        mask = eye_mask(
            (120, 150), random.uniform((55, 50), (95, 70)), disc, disc * random.uniform(0.3, 0.8, 2)
        )
        save(paint(mask), folder / "images" / f"eye{index}.png")
        save(mask, folder / "masks" / f"eye{index}.png")
    return folder


def dice(first, second):
    return 2 * np.sum(first & second) / (np.sum(first) + np.sum(second))


def read_rows(file):
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def finish(workflow):
    """Run a bundle's workflow to its end, and give the parser that holds what it built."""
    workflow.run()
    workflow.finalize()
    return workflow.parser


def path_in(variable):
    """The path that an environment variable names. Without it, the test is skipped."""
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable]).resolve()
