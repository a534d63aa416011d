"""Layers that compute what torch's own do, in less time or memory."""

from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional


class _RectifyAndScale(torch.autograd.Function):
    """A ReLU, times `scales`, which are 0 or `scale`. The output alone tells where the gradient passes."""

    @staticmethod
    def forward(ctx: Any, features: torch.Tensor, scales: torch.Tensor, scale: float) -> torch.Tensor:
        ctx.mark_dirty(features)
        ctx.save_for_backward(features.relu_().mul_(scales))
        ctx.scale = scale
        return features

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        return torch.ops.aten.threshold_backward(gradient, *ctx.saved_tensors, 0).mul_(ctx.scale), None, None


class ReluDropout(nn.Dropout):
    """A ReLU and then dropout, in place. It keeps one map for the gradient, where torch's keep three.

    It draws 16 bits for each value; torch's draws are several times as slow.
    """

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        if not torch.jit.is_scripting() and self.training and features.is_cpu and 0 < self.p < 1:
            return self._drop(features)
        return functional.dropout(features.relu_(), self.p, self.training)

    @torch.jit.unused
    def _drop(self, features: torch.Tensor) -> torch.Tensor:
        count, scale = features.numel(), 1 / (1 - self.p)
        bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(-(-count // 4)).view(np.uint16)
        kept = torch.from_numpy((bits[:count] >= int(self.p * 2**16)).view(np.uint8))
        scales = kept.to(features.dtype).mul_(scale).view(features.permute(0, 2, 3, 1).shape)  # channels-last
        return _RectifyAndScale.apply(features, scales.permute(0, 3, 1, 2), scale)


class PaddedConv2d(nn.Conv2d):
    """Pads its input channels to a multiple of eight. ONNX Runtime has no quick kernel for an odd count."""

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        count = -self.in_channels % 8
        padded = [
            torch.cat([each, torch.zeros_like(each[:, :1]).expand(-1, count, -1, -1)], dim=1)
            for each in (features, self.weight)
        ]
        return self._conv_forward(padded[0], padded[1], self.bias)


class _ClampInPlace(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, features: torch.Tensor) -> torch.Tensor:
        ctx.mark_dirty(features)
        ctx.save_for_backward(features.clamp_(0, 6))
        return features

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> torch.Tensor:
        return torch.ops.aten.hardtanh_backward(gradient, *ctx.saved_tensors, 0, 6)


class LeanReLU6(nn.ReLU6):
    """Takes its gradient from its output. Torch's own keeps a copy of the input, even in place."""

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        if not torch.jit.is_scripting() and features.is_cpu and features.requires_grad:
            return self._clamp(features)
        return functional.relu6(features, self.inplace)

    @torch.jit.unused
    def _clamp(self, features: torch.Tensor) -> torch.Tensor:
        return functional.relu6(features) if torch.jit.is_tracing() else _ClampInPlace.apply(features)
