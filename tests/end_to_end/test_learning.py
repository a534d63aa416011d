"""Learning a clinic through a results folder, on painted eyes, with a small model that has learned them."""

import re
import shutil

import numpy as np
import pytest
import torch
from generated import colour_locator, cupdisc_command, eye_mask, paint, save
from studies import change_of, desk_at, table

from cupdisc.analysis.uncertainty import UncertaintyBand
from cupdisc.evaluation.scores import score
from cupdisc.inference.locator import Locator
from cupdisc.inference.model import Model
from cupdisc.training.adaptation import learning

pytestmark = pytest.mark.usefixtures("all_ok")

RANGE = np.linspace(0.3, 0.75, 10)


@pytest.fixture(autouse=True)
def painted_eyes_are_found(monkeypatch):
    monkeypatch.setattr(Locator, "of_bundle", lambda folder: colour_locator())


@pytest.fixture
def no_tuning(monkeypatch):
    monkeypatch.setattr(learning, "default_steps", lambda *overlay, **options: 0)


def eye(vcdr, hcdr=None, number=0):
    return eye_mask(
        (200, 240), (100 + number % 40, 95 + number // 40), (60, 60), (60 * (hcdr or vcdr), 60 * vcdr)
    )


class Clinic:
    """A study of eyes with cups of these sizes."""

    def __init__(self, folder, sizes, model):
        self.folder, self.sizes, self.start = folder, sizes, model
        self.photos, self.out = folder / "photos", folder / "out"
        for number, vcdr in enumerate(sizes):
            save(paint(eye(vcdr, number=number)), self.photos / f"{number}.png")
        cupdisc_command("segment", self.photos, "-o", self.out, "--model", model)

    def correct(self, numbers, habit):
        """`habit` gives the drawn vCDR and hCDR; a vCDR of 0 is no cup."""
        desk = desk_at(self.out)
        for number in numbers:
            vcdr, hcdr = habit(self.sizes[number])
            desk.save(change_of(desk, f"{number}.png", eye(vcdr or 0.5, hcdr, number), no_cup=not vcdr))

    def accept(self, numbers):
        desk = desk_at(self.out)
        for number in numbers:
            desk.save(change_of(desk, f"{number}.png", verdict="accepted"))

    def adapt(self, name="mine", start=None):
        options = ["-o", self.folder / name, "--labelled", self.out, "--model", start or self.start]
        result = cupdisc_command("adapt", self.photos, *options)
        self.said = result.output
        return Model(self.folder / name) if result.exit_code == 0 else None


def wider(vcdr):
    return 1.5 * vcdr - 0.25, None


def vcdr_by(model, sizes):
    return np.array([model.segment(paint(eye(vcdr, number=7))).vcdr for vcdr in sizes])


def test_ten_suggested_outlines_teach_a_habit_that_depends_on_size(tmp_path, trained, no_tuning):
    clinic = Clinic(tmp_path, np.linspace(0.3, 0.75, 25), trained)
    ten = [int(name[:-4]) for name in cupdisc_command("suggest", clinic.out).stdout.split()]
    clinic.correct(ten, wider)
    model = clinic.adapt()
    assert vcdr_by(model, [0.33, 0.5, 0.72]) == pytest.approx([0.245, 0.5, 0.83], abs=0.035)
    assert re.search(r"under 0.4 +\d +0.0\d+ +0.0\d+ +\+0.0[5-9]\d +[+-]0.0[0-2]\d", clinic.said)
    assert ("self-training" in clinic.said, "Missing" in clinic.said) == (False, False)
    assert (tmp_path / "mine.adaptation.html").read_text(encoding="utf-8").count("Bland-Altman") == 2

    cupdisc_command("segment", clinic.photos, "-o", clinic.out, "--model", trained)
    before = table(clinic.out)
    cupdisc_command("segment", clinic.photos, "-o", clinic.out, "--model", model.folder)
    unchanged = {int(name[:-4]) for name, row in table(clinic.out).items() if row == before[name]}
    assert unchanged == set(ten)
    # The summary's count of large cups is the study's.
    large = int(re.search(r"^after .* (\d+) +25$", clinic.said, re.M)[1])
    assert large == pytest.approx(sum(float(row["vcdr"]) >= 0.7 for row in table(clinic.out).values()), abs=1)


def test_a_habit_that_no_correction_gives_is_learned_by_the_decoder(tmp_path, trained):
    clinic = Clinic(tmp_path, RANGE, trained)
    clinic.correct(range(10), lambda vcdr: (0.85, 0.5))
    model = clinic.adapt()
    assert re.search(r"fine-tuning .* chosen", clinic.said), clinic.said
    assert score(model.segment(paint(eye(0.62))), eye(0.85, 0.5)).cup_dice > 0.88
    old, new = (torch.load(each / "models/model.pt") for each in (trained, model.folder))
    changed = {name.partition(".")[0] for name in old if not torch.equal(old[name], new[name])}
    assert changed == {"aspp", "skip", "boundary_branch", "mask_branch"}


def test_no_cup_is_a_label(tmp_path, trained):
    clinic = Clinic(tmp_path, [*np.linspace(0.28, 0.34, 5), *RANGE], trained)
    clinic.correct(range(5), lambda vcdr: (0, None))
    assert vcdr_by(clinic.adapt(), [0.3, 0.6]) == pytest.approx([0, 0.6], abs=0.05)


def test_outlines_of_large_cups_leave_the_others_alone(tmp_path, trained):
    clinic = Clinic(tmp_path, [*np.linspace(0.65, 0.75, 8), *RANGE], trained)
    clinic.correct(range(8), lambda vcdr: (vcdr + 0.12, None))
    model, start = clinic.adapt(), Model(trained)
    sizes = [0.3, 0.45, 0.55, 0.7]
    assert vcdr_by(model, sizes) - vcdr_by(start, sizes) == pytest.approx([0, 0, 0, 0.12], abs=0.025)
    assert "Missing, and left as they were: small cups" in clinic.said
    assert "fine-tuning" not in clinic.said


def test_accepted_outlines_neither_outvote_the_corrected_nor_fit_the_interval(tmp_path, trained, no_tuning):
    def hand(vcdr):
        return vcdr + 0.1 + random.normal(0, 0.025), None

    clinic, random = (
        Clinic(tmp_path, [*RANGE, *np.linspace(0.3, 0.75, 200)], trained),
        np.random.default_rng(0),
    )
    clinic.correct(range(10), hand)
    alone = clinic.adapt("alone")
    clinic.accept(range(10, 210))
    model = clinic.adapt()
    assert "Tried on 10 outlined photos" in clinic.said
    assert vcdr_by(model, [0.4, 0.7]) == pytest.approx([0.5, 0.8], abs=0.035)
    band = UncertaintyBand(0, 0.03)
    assert model.settings.vcdr_interval.margin(band) == pytest.approx(
        alone.settings.vcdr_interval.margin(band), rel=0.2
    )
    assert model.settings.vcdr_interval != Model(trained).settings.vcdr_interval


def test_a_second_round_starts_again_and_a_hand_that_only_scatters_changes_no_outline(
    tmp_path, trained, no_tuning
):
    clinic = Clinic(tmp_path, RANGE, shutil.copytree(trained, tmp_path / "start"))
    clinic.correct(range(10), wider)
    first = clinic.adapt("first")
    shutil.rmtree(clinic.start)
    assert clinic.adapt("again", start=first.folder).settings == first.settings
    assert "starts from the model before it" in clinic.said

    found, signs = dict(zip(RANGE, vcdr_by(Model(trained), RANGE), strict=True)), iter([1, -1] * 5)
    clinic.correct(range(10), lambda vcdr: (found[vcdr] + 0.06 * next(signs), None))
    second = clinic.adapt("second", start=first.folder)
    assert list(vcdr_by(second, RANGE)) == list(found.values())


def test_accepted_outlines_alone_are_refused(tmp_path, trained):
    clinic = Clinic(tmp_path, RANGE, trained)
    clinic.accept(range(10))
    assert (clinic.adapt(), "nothing to teach" in clinic.said) == (None, True)
