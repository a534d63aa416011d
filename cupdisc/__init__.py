"""Optic disc and cup outlines, and the cup-to-disc ratio, from fundus photographs."""

from cupdisc.analysis.measurements import Measurements
from cupdisc.core.errors import CupdiscError, PhotoError
from cupdisc.inference.model import segment
from cupdisc.inference.segmentation import Segmentation

__all__ = ["CupdiscError", "Measurements", "PhotoError", "Segmentation", "segment"]
