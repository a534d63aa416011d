import numpy as np
import pytest
import torch
from generated import SETTINGS, colour_locator, eye_mask, paint, save
from monai.transforms import Compose

from custom_networks.data.datasets import PatchDataset
from custom_networks.engines.self_training import AnchoredTeacher, TeacherLoader
from custom_networks.transforms import LoadDiscPatchd, RandTurnedViewd, ToTensorsd

CUP_RADIUS = 20 / 100 * SETTINGS.crop_size / SETTINGS.crop_scale


class Widening(torch.nn.Module):
    """Reads painted eyes, and outlines the cup wider as `lean` grows."""

    def __init__(self):
        super().__init__()
        self.lean = torch.nn.Parameter(torch.zeros(()))

    def forward(self, image):
        inside = torch.nn.functional.avg_pool2d((image[:, 1:] > 110 / 255).float(), 21, 1, 10)
        return 40 * (inside - 0.5 + self.lean * torch.tensor([0, 1]).view(2, 1, 1))


@pytest.fixture
def teacher(tmp_path):
    photo = save(paint(eye_mask(disc=(50, 50), cup=(20, 20))), tmp_path / "eye.png")
    dataset = PatchDataset(
        [{"image": photo}],
        load=LoadDiscPatchd(settings=SETTINGS, context=1, locator=colour_locator()),
        transform=Compose([RandTurnedViewd(settings=SETTINGS, degrees=[0]), ToTensorsd()]),
    )
    settings = SETTINGS.updated({"cup_offset": 0.01})
    return AnchoredTeacher(network=Widening(), dataset=dataset, settings=settings, batch_size=1, decay=0.5)


def test_labels_keep_their_first_size_though_the_teacher_follows_a_drifting_network(teacher):
    network = Widening()
    radii = []
    for batch in TeacherLoader(teacher=teacher, network=network, length=3):
        radii.append(np.sqrt(batch["label"][0, 1].sum().item() / np.pi))
        network.lean.data += 0.2
    assert teacher.module.lean.item() == pytest.approx(0.25)
    assert radii == pytest.approx([CUP_RADIUS] * 3, abs=1)
    assert np.ptp(radii) < 0.3


def test_interpolating_weights_takes_back_a_share_and_offsets_the_rest(teacher):
    network = Widening()
    network.lean.data += 0.4
    settings = teacher.interpolate_weights(network, kept_share=0.5)
    assert network.lean.item() == pytest.approx(0.2)
    widened = 0.2 * 21 / (SETTINGS.crop_size / SETTINGS.crop_scale)
    assert (settings.disc_offset, settings.cup_offset) == pytest.approx((0, 0.01 - widened), abs=0.004)
