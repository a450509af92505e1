"""Linear layers, dropout and copies, in their fastest forms."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from causalnlp.devices.hardware import processor

_ONEDNN = (
    torch.backends.mkldnn.is_available()
    and hasattr(torch.ops.mkldnn, "_linear_pointwise")  # private, so any torch may drop it
    and torch.backends.cpu.get_cpu_capability() == "AVX512"
    and "Intel" not in processor()
)
"""Torch's default product (MKL) is half as fast on AMD processors with AVX-512, else the faster."""
ROWS_ROUNDED_TO = 32
"""oneDNN compiles and keeps a kernel for each shape, which costs time and up to a gigabyte."""


def linear(x: Tensor, layer: nn.Linear) -> Tensor:
    """Return `layer(x)` for x of shape (tokens, width). A layer with an adapter is just called."""
    plain = x.is_cpu and x.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    if plain and type(layer) is nn.Linear and _ONEDNN and torch.backends.mkldnn.enabled:
        if not (lacking := -len(x) % ROWS_ROUNDED_TO):
            return _OneDnnLinear.apply(x, layer.weight, layer.bias)
        return linear(functional.pad(x, (0, 0, 0, lacking)), layer)[:-lacking]
    return layer(x)


def product(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Return x weightᵀ + bias, computed by oneDNN."""
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")


class _OneDnnLinear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        context.save_for_backward(x, weight)
        return product(x, weight, bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x, weight = context.saved_tensors
        gradient = gradients[0].contiguous()
        return product(gradient, weight.t()), product(gradient.t(), x.t()), gradient.sum(dim=0)


def dropout(x: Tensor, layer: nn.Dropout) -> Tensor:
    """Return `layer(x)`. On a CPU, torch draws 64 random bits for each value, and 16 will do."""
    if not (layer.training and x.is_cpu and 0.001 < layer.p < 0.999):
        return layer(x)
    dropped = round(layer.p * 2**16)
    generator = np.random.SFC64(int(torch.randint(2**62, ())))  # twice as fast as torch's
    bits = generator.random_raw(-(-x.numel() // 4)).view(np.int16)
    draws = torch.from_numpy(bits[: x.numel()]).view(x.shape)
    return x * draws.ge_(dropped - 2**15).to(x.dtype).mul_(2**16 / (2**16 - dropped))


def for_products(x: Tensor) -> Tensor:
    """Convert `x` to autocast's type once, which autocast would do for each layer that reads it."""
    kind = x.device.type
    return x.to(torch.get_autocast_dtype(kind)) if torch.is_autocast_enabled(kind) else x


def embedding(ids: Tensor, layer: nn.Embedding) -> Tensor:
    """Return `layer(ids)`. If the table has a gradient, only the rows that were read add to it."""
    sparse = ids.is_cpu and layer.weight.grad is not None
    return functional.embedding(ids, layer.weight, layer.padding_idx, sparse=sparse)


def on_device(array: NDArray[Any], device: torch.device) -> Tensor:
    """Return the array as a tensor. The copy does not wait for a GPU's queued work."""
    tensor = torch.from_numpy(np.ascontiguousarray(array))
    return tensor if device.type == "cpu" else tensor.pin_memory().to(device, non_blocking=True)
