"""Draw the picture in the README and the model card, from scikit-image's sample retina (CC0)."""

import matplotlib.pyplot as plt
import skimage.data

import cupdisc
from cupdisc.model import DEFAULT_MODEL, find_model


def main() -> None:
    photo = skimage.data.retina()
    result = cupdisc.segment(photo)
    figure, axes = plt.subplots(1, 3, figsize=(9.6, 3.5), layout="tight")
    panels = {"Photo": photo, f"Disc and cup: vCDR {result.vcdr:.2f}": result.picture(), "Mask": result.mask}
    for axis, (title, picture) in zip(axes, panels.items(), strict=True):
        axis.imshow(picture, cmap="gray")
        axis.set_title(title)
        axis.set_axis_off()
    figure.savefig(find_model(DEFAULT_MODEL) / "docs" / "example.jpg", dpi=110, pil_kwargs={"quality": 90})


if __name__ == "__main__":
    main()
