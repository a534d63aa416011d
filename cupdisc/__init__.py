"""Optic disc and cup outlines, and the cup-to-disc ratio, from fundus photographs."""

from cupdisc.errors import CupdiscError, PhotoError
from cupdisc.measurements import Measurements
from cupdisc.model import segment
from cupdisc.segmentation import Segmentation

__all__ = ["CupdiscError", "Measurements", "PhotoError", "Segmentation", "segment"]
