"""Time the bundles' training. Run it on an idle machine, on Linux.

PARTS are all by default. `step` sets a step of BEAL at the paper's size against a plain one, and needs
17 GB. `waiting` runs both bundles' train.json, and prints the share of a step that waits for data.
"""

import multiprocessing
import resource
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import torch
from ignite.engine import Events
from monai.bundle import ConfigParser
from monai.utils import set_determinism
from torch import nn

from cupdisc.inference.bundle_configs import parse_configs
from cupdisc.inference.model_folder import CUP_MODEL, DEFAULT_MODEL, find_model
from custom_networks import hardware
from custom_networks.networks.lean import ReluDropout
from scripts.benchmarks.plain_step import papers_losses
from scripts.research_data import data_option

NETWORKS = {"segmenter": "network", "boundary": "boundary_discriminator", "entropy": "entropy_discriminator"}
OPTIMIZERS = {"segmenter": "optimizer", "boundary": "boundary_optimizer", "entropy": "entropy_optimizer"}
UNCOUNTED_STEPS, COUNTED_STEPS = 10, 50


@dataclass(frozen=True)
class Steps:
    seconds: float
    gigabytes: float
    gradients: dict[str, np.ndarray]


@contextmanager
def configured(
    bundle: str, overlays: Sequence[str], data: Path, **overrides: object
) -> Iterator[ConfigParser]:
    """A bundle's training from Drishti-GS's labels and the Canon's photos, without its handlers."""
    unlabelled = "target_dir" if bundle == DEFAULT_MODEL else "unlabelled_dir"
    set_determinism(0)
    with TemporaryDirectory() as output:
        options = {
            "dataset_dir": data / "drishti/train",
            unlabelled: data / "refuge-canon",
            "splits": data / "splits.csv",
            "output_dir": output,
            "epochs": 1,
            "warm_up_epochs": 0,
            "train::handlers": [],
        }
        yield parse_configs(find_model(bundle), ["train", *overlays], **options, **overrides)


def take_steps(data: Path, device: str, count: int, *, plain: bool, bf16: bool) -> Steps:
    """Steps on one batch. The first is not timed, and has no dropout, so that gradients compare."""
    with configured(DEFAULT_MODEL, ["paper"], data, device=device, num_workers=0, bf16=bf16) as parser:
        part = parser.get_parsed_content
        networks = {name: part(key) for name, key in NETWORKS.items()}
        source, target = (next(iter(part(f"train::{each}dataloader"))) for each in ("", "target_"))
        step = (plain_step if plain else trainers_step)(part, networks, source, target)
        optimizers = {name: part(key) for name, key in OPTIMIZERS.items()}
    dropouts = {layer: layer.p for layer in networks["segmenter"].modules() if isinstance(layer, nn.Dropout)}
    for layer in dropouts:
        layer.p = 0
    gradients: dict[str, np.ndarray] = {}

    def keep_gradient(name: str, *_: object) -> None:
        if name not in gradients:
            gradients[name] = torch.cat([p.grad.flatten() for p in networks[name].parameters()]).cpu().numpy()

    for name, optimizer in optimizers.items():
        optimizer.register_step_pre_hook(partial(keep_gradient, name))
    step()
    for layer, rate in dropouts.items():
        layer.p = rate
    seconds = []
    for _ in range(count):
        start = time.perf_counter()
        step()
        seconds.append(time.perf_counter() - start)
    if hardware.is_gpu(device):
        peak = torch.cuda.max_memory_allocated()
    else:
        peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Steps(statistics.median(seconds), peak / 1e9, gradients)


def plain_step(part: Callable, networks: dict[str, nn.Module], *batches: Any) -> Callable[[], object]:
    optimizers = {name: part(key) for name, key in OPTIMIZERS.items()}
    for network in networks.values():
        network.to(memory_format=torch.contiguous_format)
    for parent in list(networks["segmenter"].modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, ReluDropout):
                setattr(parent, name, nn.Sequential(nn.ReLU(inplace=True), nn.Dropout(layer.p)))
            elif isinstance(layer, nn.ReLU6):
                setattr(parent, name, nn.ReLU6(inplace=True))

    def step() -> float:
        source, target = ({key: each.to(part("device")) for key, each in batch.items()} for batch in batches)
        for name, loss in papers_losses(networks, source, target, part("adversarial_weight")).items():
            optimizers[name].zero_grad()
            loss.backward(inputs=list(networks[name].parameters()))
            optimizers[name].step()
        return loss.item()

    return step


def trainers_step(part: Callable, _: object, source: Any, target: Any) -> Callable[[], object]:
    hardware.tune_for_training()
    trainer = part("train::trainer")
    trainer.targets, trainer.state.epoch = repeat(target), 1
    return lambda: trainer._iteration(trainer, source)


def step(data: Path, device: str, emulate_bf16: bool) -> None:
    def measure(title: str, *, plain: bool = False, bf16: bool = False) -> Steps:
        # A process each, for its own peak memory and its own allocator.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            count = 20 if hardware.is_gpu(device) else 2
            run = pool.submit(take_steps, data, device, count, plain=plain, bf16=bf16).result()
        click.echo(f"{title:32}{run.seconds:8.3f} s a step{run.gigabytes:6.1f} GB")
        return run

    reference, native = measure("Plain, in fp32", plain=True), hardware.has_bf16(device)
    precisions = {"bf16": True} if native else {"fp32": False}
    if emulate_bf16 and not native:
        precisions["emulated bf16"] = True
    for precision, bf16 in precisions.items():
        ours = measure(f"The trainer, in {precision}", bf16=bf16)
        click.echo(f"  {reference.seconds / ours.seconds:.1f} times as fast")
        for name, exact in reference.gradients.items():
            error = np.linalg.norm(ours.gradients[name] - exact) / np.linalg.norm(exact)
            click.echo(f"  Relative error of the gradient, {name}: {error:.2g}")


class Stopwatch:
    def __init__(self) -> None:
        self.seconds = 0.0

    def start(self) -> None:
        self.seconds -= time.perf_counter()

    def stop(self) -> None:
        self.seconds += time.perf_counter()

    def timed(self, call: Callable) -> Callable:
        def timed_call(*arguments: object) -> object:
            self.start()
            result = call(*arguments)
            self.stop()
            return result

        return timed_call


def waiting(data: Path, device: str) -> None:
    hardware.tune_for_training()
    length = UNCOUNTED_STEPS + COUNTED_STEPS
    for bundle, stages in {DEFAULT_MODEL: ["train"], CUP_MODEL: ["generate", "train"]}.items():
        overrides = {"device": device, "epoch_length": length}
        if "generate" in stages:
            overrides |= {"gvae_epochs": 1, "generate::handlers": []}
        with configured(bundle, [], data, **overrides) as parser:
            for stage in stages:
                seconds, share = time_trainer(parser.get_parsed_content(f"{stage}::trainer"))
                click.echo(f"{bundle}, {stage:10}{seconds:8.3f} s a step, {share:.0%} of it waiting for data")


def time_trainer(trainer: Any) -> tuple[float, float]:
    """A step's time, and its share for loading and augmenting labelled and unlabelled batches."""
    data, readings = Stopwatch(), []
    trainer.add_event_handler(Events.GET_BATCH_STARTED, data.start)
    trainer.add_event_handler(Events.GET_BATCH_COMPLETED, data.stop)
    if hasattr(trainer, "targets"):
        trainer.targets = iter(data.timed(trainer.targets.__next__), None)
    if teacher := getattr(trainer, "teacher", None):
        teacher.augment = data.timed(teacher.augment)
    trainer.add_event_handler(
        Events.ITERATION_COMPLETED, lambda: readings.append((time.perf_counter(), data.seconds))
    )
    trainer.run()
    whole, waited = np.subtract(readings[-1], readings[UNCOUNTED_STEPS - 1])
    return whole / COUNTED_STEPS, waited / whole


@click.command(help=__doc__)
@data_option
@click.argument("parts", nargs=-1, type=click.Choice(["step", "waiting"]))
@click.option("--device", default="cpu", show_default=True, type=click.Choice(["cpu", "cuda"]))
@click.option("--emulate-bf16", is_flag=True, help="Without bfloat16, also show its memory and gradients.")
def main(data: Path, parts: Sequence[str], device: str, emulate_bf16: bool) -> None:
    if not parts or "step" in parts:
        step(data.resolve(), device, emulate_bf16)
    if not parts or "waiting" in parts:
        waiting(data.resolve(), device)


if __name__ == "__main__":
    main()
