"""Clocks and gauges."""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import TypeVar

import torch
from torch.nn import functional

from causalnlp.devices import kernels
from causalnlp.devices.hardware import Hardware

Result = TypeVar("Result")


def apart(work: Callable[[], Result]) -> Result:
    """In a new process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work).result()


def seconds(work: Callable[[], object], device: torch.device) -> float:
    wait = torch.cuda.synchronize if device.type == "cuda" else lambda: None
    wait()
    start = time.perf_counter()
    work()
    wait()
    return time.perf_counter() - start


def peak_gigabytes(device: torch.device) -> float:
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated() / 1e9
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


@torch.no_grad()
def matrix_rate(device: str, precision: str) -> float:
    """The best rate of large matrix products, in operations a second, of either kernel."""
    hardware = Hardware(device, precision)
    rows = 16384 if hardware.device.type == "cuda" else 2048
    dtype = torch.bfloat16 if hardware.bf16 else torch.float32
    layer = torch.nn.Linear(768, 3072, device=hardware.device, dtype=dtype)
    x = torch.randn(rows, 768, device=hardware.device, dtype=dtype)
    ways = (partial(functional.linear, x, layer.weight), partial(kernels.linear, x, layer))
    best = min(seconds(way, hardware.device) for way in ways for _ in range(20))
    return 2 * rows * layer.weight.numel() / best
