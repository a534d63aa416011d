"""Models that are trained as the shipped one is, on a shorter schedule, without one camera."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cupdisc.inference.model import Model
from cupdisc.io.cases import Case
from scripts.experiments.beal_runs import Camera, Experiment, research_targets
from scripts.weights.distilling import distil, teach

EPOCHS = 5  # for each of the two stages


def student_without(experiment: Experiment, camera: Camera, **overrides: Any) -> Path:
    output, options = (
        experiment.output / f"without-{camera.name}",
        {"without": camera.folder, "epochs": EPOCHS, **overrides},
    )
    teacher = teach(experiment.data, output, bundle_root=experiment.locator(), **options)
    return distil(teacher, experiment.data, output, **options)


def left_out_cameras(experiment: Experiment, *splits: str) -> Iterator[tuple[str, Model, list[Case]]]:
    """For each camera that has test photos, its name, the student that has not seen it, and its cases."""
    for camera in research_targets(experiment.data):
        yield camera.name, Model(student_without(experiment, camera)), camera.cases(*splits)
