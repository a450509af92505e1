"""The optimiser and its schedule."""

from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from causalnlp.devices.hardware import Hardware
from causalnlp.recipes.schema import Train

_FIRST_DECAY, _SECOND_DECAY, _EPSILON = 0.9, 0.999, 1e-6


class BertAdam(torch.optim.Optimizer):
    """AdamW without its bias correction, as BERT was first released (Devlin et al. 2019).

    So its early steps are larger: 6.5 times at step 12, and still 3 times at step 100.
    """

    def __init__(self, groups: Iterable[dict[str, Any]], lr: float) -> None:
        super().__init__(groups, {"lr": lr, "weight_decay": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            weights = [weight for weight in group["params"] if weight.grad is not None]
            # A GPU launches one kernel for many tensors, and a CPU keeps one tensor in its cache.
            size = len(weights) if weights and not weights[0].is_cpu else 1
            for start in range(0, len(weights), size):
                self._update(weights[start : start + size], group["lr"], group["weight_decay"])

    def _update(self, weights: list[Any], lr: float, decay: float) -> None:
        for weight in weights:
            if not (state := self.state[weight]):
                state.update(mean=torch.zeros_like(weight), square=torch.zeros_like(weight))
        gradients = [weight.grad for weight in weights]
        means, squares = ([self.state[w][key] for w in weights] for key in ("mean", "square"))
        torch._foreach_lerp_(means, gradients, 1 - _FIRST_DECAY)
        torch._foreach_mul_(squares, _SECOND_DECAY)
        torch._foreach_addcmul_(squares, gradients, gradients, 1 - _SECOND_DECAY)
        torch._foreach_mul_(weights, 1 - lr * decay)
        roots = torch._foreach_sqrt(squares)
        torch._foreach_add_(roots, _EPSILON)
        torch._foreach_addcdiv_(weights, means, roots, -lr)


_KINDS: dict[str, Any] = {
    "adamw": partial(torch.optim.AdamW, fused=True),
    "adam": partial(torch.optim.Adam, fused=True),
    "bert_adam": BertAdam,
    "adagrad": torch.optim.Adagrad,
    "sgd": partial(torch.optim.SGD, fused=True),
}


def rate(settings: Train, step: int, steps: int) -> float:
    """Return the learning rate of a step, counted from 0.

    No step has a rate of 0, but for the first of `linear_twice`, which follows Xu et al.'s code.
    """
    if settings.schedule == "linear_twice":
        done = step / steps
        return settings.lr * (done / settings.warmup if done < settings.warmup else 1 - done) ** 2
    warmup = int(settings.warmup * steps)
    if step < warmup:
        part, whole = step + 1, warmup + 1
    elif settings.schedule == "constant":
        return settings.lr
    else:
        part, whole = steps - step, steps - warmup
    power = 2 if settings.schedule == "quadratic" else 1
    return float(settings.lr * part**power / whole**power)


class Optimiser:
    """A torch optimiser that also sums gradients over processes and clips them.

    All gradients are views of one tensor, so that summing, clipping and zeroing are one call each.
    That tensor is rebuilt at the next step after a parameter is frozen or unfrozen. A trainable
    parameter that a step did not use has a gradient of zero, and so still gets its weight decay.
    """

    def __init__(self, model: nn.Module, settings: Train, hardware: Hardware) -> None:
        self._settings, self._hardware = settings, hardware
        self._parameters = dict(model.named_parameters())
        for parameter in self._parameters.values():
            # A checkpoint may hold a weight transposed, and a fused step pairs a weight with its
            # gradient by their places in memory.
            if not parameter.is_contiguous():
                parameter.data = parameter.data.contiguous()
        self._trainable_at_start = {name: p.requires_grad for name, p in self._parameters.items()}
        groups = self._groups(trainable=True)
        self._torch_optimiser = _KINDS[settings.optimizer](groups, lr=settings.lr)
        for group in self._groups(trainable=False):  # torch skips these while they are frozen
            self._torch_optimiser.add_param_group(group)
        self._gather_gradients()

    def switched(self) -> list[str]:
        """Return the names of the parameters that have been frozen or unfrozen since the start."""
        return [
            name
            for name, first in self._trainable_at_start.items()
            if self._trainable[name] != first
        ]

    def switch(self, names: Collection[str]) -> None:
        """Freeze or unfreeze the parameters that `switched` named, when a run resumes."""
        for name in names:
            self._parameters[name].requires_grad_(not self._trainable_at_start[name])
        self._follow_freezing()

    def step(self, lr: float) -> Tensor:
        """Apply the gradients that were accumulated, and return their norm before clipping."""
        self._follow_freezing()
        gradients = self._hardware.sum_over_processes(self._gradients)
        # A float32 sum of this many squares would lose its small terms, so it goes by blocks.
        norm = torch.stack([block.dot(block) for block in gradients.split(2**24)]).sum().sqrt()
        if self._settings.clip is not None and self._settings.clip_each:
            for own in (each.grad for each in self._parameters.values()):
                if own is not None:
                    own.div_(((own.norm() + 1e-6) / self._settings.clip).clamp(min=1))
        elif self._settings.clip is not None:
            excess = ((norm + 1e-6) / self._settings.clip).clamp(min=1)
            if self._torch_optimiser.defaults.get("fused"):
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
        for parameter in self._parameters.values():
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

    def _groups(self, *, trainable: bool) -> list[dict[str, Any]]:
        own = [
            p for name, p in self._parameters.items() if self._trainable_at_start[name] == trainable
        ]
        return [  # biases and norms, which are vectors, do not decay
            {"params": [p for p in own if p.ndim > 1], "weight_decay": self._settings.weight_decay},
            {"params": [p for p in own if p.ndim <= 1], "weight_decay": 0.0},
        ]

    def _gather_gradients(self) -> None:
        """Make the trainable parameters' gradients views of one tensor, keeping their values."""
        self._trainable = {name: p.requires_grad for name, p in self._parameters.items()}
        trainable = [
            parameter for parameter in self._parameters.values() if parameter.requires_grad
        ]
        earlier = [parameter.grad for parameter in trainable]
        self.release()
        sizes = [-(-parameter.numel() // 16) * 16 for parameter in trainable]  # keeps views aligned
        self._gradients = torch.zeros(sum(sizes), device=self._hardware.device)
        for parameter, part, old in zip(
            trainable, self._gradients.split(sizes), earlier, strict=True
        ):
            parameter.grad = part[: parameter.numel()].view_as(parameter)
            if old is not None:
                parameter.grad.copy_(old)

    def _follow_freezing(self) -> None:
        """Apply any freezing or unfreezing of parameters, in all processes alike.

        A process that had no examples in this step did not run the loss that made the change.
        """
        changed = [n for n, p in self._parameters.items() if p.requires_grad != self._trainable[n]]
        if self._hardware.any(bool(changed)):
            for name in self._hardware.gather(changed):
                self._parameters[name].requires_grad_(not self._trainable[name])
            self._gather_gradients()
