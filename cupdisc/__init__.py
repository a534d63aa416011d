"""Optic disc and cup outlines, and the cup-to-disc ratio, from fundus photographs."""

from cupdisc.analysis.measurements import Measurements
from cupdisc.core.errors import CupdiscError, PhotoError
from cupdisc.inference.model import segment
from cupdisc.inference.segmentation import Segmentation
from cupdisc.study.calls import Study, open_study, segment_folder

__all__ = [
    "CupdiscError",
    "Measurements",
    "PhotoError",
    "Segmentation",
    "Study",
    "open_study",
    "segment",
    "segment_folder",
]
