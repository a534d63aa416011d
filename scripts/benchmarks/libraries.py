"""Time the region properties that cupdisc takes from OpenCV beside scikit-image's, on Drishti-GS."""

import subprocess
import sys
import time
from pathlib import Path

import click
import numpy as np
from scipy.ndimage import binary_fill_holes
from skimage.measure import label, regionprops

from cupdisc.analysis.measurements import Extent
from cupdisc.core.geometry import ellipse_window
from cupdisc.core.outlines import Outlines, largest_component
from cupdisc.inference.model import load_model
from cupdisc.inference.model_folder import DEFAULT_MODEL
from scripts.research_data import cases_in, data_option


def with_opencv(region: np.ndarray) -> tuple[float, ...]:
    """The height, area, centroid and long axis of a region's largest piece."""
    piece = largest_component(region)
    extent, _ = Extent.both(Outlines(piece, piece, 0, 0, region.shape))
    ellipse = ellipse_window(piece)
    return extent.height, extent.area, ellipse.x, ellipse.y, ellipse.side


def with_scikit_image(region: np.ndarray) -> tuple[float, ...]:
    largest = max(regionprops(label(binary_fill_holes(region))), key=lambda piece: piece.area)
    (top, _, bottom, _), (y, x) = largest.bbox, largest.centroid
    return bottom - top, largest.area, x + 0.5, y + 0.5, largest.axis_major_length


@click.command(help=__doc__)
@data_option
def main(data: Path) -> None:
    model = load_model(DEFAULT_MODEL)
    photos = [model.segment(case.photo).outlines for case in cases_in(data, "drishti/train", "train")]
    for properties in (with_opencv, with_scikit_image):
        start = time.perf_counter()
        for outlines in photos:
            properties(outlines.disc), properties(outlines.cup)
        click.echo(
            f"{properties.__name__}: {1000 * (time.perf_counter() - start) / len(photos):.1f} ms a photo"
        )
    timed = "import time, cupdisc\nt = time.time()\nfrom skimage.measure import label\nprint(time.time() - t)"
    click.echo(
        f"Importing scikit-image: {float(subprocess.check_output([sys.executable, '-c', timed])):.2f} s"
    )


if __name__ == "__main__":
    main()
