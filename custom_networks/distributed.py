"""Training in several processes under `torchrun`. In a single process, all of this does nothing.

The trainers call several methods of a network and step several optimisers on one graph, which
`DistributedDataParallel` does not follow. The networks are small, so one exchange a step costs little.
"""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import torch
from torch import distributed

from cupdisc.core.errors import CupdiscError

Item = TypeVar("Item")


def start() -> None:
    if "LOCAL_RANK" not in os.environ:
        raise CupdiscError("multi_gpu.json needs torchrun in place of python")
    if torch.cuda.is_available():
        torch.cuda.set_device(local_device())
    distributed.init_process_group("nccl" if torch.cuda.is_available() else "gloo")
    if rank():
        logging.disable(logging.INFO)


def stop() -> None:
    distributed.barrier()
    distributed.destroy_process_group()


def local_device() -> torch.device:
    return torch.device(f"cuda:{os.environ['LOCAL_RANK']}" if torch.cuda.is_available() else "cpu")


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def shard(items: Sequence[Item]) -> Sequence[Item]:
    """This process's share of the validation photos; all of them, if some process would get none.

    Either way each photo counts equally often. Padding the shares to one length would skew the scores.
    """
    processes = distributed.get_world_size()
    return items[rank() :: processes] if len(items) >= processes else items


def gather(items: list[Item]) -> list[Item]:
    """The items of all processes."""
    if not distributed.is_initialized():
        return items
    parts: list[list[Item]] = [[] for _ in range(distributed.get_world_size())]
    distributed.all_gather_object(parts, items)
    return [item for part in parts for item in part]


def on_rank_zero(work: Callable[[], object]) -> None:
    """Do work on files once, while the other processes wait for it."""
    if rank() == 0:
        work()
    if distributed.is_initialized():
        distributed.barrier()


@torch.no_grad()
def average(tensors: Iterable[torch.Tensor | None]) -> None:
    """Replace each floating-point tensor with its mean over the processes."""
    if not distributed.is_initialized():
        return
    if floats := [tensor for tensor in tensors if tensor is not None and tensor.is_floating_point()]:
        joined = torch.cat([tensor.flatten() for tensor in floats]) / distributed.get_world_size()
        distributed.all_reduce(joined)
        for tensor, mean in zip(floats, joined.split([tensor.numel() for tensor in floats]), strict=True):
            tensor.copy_(mean.view(tensor.shape))
