import numpy as np
import pytest
import torch
from generated import SETTINGS, colour_locator, dice, eye_mask, paint, read_colours, save
from monai.transforms import Compose, RandFlipd
from scipy import ndimage

from cupdisc.core.geometry import ellipse_window
from custom_networks import transforms
from custom_networks.transforms import BatchBoundaryTruth, BoundaryTruth

MASK = eye_mask((900, 1200), (750, 360), (240, 300), (72, 210))


@pytest.fixture
def files(tmp_path):
    return {"image": save(paint(MASK), tmp_path / "eye.png"), "truth": [save(MASK, tmp_path / "mask.png")]}


@pytest.fixture
def patches(files):
    return transforms.LoadDiscPatchd(settings=SETTINGS, context=1.75)(files)


def disc_view(**changes):
    plain = {"scales": (1, 1), "shift": 0, "degrees": 0, "cut_prob": 0}
    return transforms.RandDiscViewd(settings=SETTINGS, **plain | changes)


def draws(sample, *steps, count=12):
    chain = Compose(steps).set_random_state(0)
    return [chain(sample) for _ in range(count)]


def test_the_boundary_is_the_smoothed_sobel_magnitude_and_peaks_at_one():
    masks = np.stack([eye_mask() > 0, eye_mask() == 2]).astype(np.float32)
    [boundary] = transforms.BoundaryTruth(sigma=2 / 400)(torch.from_numpy(masks)).numpy()
    edges = [ndimage.gaussian_filter(np.hypot(ndimage.sobel(m, 0), ndimage.sobel(m, 1)), 2) for m in masks]
    assert np.corrcoef(boundary.ravel(), np.max(edges, axis=0).ravel())[0, 1] > 0.999
    on_disc, on_cup, on_rim = boundary[120, [290, 262, 276]]
    assert (on_disc, on_cup, on_rim) == pytest.approx((1, 1, 0), abs=0.05)


def test_training_and_inference_crop_alike_and_keep_vertical_vertical(files, patches):
    [trained] = draws(patches, disc_view(), transforms.ToTensorsd(), count=1)
    inferred = transforms.CropDiscd(locator=colour_locator(), settings=SETTINGS)(files)
    assert (trained["image"] - inferred["image"]).abs().mean() < 0.005
    cup = trained["label"][1] > 0.5
    height, width = cup.any(dim=1).sum().item(), cup.any(dim=0).sum().item()
    diameter = SETTINGS.crop_size / SETTINGS.crop_scale
    assert (height, width) == pytest.approx((0.7 * diameter, 0.24 * diameter), abs=2)


def test_every_change_of_geometry_moves_the_label_with_the_image(patches):
    view = disc_view(scales=(0.8, 1.2), shift=0.05, degrees=180)
    samples = draws(patches, view, transforms.RandElasticd(prob=1, magnitude=0.01, bulge=0.3))
    assert len({sample["label"].sum() for sample in samples}) == len(samples)
    for sample in samples:
        for seen, labelled in zip(
            read_colours(sample["image"]), sample["label"].transpose(2, 0, 1), strict=True
        ):
            assert dice(seen > 0, labelled > 127) > 0.99


def test_the_bulge_resizes_the_cup_and_not_the_disc(patches):
    bulge = transforms.RandElasticd(prob=1, magnitude=0, bulge=0.3, disc_radius=0.4 / SETTINGS.crop_scale)
    discs, cups = np.transpose(
        [sample["label"].sum(axis=(0, 1)) for sample in draws(patches, disc_view(), bulge)]
    )
    assert discs.max() / discs.min() < 1.01
    assert cups.max() / cups.min() > 1.3


def test_cutting_pads_around_the_disc_and_never_into_it(patches):
    [whole] = draws(patches, disc_view(), count=1)
    samples = draws(patches, disc_view(cut_prob=1), count=60)
    assert (
        min(sample["image"].any(axis=2).mean() for sample in samples)
        < 0.7 * whole["image"].any(axis=2).mean()
    )
    for sample in samples:
        assert sample["image"][sample["label"][..., 0] > 0].all()


def test_the_locator_trains_on_whole_photos_tight_crops_and_no_disc(tmp_path):
    mask = eye_mask((600, 800), disc=(40, 40))
    files = {"image": save(paint(mask), tmp_path / "eye.png"), "truth": [save(mask, tmp_path / "mask.png")]}
    views = draws(
        transforms.LoadWholePatchd(size=800)(files),
        transforms.RandLocatorViewd(size=96, degrees=20),
        count=200,
    )
    discs = [view["label"][..., 0] > 127 for view in views]
    shares = [ellipse_window(disc).side / 96 for disc in discs if disc.any()]
    assert min(shares) < 0.08
    assert max(shares) > 0.9
    assert 10 < len(discs) - len(shares) < 40


def test_camera_looks_vary_repeat_by_seed_and_keep_black_black():
    image = np.pad(paint(eye_mask((64, 64), (32, 32), (20, 20), (9, 9))), ((16, 16), (16, 16), (0, 0)))
    first, second = (
        [s["image"] for s in draws({"image": image}, transforms.RandCameraLookd(prob=1))] for _ in "12"
    )
    assert np.array_equal(first, second)
    assert np.std([look[48, 48] for look in first], axis=0).min() > 15
    assert not np.array(first)[:, :8].any()


def test_lesions_spare_the_disc_and_decoys_have_none(patches):
    [view] = draws(patches, disc_view(), count=1)
    disc = view["label"][..., 0] > 0
    changed = np.any(
        [(s["image"] != view["image"]).any(axis=2) for s in draws(view, transforms.RandLesionsd(1))], 0
    )
    assert changed.any()
    assert not changed[disc].any()
    for decoy in draws(view, transforms.RandDecoyd(1)):
        assert decoy["image"].std() > 0
        assert not decoy["label"].any()


def test_noise_has_deviations_up_to_its_limit_and_leaves_its_input_alone():
    sample = {"image": torch.full((3, 64, 64), 0.5)}
    noisy = [each["image"] for each in draws(sample, transforms.RandNoised(prob=1, std=0.1), count=40)]
    deviations = [image.std().item() for image in noisy]
    assert min(deviations) < 0.02 < 0.08 < max(deviations) < 0.105
    assert torch.stack(noisy).mean().item() == pytest.approx(0.5, abs=0.001)
    assert (sample["image"] == 0.5).all()


def test_a_plain_compose_gives_plain_tensors_and_leaves_monais_tracking_on():
    flip, image = RandFlipd("image", prob=1, spatial_axis=1), torch.arange(6.0).view(1, 2, 3)
    flipped = transforms.PlainCompose([flip])({"image": image})["image"]
    assert type(flipped) is torch.Tensor
    assert torch.equal(flipped, image.flip(2))
    assert type(flip({"image": image})["image"]) is not torch.Tensor


@pytest.mark.parametrize("axis", [0, 1])
def test_mirroring_draws_what_monais_flip_draws(axis):
    sample = {"image": torch.rand(3, 4, 5), "label": torch.rand(2, 4, 5)}
    ours = draws(sample, transforms.RandMirrord(prob=0.5, spatial_axis=axis))
    monais = draws(sample, RandFlipd(list(sample), prob=0.5, spatial_axis=axis))
    assert all(torch.equal(a[key], b[key]) for a, b in zip(ours, monais, strict=True) for key in sample)
    assert {torch.equal(each["image"], sample["image"]) for each in ours} == {True, False}


def test_monais_filters_give_the_same_boundary():
    masks = torch.zeros(3, 2, 128, 128)
    masks[:, 0, 30:90, 20:100] = masks[1, 1, 40:70, 50:80] = 1
    own = torch.stack(list(map(BoundaryTruth(sigma=0.02), masks)))
    torch.testing.assert_close(BatchBoundaryTruth(sigma=0.02)(masks), own, atol=1e-3, rtol=0)
