"""The optimiser with which BERT was first released (Devlin et al. 2019)."""

from collections.abc import Iterable
from typing import Any

import torch

_FIRST_DECAY, _SECOND_DECAY, _EPSILON = 0.9, 0.999, 1e-6


class BertAdam(torch.optim.Optimizer):
    """AdamW without its bias correction.

    So its early steps are larger: 6.5 times at step 12, and still 3 times at step 100.
    """

    def __init__(self, groups: Iterable[dict[str, Any]], lr: float) -> None:
        super().__init__(groups, {"lr": lr, "weight_decay": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                if (gradient := weight.grad) is None:
                    continue
                if not (state := self.state[weight]):
                    state.update(mean=torch.zeros_like(weight), square=torch.zeros_like(weight))
                mean = state["mean"].lerp_(gradient, 1 - _FIRST_DECAY)
                square = state["square"].mul_(_SECOND_DECAY)
                square.addcmul_(gradient, gradient, value=1 - _SECOND_DECAY)
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.addcdiv_(mean, square.sqrt().add_(_EPSILON), value=-group["lr"])
