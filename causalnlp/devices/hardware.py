"""The device, its precision, and the other processes of a data-parallel run."""

import os
import platform
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import gather_object
from torch import Tensor, distributed
from torch.nn.attention import SDPBackend, sdpa_kernel

from causalnlp.errors import UserError

Value = TypeVar("Value")

_CUDNN: Any = torch.backends.cudnn
_TF32_SWITCHES = (torch.backends.cuda.matmul, _CUDNN.conv, _CUDNN.rnn)
# Not cuDNN's, which plans anew for each shape and has given NaN gradients (pytorch issue 196678).
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
# As the CPU's allocator, the CUDA runtime, cuBLAS and cuDNN word it.
_OUT_OF_MEMORY = re.compile(r"can't allocate memory|out of memory|_STATUS_\w*ALLOC(ATION)?_FAILED")


def processor() -> str:
    return str(torch.cpu.get_capabilities().get("cpu_name") or platform.machine())


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device multiplies bfloat16 matrices natively, and so faster than float32."""
    if device.type == "cuda":
        with torch.cuda.device(device):
            return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    native = features.get("avx512_bf16") or features.get("amx_bf16")
    return bool(native) and torch.backends.mkldnn.is_available()


def find_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, colon, number = name.partition(":")
    if name != "cpu" and (kind != "cuda" or (colon and not number.isdecimal())):
        raise UserError(f"unknown device '{name}'. Choose from: auto, cpu, cuda, cuda:N.")
    if kind == "cuda" and not torch.cuda.is_available():
        cause = "no GPU is visible" if torch.version.cuda else "this torch is built without CUDA"
        raise UserError(f"device={name} needs an NVIDIA GPU, but {cause}. Use device=cpu.")
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise UserError(
            f"device={name}: the GPUs are numbered 0 to {torch.cuda.device_count() - 1}."
        )
    return torch.device(name)


class Hardware:
    """With `alone`, the other processes of a `torchrun` or `accelerate launch` take no part."""

    def __init__(self, device: str, precision: str = "fp32", *, alone: bool = False) -> None:
        self.device = find_device(device)
        self.rank, self.processes = 0, 1
        if not alone and int(os.environ.get("WORLD_SIZE", "1")) > 1:
            state = PartialState(cpu=self.device.type == "cpu")
            self.rank, self.processes = state.process_index, state.num_processes
            self.device = state.device if self.device.type == "cuda" else self.device
        self.bf16 = precision == "bf16" or (precision == "auto" and has_bfloat16(self.device))

    @property
    def precision(self) -> str:
        return "bf16" if self.bf16 else "fp32"

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def describe(self) -> dict[str, Any]:
        on_gpu = self.device.type == "cuda"
        return {
            "type": self.device.type,
            "name": torch.cuda.get_device_name(self.device) if on_gpu else processor(),
            "precision": self.precision,
            "processes": self.processes,
            "threads": torch.get_num_threads(),
        }

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16)

    @contextmanager
    def computing(self, advice: str, *, training: bool = False) -> Iterator[None]:
        """Choose a GPU's kernels, and give `advice` if memory runs out.

        A GPU may use TF32 only to train in bfloat16.
        """
        switches = _TF32_SWITCHES if self.device.type == "cuda" else ()
        before = [switch.fp32_precision for switch in switches]
        for switch in switches:
            switch.fp32_precision = "tf32" if training and self.bf16 else "ieee"
        try:
            with sdpa_kernel(_ATTENTION_KERNELS) if switches else nullcontext():
                yield
        except (MemoryError, RuntimeError) as error:
            exhausted = isinstance(error, MemoryError | torch.OutOfMemoryError)
            if exhausted or _OUT_OF_MEMORY.search(str(error)):
                raise UserError(f"out of memory on {self.device}. {advice}") from None
            raise
        finally:
            for switch, precision in zip(switches, before, strict=True):
                switch.fp32_precision = precision

    def sum_over_processes(self, tensor: Tensor) -> Tensor:
        """Replace the tensor with its sum over the processes."""
        if self.processes > 1:
            distributed.all_reduce(tensor)
        return tensor

    def any(self, flag: bool) -> bool:
        if self.processes == 1:
            return flag
        return bool(self.sum_over_processes(torch.tensor(float(flag), device=self.device)))

    def wait(self) -> None:
        """Until all processes are here."""
        self.any(False)

    def copy_from_main(self, tensors: Iterable[Tensor]) -> None:
        if self.processes > 1:
            for tensor in tensors:
                distributed.broadcast(tensor, 0)

    def gather(self, items: list[Value]) -> list[Value]:
        """The items of all processes."""
        return gather_object(items) if self.processes > 1 else items

    def on_main(self, action: Callable[[], Value]) -> Value:
        """Act in the main process only. All wait for it, and get its result or its error."""
        results: list[Value | UserError] = []
        if self.is_main:
            try:
                results.append(action())
            except UserError as error:
                results.append(error)
        (result,) = self.gather(results)
        if isinstance(result, UserError):
            raise result
        return result
