"""Running a model's networks on an NVIDIA GPU. This imports MONAI and torch."""

from dataclasses import replace
from pathlib import Path
from threading import Lock

import numpy as np
import torch

from cupdisc.core.errors import CupdiscError
from cupdisc.inference.bundle_configs import trained_network
from cupdisc.inference.model import Model


class CudaNetwork:
    """A `Network` that threads may share.

    It replays a CUDA graph: started one by one from Python, its layers would take as long as on a CPU.
    """

    @torch.no_grad()
    def __init__(self, network: torch.nn.Module, size: int) -> None:
        self._network = network.cuda().eval()
        self._crop = torch.zeros(1, size, size, 3, dtype=torch.uint8, device="cuda")
        self._graph, self._lock = torch.cuda.CUDAGraph(), Lock()
        # With TF32, the outlines would differ a little from a CPU's.
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            self._forward()  # the libraries cannot be set up while a graph is recorded
            with torch.cuda.graph(self._graph):
                self._logits = self._forward()

    def _forward(self) -> torch.Tensor:
        return self._network(self._crop.permute(0, 3, 1, 2).contiguous() / 255)[0].contiguous()

    def __call__(self, crop: np.ndarray) -> np.ndarray:
        with self._lock:
            self._crop.copy_(torch.from_numpy(crop))
            self._graph.replay()
            return self._logits.cpu().numpy()


def model_on_gpu(folder: Path) -> Model:
    if not torch.cuda.is_available():
        raise CupdiscError("PyTorch finds no NVIDIA GPU here; leave out --device")

    def on_gpu(name: str, size: int) -> CudaNetwork:
        return CudaNetwork(trained_network(folder, name), size)

    model = Model(folder)
    model.network = on_gpu("model", model.settings.crop_size)
    model.locator = replace(model.locator, network=on_gpu("locator", model.settings.locator_size))
    if disc := model.disc_model:
        model.disc_model = replace(disc, network=on_gpu("disc", disc.settings.crop_size))
    return model
