"""Draw the pictures in the model cards, from scikit-image's sample retina (CC0)."""

from pathlib import Path

import matplotlib.pyplot as plt
import skimage.data

import cupdisc
from cupdisc.inference.model_folder import SHIPPED


def draw(bundle: Path) -> None:
    photo = skimage.data.retina()
    result = cupdisc.segment(photo, model=bundle)
    figure, axes = plt.subplots(1, 3, figsize=(9.6, 3.5), layout="tight")
    panels = {"Photo": photo, f"Disc and cup: vCDR {result.vcdr:.2f}": result.picture(), "Mask": result.mask}
    for axis, (title, picture) in zip(axes, panels.items(), strict=True):
        axis.imshow(picture, cmap="gray")
        axis.set_title(title)
        axis.set_axis_off()
    figure.savefig(bundle / "docs" / "example.jpg", dpi=110, pil_kwargs={"quality": 90})


if __name__ == "__main__":
    for shipped in SHIPPED.glob("*/"):
        draw(shipped)
