"""The constants that are fitted to a model's weights. Their values stand in its `settings.json`."""

from dataclasses import dataclass

from cupdisc.analysis.uncertainty import UncertaintyBand


@dataclass(frozen=True)
class VcdrInterval:
    """The 90% interval's half width, as a line over the height of the cup's `UncertaintyBand`."""

    intercept: float
    slope: float

    def margin(self, cup: UncertaintyBand) -> float:
        return self.intercept + self.slope * cup.height


@dataclass(frozen=True)
class CheckLimits:
    """Past any of these, a photo gets the status `review`.

    Attributes:
        least_confidence: of the locator. It searches further views until it reaches this.
        most_size_ratio: between the outlined disc's size and the locator's, either way.
        most_disc_band_width, most_cup_band_width, most_cup_band_height: of the `UncertaintyBand`.
        most_upside_down, most_swapped: the probabilities in `Surroundings`.
        least_quality: by the quality network.
        least_contrast: that of `Appearance`. Haze can hide a cup from a grader, and leave a model steady.
        least_fovea: its probability that the fovea is in view. Below this, the fovea's cells are empty.
    """

    least_confidence: float
    most_size_ratio: float
    most_disc_band_width: float
    most_cup_band_width: float
    most_cup_band_height: float
    most_upside_down: float
    most_swapped: float
    least_fovea: float
    least_quality: float
    least_contrast: float
