"""A simulated GPU, for finding misplaced tensors on a machine that has none.

Tensors stay in the CPU's memory, and those on "cuda" have a mark on their storage. So this shows
where tensors lie and when the host would wait. It shows nothing about CUDA's kernels.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any
from unittest import mock

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

_GPU, _CPU = torch.device("cuda", 0), torch.device("cpu")
_MOVES = {"to", "cuda", "cpu", "type_as"}
# These read values on the host, or give a result whose shape depends on values.
_WAITS = {
    *("item", "tolist", "equal", "allclose", "__bool__", "__int__", "__float__", "__index__"),
    *("nonzero", "argwhere", "masked_select", "unique", "unique_consecutive", "bincount"),
}
# These only look at the other tensor's shape or type, or replace a tensor's content.
_MAY_MIX = {"view_as", "expand_as", "reshape_as", "data", "_has_compatible_shallow_copy_type"}
# These take the lengths of packed sequences from the CPU, and give them back there.
_PACKED = {"_pack_padded_sequence", "_pad_packed_sequence", "lstm", "gru", "rnn_tanh", "rnn_relu"}
_CUDA_ANSWERS = {
    "is_available": True,
    "device_count": 1,
    "current_device": 0,
    "get_device_name": "simulated",
    "is_bf16_supported": True,
    "is_current_stream_capturing": False,
    "synchronize": None,
    "get_rng_state": torch.empty(0, dtype=torch.uint8),
    "set_rng_state": None,
}


class SimulatedGpu(TorchFunctionMode):
    """Sees every torch call, and applies CUDA's rules of placement to it."""

    waits = 0
    """How often the host would have waited for the GPU."""

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        name, kwargs = func.__name__, dict(kwargs or {})
        if name == "__get__":
            return _attribute(func, args[0])
        if name == "__set__":
            name = func.__self__.__name__  # type: ignore[attr-defined]
        if name == "pin_memory":
            return args[0]
        if name in _MOVES:
            return self._move(name, args[0], args[1:], kwargs)
        inputs = _tensors([args, kwargs])
        on_gpu = any(map(_is_marked, inputs))
        if on_gpu:
            self._check(name, args, inputs)
        if kwargs.get("device") is not None and name != "_parse_to":
            on_gpu = torch.device(kwargs["device"]).type == "cuda"
            kwargs["device"] = _CPU if on_gpu else kwargs["device"]
        self.waits += on_gpu and name in ("tensor", "as_tensor", "new_tensor")  # a blocking copy
        mixed = on_gpu and torch.is_autocast_enabled("cuda")
        with torch.autocast("cpu", torch.bfloat16) if mixed else nullcontext():
            result = func(*args, **kwargs)
        if on_gpu:
            return _mark_new(name, result, inputs)
        return result

    def _move(self, name: str, tensor: Tensor, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        was = _is_marked(tensor)
        device = {"cuda": _GPU, "cpu": _CPU}.get(name)
        dtype, non_blocking, copy = None, kwargs.get("non_blocking"), kwargs.pop("copy", False)
        if device is None:
            device, dtype, non_blocking, _ = torch._C._nn._parse_to(*args, **kwargs)
            if any(map(_is_marked, _tensors([args, kwargs]))):
                device = _GPU
        now = was if device is None else device.type == "cuda"
        self.waits += was != now and not non_blocking
        moved = tensor.to(_CPU if now else device, dtype, copy=copy or was != now)
        return _marked(moved) if now else moved

    def _check(self, name: str, args: Sequence[Any], inputs: list[Tensor]) -> None:
        """Raise what CUDA would for a call with a tensor on the GPU, and count its waits."""
        if name in ("numpy", "__array__"):
            raise TypeError("can't convert a cuda tensor to numpy. Use Tensor.cpu() first.")
        self.waits += name in _WAITS or (name == "where" and len(args) == len(inputs) == 1)
        misplaced = [each for each in inputs if each.ndim and not _is_marked(each)]
        if name in ("__getitem__", "__setitem__"):
            indices = _tensors(args[1])
            self.waits += any(i.dtype == torch.bool or not _is_marked(i) for i in indices)
            if not indices:  # an assignment to a slice is a copy
                self.waits += bool(misplaced)
                return
            misplaced = [each for each in misplaced if not any(each is i for i in indices)]
        elif name == "copy_":
            self.waits += bool(misplaced)
            return
        elif name in _PACKED:
            misplaced = [each for each in misplaced if each.is_floating_point()]
        elif name.endswith("_") and not name.endswith("__") and not _is_marked(inputs[0]):
            misplaced = inputs[:1]  # even a single number cannot be changed from the GPU
        if misplaced and name not in _MAY_MIX:
            raise RuntimeError(
                f"`{name}` got tensors on two devices, cuda and cpu: the one of shape "
                f"{list(misplaced[0].shape)} is on the cpu. Create it with device=, or make it "
                "a buffer."
            )


@contextmanager
def simulated_gpu() -> Iterator[SimulatedGpu]:
    """Make `device=cuda` work on the CPU, and fail where a real GPU would for a misplaced tensor.

    Yields:
        An object whose `waits` counts how often the host would have waited for the GPU.

    Example:
        ```python
        with simulated_gpu():
            causalnlp.run("my_recipe.yaml", ["device=cuda", "data=sample"], preset="small")
        ```
    """
    with ExitStack() as stack:
        for name, answer in _CUDA_ANSWERS.items():
            stack.enter_context(mock.patch.object(torch.cuda, name, return_value=answer))
        stack.enter_context(mock.patch.object(torch.cuda, "device", nullcontext))
        stack.enter_context(mock.patch("torch.backends.cudnn.is_acceptable", return_value=False))
        yield stack.enter_context(SimulatedGpu())


def _attribute(getter: Any, tensor: Tensor) -> Any:
    value, name = getter(tensor), getattr(getter.__self__, "__name__", None)
    if not _is_marked(tensor):
        return value
    if isinstance(value, Tensor):  # such as a gradient, which autograd made unseen
        return _marked(value)
    return {"device": _GPU, "is_cuda": True, "is_cpu": False}.get(str(name), value)


def _mark_new(name: str, result: Any, inputs: list[Tensor]) -> Any:
    """Mark a call's results, but not those that are views of an input on the CPU."""
    on_cpu = {id(_storage(each)) for each in inputs if not _is_marked(each)}
    for tensor in _tensors(result):
        if id(_storage(tensor)) not in on_cpu:
            if name not in _PACKED or tensor.is_floating_point():
                _marked(tensor)
        elif name in ("as_tensor", "asarray"):
            return _marked(tensor.clone())
    return result


def _tensors(value: Any) -> list[Tensor]:
    if isinstance(value, Tensor):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in _tensors(item)]
    return []


def _storage(tensor: Tensor) -> Any:
    return (tensor._values() if tensor.is_sparse else tensor).untyped_storage()


def _is_marked(tensor: Tensor) -> bool:
    return hasattr(_storage(tensor), "on_simulated_gpu")


def _marked(tensor: Tensor) -> Tensor:
    _storage(tensor).on_simulated_gpu = True
    return tensor
