"""Chaining the transforms of training."""

from monai.data import get_track_meta, set_track_meta
from monai.transforms import Compose

from custom_networks.transforms.sample import Sample


class PlainCompose(Compose):
    """A `Compose` that keeps no record of what it did: nothing here is inverted, and records are slow."""

    def __call__(self, data: Sample) -> Sample:  # type: ignore[override]
        tracking = get_track_meta()
        set_track_meta(False)
        try:
            for transform in self.transforms:
                data = transform(data)
        finally:
            set_track_meta(tracking)
        return data
