"""Choosing between the CPU and a GPU, without importing torch where there is no GPU."""

import shutil

from cupdisc.errors import CupdiscError
from cupdisc.files import PathLike
from cupdisc.model import Model, find_model, load_model

DEVICES = ("auto", "cpu", "cuda")
_LEAST_PHOTOS_FOR_GPU = 2000


def model_for(name_or_dir: PathLike, device: str, photos: int) -> Model:
    """A model on one of `DEVICES`, for a job of so many photos."""
    model = load_model(name_or_dir)
    if device == "cuda" or (
        device == "auto" and photos >= _LEAST_PHOTOS_FOR_GPU and shutil.which("nvidia-smi")
    ):
        import torch

        if torch.cuda.is_available():
            from cupdisc.gpu import model_on_gpu

            return model_on_gpu(find_model(name_or_dir))
        if device == "cuda":
            raise CupdiscError("PyTorch finds no NVIDIA GPU here; leave out --device")
    return model
