"""The optimiser and its schedule."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from causalnlp.devices.hardware import Hardware
from causalnlp.recipes.schema import Train

_KINDS: dict[str, Any] = {
    "adamw": torch.optim.AdamW,
    "adam": torch.optim.Adam,
    "adagrad": torch.optim.Adagrad,
    "sgd": torch.optim.SGD,
}


def rate(settings: Train, step: int, steps: int) -> float:
    """Return the learning rate of a step, counted from 0. No step has a rate of 0."""
    warmup = int(settings.warmup * steps)
    if step < warmup:
        return settings.lr * (step + 1) / (warmup + 1)
    if settings.schedule == "constant":
        return settings.lr
    return settings.lr * (steps - step) / (steps - warmup)


class Optimiser:
    """A torch optimiser that also sums gradients over processes and clips them.

    All gradients are views of one tensor, so that summing, clipping and zeroing are one call each.
    """

    def __init__(self, model: nn.Module, settings: Train, hardware: Hardware) -> None:
        self._settings, self._hardware = settings, hardware
        trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
        groups = [  # biases and norms, which are vectors, do not decay
            {"params": [p for p in trained if p.ndim > 1], "weight_decay": settings.weight_decay},
            {"params": [p for p in trained if p.ndim <= 1], "weight_decay": 0.0},
        ]
        fused = settings.optimizer != "adagrad"
        self._torch_optimiser = _KINDS[settings.optimizer](groups, lr=settings.lr, fused=fused)
        self._trained = trained
        sizes = [-(-parameter.numel() // 16) * 16 for parameter in trained]  # keeps views aligned
        self._gradients = torch.zeros(sum(sizes), device=hardware.device)
        for parameter, part in zip(trained, self._gradients.split(sizes), strict=True):
            parameter.grad = part[: parameter.numel()].view_as(parameter)

    def step(self, lr: float) -> Tensor:
        """Apply the gradients that were accumulated, and return their norm before clipping."""
        gradients = self._hardware.sum_over_processes(self._gradients)
        # A float32 sum of this many squares would lose its small terms, so it goes by blocks.
        norm = torch.stack([block.dot(block) for block in gradients.split(2**24)]).sum().sqrt()
        if self._settings.clip is not None:
            excess = ((norm + 1e-6) / self._settings.clip).clamp(min=1)
            if self._torch_optimiser.defaults["fused"]:
                # The fused kernel divides as it reads, which saves a pass over the gradients.
                self._torch_optimiser.grad_scale = excess
            else:
                gradients.div_(excess)
        for group in self._torch_optimiser.param_groups:
            group["lr"] = lr
        self._torch_optimiser.step()
        gradients.zero_()
        return norm

    def release(self) -> None:
        """Remove the gradients from the parameters, once training is over."""
        for parameter in self._trained:
            parameter.grad = None

    def state(self) -> dict[str, Tensor]:
        """Return the optimiser's state as named tensors, which `restore` takes."""
        return {
            f"{number}.{key}": value
            for number, values in self._torch_optimiser.state_dict()["state"].items()
            for key, value in values.items()
            if value is not None
        }

    def restore(self, tensors: Mapping[str, Tensor]) -> None:
        state: dict[int, dict[str, Tensor]] = {}
        for name, tensor in tensors.items():
            number, _, key = name.partition(".")
            state.setdefault(int(number), {})[key] = tensor
        self._torch_optimiser.load_state_dict(self._torch_optimiser.state_dict() | {"state": state})
