"""Measuring outlines for the records. A person's go through the same code as a model's."""

from dataclasses import fields
from typing import Any

import msgspec
from msgspec import Raw

from cupdisc.analysis.drawing import polygons
from cupdisc.analysis.measurements import Measurements, measure
from cupdisc.core.acquisition import Eye
from cupdisc.core.fingerprint import digest
from cupdisc.core.frame import PLAIN, Frame
from cupdisc.core.geometry import Point
from cupdisc.core.outlines import Outlines
from cupdisc.inference.segmentation import Segmentation
from cupdisc.io.labels.packed import PackedLabel
from cupdisc.io.tables import rounded
from cupdisc.study.records import Drawing, PixelSize

_BY_HOUR = {
    name: [name.replace("_dd", f"_{hour:02}_dd") for hour in range(1, 13)]
    for name in ("rim_clock_dd", "rim_fovea_clock_dd")
}
MEASUREMENTS = [column for field in fields(Measurements) for column in _BY_HOUR.get(field.name, [field.name])]


def as_json(value: object) -> Raw:
    return Raw(msgspec.json.encode(value))


def measured(
    outlines: Outlines,
    *,
    eye: Eye | None,
    pixel_size: PixelSize | None,
    vcdr_margin: float | None = None,
    frame: Frame | None = None,
    fovea: Point | None = None,
    disc_only: bool = False,
) -> dict[str, Any]:
    """The measurements that exist, as the table holds them."""
    values = measure(
        outlines, frame=frame or PLAIN, fovea=fovea, eye=eye, pixel_size=pixel_size, vcdr_margin=vcdr_margin
    )
    return _cells(values, disc_only=disc_only)


def drawing_of(
    outlines: Outlines, measurements: dict[str, Any], frame: Frame = PLAIN, **facts: Any
) -> Drawing:
    label = as_json(PackedLabel.of_outlines(outlines))
    return Drawing(
        digest(bytes(label)),
        label,
        as_json(polygons(outlines)),
        as_json(measurements),
        vcdr=measurements.get("vcdr"),
        eye=measurements.get("eye"),
        fovea=(measurements["fovea_x_px"], measurements["fovea_y_px"])
        if "fovea_x_px" in measurements
        else None,
        frame=None if frame.is_plain else frame,
        **facts,
    )


def models_drawing(result: Segmentation, model: str) -> Drawing:
    facts = {"model": model, "vcdr_margin": result.vcdr_margin, "pixel_size": result.pixel_size}
    return drawing_of(result.outlines, _cells(result.measurements), result.frame, **facts)


def _cells(measurements: Measurements, *, disc_only: bool = False) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for name, value in vars(measurements).items():
        if value is not None and (not disc_only or name.startswith(("disc_", "fovea_", "eye"))):
            if name in _BY_HOUR:
                cells |= {
                    column: round(width, 3) for column, width in zip(_BY_HOUR[name], value, strict=True)
                }
            else:
                cells[name] = rounded(value)
    return cells
