"""Choosing a precision and keeping to it, and errors that devices give."""

import runpy
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import torch

import causalnlp
from causalnlp import UserError
from causalnlp.devices import kernels
from causalnlp.devices.hardware import Hardware
from causalnlp.testing import simulated_gpu
from causalnlp.training.trainer import Trainer

AUTO = {"train.precision": "auto", "train.checkpoint_minutes": 0}


@pytest.fixture
def processor(monkeypatch):
    """Call it with the instruction sets that the CPU is to have."""
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    return lambda *features: monkeypatch.setattr(
        torch.cpu, "get_capabilities", lambda: dict.fromkeys(features, True)
    )


@pytest.mark.parametrize(
    ("feature", "precision"), [("avx512_bf16", "bf16"), ("amx_bf16", "bf16"), ("avx512_f", "fp32")]
)
def test_auto_takes_bfloat16_on_a_cpu_that_has_it(processor, feature, precision):
    processor(feature)
    assert Hardware("cpu", "auto").precision == precision
    assert Hardware("cpu", "fp32").precision == "fp32"


def test_bfloat16_is_checked_on_the_chosen_gpu(monkeypatch):
    current = [0]

    @contextmanager
    def switch(device):
        current.append(device.index)
        yield
        current.pop()

    with simulated_gpu(), monkeypatch.context() as patch:
        patch.setattr(torch.cuda, "device_count", lambda: 2)
        patch.setattr(torch.cuda, "device", switch)
        patch.setattr(torch.cuda, "is_bf16_supported", lambda **_: current[-1] == 1)
        assert [Hardware(f"cuda:{n}", "auto").precision for n in (0, 1)] == ["fp32", "bf16"]


@pytest.mark.parametrize(
    ("before", "after", "precision"),
    [("avx512_bf16", "avx2", "bf16"), ("avx2", "amx_bf16", "fp32")],
)
def test_a_run_and_its_stages_go_on_in_the_precision_that_they_began_in(
    train, processor, monkeypatch, caplog, before, after, precision
):
    step, used = Trainer.step, []

    def stopping(trainer, *arguments):
        used.append(trainer._hardware.precision)
        if len(used) == 3:
            raise KeyboardInterrupt
        return step(trainer, *arguments)

    monkeypatch.setattr(Trainer, "step", stopping)
    overrides = AUTO | {"train.epochs": 1, "interventions.product_of_experts.folds": 2}
    processor(before)
    with pytest.raises(KeyboardInterrupt):
        train("poe", overrides)
    assert "slower" not in caplog.text
    processor(after)
    run = train("poe", overrides, resume=True)
    assert {*used, run.metrics["device"]["precision"]} == {precision}
    assert caplog.text.count("several times slower") == (precision == "bf16")


def test_compare_says_when_rows_used_different_precisions(train, processor):
    runs = []
    for name, feature, asked in [
        ("a", "amx_bf16", "auto"),
        ("b", "avx2", "auto"),
        ("c", "avx2", "fp32"),
    ]:
        processor(feature)
        runs.append(train("bert", {"train.precision": asked, "train.epochs": 1}, out=name))
    assert causalnlp.compare(runs).notes == [
        "Rows differ in train.precision: bf16 (a); fp32 (b, c)."
    ]


@pytest.mark.parametrize(
    "message",
    [
        "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
        "cuDNN error: CUDNN_STATUS_ALLOC_FAILED",
        "cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED",
        "CUDA error: out of memory",
    ],
)
def test_a_librarys_lack_of_memory_gets_the_same_advice(message):
    with (
        pytest.raises(UserError, match=r"out of memory on cpu\. Do less"),
        Hardware("cpu").computing("Do less"),
    ):
        raise RuntimeError(message)
    with pytest.raises(RuntimeError), Hardware("cpu").computing("Do less"):
        raise RuntimeError("CUDA error: CUBLAS_STATUS_INVALID_VALUE")


def test_a_torch_without_the_private_product_uses_the_plain_one(processor, monkeypatch):
    processor()
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")
    for operations, used in [({"_linear_pointwise": None}, True), ({}, False)]:
        monkeypatch.setattr(torch.ops, "mkldnn", SimpleNamespace(**operations))
        module = runpy.run_path(kernels.__file__)
        assert module["_ONEDNN"] is used
    layer, x = torch.nn.Linear(3, 2), torch.ones(5, 3)
    assert torch.equal(module["linear"](x, layer), layer(x))
