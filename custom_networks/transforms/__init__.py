"""MONAI transforms.

Until `ToTensorsd`, a picture is (height, width, channels) bytes, on which OpenCV is fastest.
After it, it is a (channels, height, width) tensor from 0 to 1, as MONAI's own transforms need.
Unlike with MONAI's readers, vertical is never the last axis.
"""

from custom_networks.transforms.boundary import BatchBoundaryTruth, BoundaryTruth, BoundaryTruthd
from custom_networks.transforms.camera import RandCameraLook, RandCameraLookd
from custom_networks.transforms.compose import PlainCompose
from custom_networks.transforms.decoys import RandDecoyd, RandLesionsd
from custom_networks.transforms.elastic import RandElasticd
from custom_networks.transforms.fields import RandFalseColourd, RandPaneld, RandSurroundd, RandWideFieldd
from custom_networks.transforms.inference import CropDiscd, OutlineDiscd, Scored
from custom_networks.transforms.lookalikes import RandDullDiscd, RandFalseDiscsd
from custom_networks.transforms.mirror import RandMirrord
from custom_networks.transforms.noise import RandNoised
from custom_networks.transforms.pallor import RandCupWarpd
from custom_networks.transforms.patches import LoadDiscPatchd, LoadWholePatchd
from custom_networks.transforms.quality import RandSpoiledCopyd
from custom_networks.transforms.spoiling import RandSpoild
from custom_networks.transforms.surroundings import LoadSurroundingsd, RandSurroundingsd
from custom_networks.transforms.tensors import ToTensorsd
from custom_networks.transforms.views import RandDiscViewd, RandLocatorViewd, RandTurnedViewd, WholeViewd

__all__ = [
    "BatchBoundaryTruth",
    "BoundaryTruth",
    "BoundaryTruthd",
    "CropDiscd",
    "LoadDiscPatchd",
    "LoadSurroundingsd",
    "LoadWholePatchd",
    "OutlineDiscd",
    "PlainCompose",
    "RandCameraLook",
    "RandCameraLookd",
    "RandCupWarpd",
    "RandDecoyd",
    "RandDiscViewd",
    "RandDullDiscd",
    "RandElasticd",
    "RandFalseColourd",
    "RandFalseDiscsd",
    "RandLesionsd",
    "RandLocatorViewd",
    "RandMirrord",
    "RandNoised",
    "RandPaneld",
    "RandSpoild",
    "RandSpoiledCopyd",
    "RandSurroundd",
    "RandSurroundingsd",
    "RandTurnedViewd",
    "RandWideFieldd",
    "Scored",
    "ToTensorsd",
    "WholeViewd",
]
