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

MEASUREMENTS = [field.name for field in fields(Measurements)]
_NEED_NO_CUP = [name for name in MEASUREMENTS if name.startswith(("disc_", "fovea_")) or name == "eye"]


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
    values = vars(measurements)
    return {
        name: rounded(values[name])
        for name in (_NEED_NO_CUP if disc_only else MEASUREMENTS)
        if values[name] is not None
    }
