"""Choices that depend on the machine."""

import ctypes
import multiprocessing
import os
import platform
import sys

import cv2
import torch
from torch import nn

from cupdisc.core.threads import usable_cores

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4
_MOST_WORKERS = 6


def best_device() -> torch.device:
    return torch.device("cuda:0" if torch.cuda.is_available() else "cpu")


def is_gpu(device: torch.device | str) -> bool:
    return torch.device(device).type == "cuda"


def loader_workers(device: torch.device | str) -> int:
    """Processes that prepare a GPU's batches. None where each epoch's would have to import torch afresh."""
    if not is_gpu(device) or sys.platform != "linux":
        return 0
    multiprocessing.set_start_method("fork", force=True)  # no longer the default, since Python 3.14
    cores = usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    return min(max(cores - 1, 0), _MOST_WORKERS)


def has_bf16(device: torch.device | str) -> bool:
    """Whether the device computes in bfloat16 itself. Emulated, it is slower than float32."""
    if is_gpu(device):
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def to_device(network: nn.Module, device: torch.device | str) -> nn.Module:
    """Move a network to a device, in the memory layout in which convolutions are fastest."""
    return network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def tune_for_training() -> None:
    keep_freed_memory()
    cv2.setNumThreads(1)  # its threads only get in the way of torch's, and of other workers
    torch.backends.cudnn.deterministic = False  # a GPU would not repeat the gradients of resizing anyway


def keep_freed_memory() -> None:
    """Stop glibc from returning large tensors to the system, only to fault them in at the next step."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL("libc.so.6")
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
