import numpy as np
import pytest
import torch
from generated import BUNDLE, SVAE_BUNDLE, cupdisc_command, dice, save

from cupdisc.inference.bundle_configs import trained_network
from cupdisc.inference.gpu import model_on_gpu
from cupdisc.inference.model import load_model
from cupdisc.inference.runtime import OnnxNetwork, network_input

has_gpu = torch.cuda.is_available()


@pytest.mark.skipif(has_gpu, reason="needs a machine without a GPU")
def test_without_a_gpu_cuda_is_refused(tmp_path, small_retina):
    photo = save(small_retina, tmp_path / "eye.png")
    result = cupdisc_command("segment", photo, "-o", tmp_path / "out", "--device", "cuda")
    assert result.exit_code == 2
    assert "no NVIDIA GPU" in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("name", "size"), [("model", 128), ("locator", 192), ("disc", 256)])
def test_the_networks_that_a_gpu_gets_are_those_of_the_exports(small_retina, name, size):
    crop = small_retina[100 : 100 + size, :size]
    with torch.no_grad():
        [logits] = trained_network(SVAE_BUNDLE, name)(torch.from_numpy(network_input(crop)[np.newaxis]))
    np.testing.assert_allclose(logits, OnnxNetwork(SVAE_BUNDLE / f"models/{name}.onnx")(crop), atol=0.01)


@pytest.mark.skipif(not has_gpu, reason="needs an NVIDIA GPU")
@pytest.mark.parametrize("bundle", [BUNDLE, SVAE_BUNDLE])
def test_a_gpu_draws_the_cpus_outlines(retina, bundle):
    on_gpu, on_cpu = (load(bundle).segment(retina) for load in (model_on_gpu, load_model))
    assert min(dice(on_gpu.disc, on_cpu.disc), dice(on_gpu.cup, on_cpu.cup)) > 0.999
