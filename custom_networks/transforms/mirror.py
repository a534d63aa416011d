"""Mirroring."""

from monai.transforms import RandomizableTransform

from custom_networks.transforms.sample import Sample, picture_keys


class RandMirrord(RandomizableTransform):
    """As `RandFlipd` on the tensors `image` and `label`, without the bookkeeping that is most of its time."""

    def __init__(self, *, prob: float, spatial_axis: int) -> None:
        super().__init__(prob)
        self.spatial_axis = spatial_axis

    def __call__(self, data: Sample) -> Sample:
        self.randomize(None)
        if not self._do_transform:
            return data
        return {**data, **{key: data[key].flip(1 + self.spatial_axis) for key in picture_keys(data)}}
