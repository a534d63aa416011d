"""Models that are trained as the shipped one is, on a shorter schedule, without one camera."""

from collections.abc import Iterator
from pathlib import Path

from cupdisc.inference.model import Model
from cupdisc.io.cases import Case
from scripts.experiments.beal_runs import Camera, Experiment, research_targets
from scripts.weights.distilling import distil

STUDENT_EPOCHS = 2


def teacher_and_student(experiment: Experiment, camera: Camera) -> tuple[Path, Path]:
    teacher = experiment.without(camera)
    output = experiment.output / f"distilled-without-{camera.name}"
    return teacher, distil(teacher, experiment.data, output, without=camera.folder, epochs=STUDENT_EPOCHS)


def left_out_cameras(experiment: Experiment, *splits: str) -> Iterator[tuple[str, Model, list[Case]]]:
    """For each camera that has test photos, its name, the student that has not seen it, and its cases."""
    for camera in research_targets(experiment.data):
        _, student = teacher_and_student(experiment, camera)
        yield camera.name, Model(student), camera.cases(*splits)
