"""Models that are trained as the shipped one is, on a shorter schedule, without one camera."""

from collections.abc import Iterator
from pathlib import Path

from beal_runs import Camera, Study, research_targets
from distilling import distil

from cupdisc.cases import Case
from cupdisc.model import Model

STUDENT_EPOCHS = 2


def teacher_and_student(study: Study, camera: Camera) -> tuple[Path, Path]:
    teacher = study.without(camera)
    output = study.output / f"distilled-without-{camera.name}"
    return teacher, distil(teacher, study.data, output, without=camera.folder, epochs=STUDENT_EPOCHS)


def left_out_cameras(study: Study, *splits: str) -> Iterator[tuple[str, Model, list[Case]]]:
    """For each camera that has test photos, its name, the student that has not seen it, and its cases."""
    for camera in research_targets(study.data):
        _, student = teacher_and_student(study, camera)
        yield camera.name, Model(student), camera.cases(*splits)
