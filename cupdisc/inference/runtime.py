"""Running a bundle's ONNX exports, without torch."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime

from cupdisc.core.errors import CupdiscError

# From a crop, (size, size, 3) bytes, to its logits, (channels, size, size).
Network = Callable[[np.ndarray], np.ndarray]


def network_input(crop: np.ndarray) -> np.ndarray:
    """A crop's bytes as the networks take them: channels first, from 0 to 1."""
    return crop.transpose(2, 0, 1).astype(np.float32, order="C") / np.float32(255)


class OnnxNetwork:
    """A `Network` that threads may share. Each call uses one core: photos run in parallel instead."""

    def __init__(self, file: Path) -> None:
        self._file = file
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no other base class
            raise CupdiscError(f"{file} is missing or damaged: {error}") from None

    def __call__(self, crop: np.ndarray) -> np.ndarray:
        return self._session.run(None, {"image": network_input(crop)[np.newaxis]})[0][0]

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """Sessions cannot be pickled, so a data loader's worker opens the file again."""
        return type(self), (self._file,)
