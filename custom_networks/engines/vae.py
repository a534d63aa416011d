"""The two stages of Algorithm 1 (Sedai et al., MICCAI 2017)."""

from typing import Any

import torch

from custom_networks import distributed
from custom_networks.engines.base import StepTrainer, optimizer_step
from custom_networks.engines.mean_teacher import MeanTeacher
from custom_networks.losses import VaeLoss
from custom_networks.networks import Vae
from custom_networks.networks.autoencoders import sample
from custom_networks.transforms.sample import Sample


class GvaeTrainer(StepTrainer):
    """Step 1: trains a `Vae` to reconstruct unlabelled crops, by Eq. 1."""

    network: Vae
    loss_function: VaeLoss

    def _iteration(self, engine: Any, batchdata: Sample) -> dict[str, Any]:
        image = self._on_device(batchdata["image"])
        self.network.train()
        with self._autocast():
            posterior = self.network.encode(image)
            logits = self.network.decode(sample(posterior))
        truth = self.network.as_seen(image)
        loss, terms = self.loss_function(logits.float(), truth, posterior)
        optimizer_step(self.optimizer, loss)
        return self._report(loss, terms, {"gvae": {"image": truth, "reconstruction": logits.sigmoid()}})


class SvaeTrainer(StepTrainer):
    """Steps 2 and 3: trains a network to outline the cup, by Eq. 3.

    Args:
        gvae: the trained GVAE, which is frozen here. Without it Eq. 3 has no third term, which gives
            SVAE-Plain. A network that is no `Vae` has no KL term either.
        teacher: adds unlabelled photos, with its own labels, to each batch. The paper has none.
        warm_up_epochs: epochs on the labels alone before they join.
        frozen_statistics: keep the batch statistics that the network came with.
    """

    loss_function: VaeLoss

    def __init__(
        self,
        *,
        gvae: Vae | None,
        teacher: MeanTeacher | None = None,
        warm_up_epochs: int = 0,
        frozen_statistics: bool = False,
        **trainer: Any,
    ) -> None:
        super().__init__(**trainer)
        self.gvae = gvae
        self.teacher = teacher
        self.warm_up_epochs = warm_up_epochs
        self.frozen_statistics = frozen_statistics

    def _share_statistics(self) -> None:
        super()._share_statistics()
        distributed.average(self.teacher.buffers() if self.teacher else ())

    def _iteration(self, engine: Any, batchdata: Sample) -> dict[str, Any]:
        batches = [batchdata]
        if self.teacher and self.state.epoch > self.warm_up_epochs:
            batches.append(self.teacher.labelled_batch())
        image = torch.cat([self._on_device(batch["image"]) for batch in batches])
        cup = torch.cat([self._on_device(batch["label"][:, -1:]) for batch in batches])
        posterior = codes = None
        self.network.train(not self.frozen_statistics)
        with self._autocast():
            if isinstance(self.network, Vae):
                posterior = self.network.encode(image)
                code = sample(posterior)
                logits = self.network.decode(code)
                if self.gvae is not None:
                    with torch.no_grad():
                        codes = (sample(self.gvae.eval().encode(image)), code)
            else:
                logits = self.network(image)
        loss, terms = self.loss_function(logits.float(), cup, posterior, codes)
        optimizer_step(self.optimizer, loss)
        if self.teacher:
            self.teacher.update_parameters(self.network)
        return self._report(loss, terms, {"svae": {"image": image, "truth": cup, "cup": logits.sigmoid()}})
