"""Every shipped recipe on a simulated GPU, with no network."""

import socket

import numpy as np
import pytest
import torch

import causalnlp
from causalnlp.testing import simulated_gpu
from causalnlp.training.trainer import Trainer
from tests import tiny

RECIPES = tiny.REGISTRY.names("recipe")
WAITS_IN_A_STEP = {"gcn": 1, "graph_merge": 1}  # to line the parses up with the tokens
WAITS_IN_A_STEP |= {name: 1 for name in RECIPES if name.startswith("statements")}
NOT_EXPORTED = ("td_lstm", "att_lstm", "gated_cnn", "memnet", "gcn", "prompted")
NOT_EXPORTED += ("caps_bert", "graph_merge", "corsair")


@pytest.fixture
def offline(monkeypatch):
    tried = []

    def refuse(*address, **_):
        tried.append(address)
        raise OSError("no network")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    yield
    assert not tried


@pytest.fixture
def gpu(offline):
    with simulated_gpu() as device:
        yield device


def reading(name):
    columns = {"premise": "text", "hypothesis": "aspect"}
    return {"data.columns": columns} if name.startswith("nli") else {}


def on_gpu(name, stand_ins):
    short = {"train.epochs": 1, "train.checkpoint_minutes": 0}
    short["train.batch_size"] = (
        5 if name.startswith(("extract", "adapt", "statements")) else 11
    )  # a row for each text
    return (
        stand_ins.overrides(name)
        | reading(name)
        | short
        | {"device": "cuda", "train.precision": "auto"}
    )


@pytest.mark.parametrize(
    "name", [tiny.case(name, name, quick=not name.startswith("diner_")) for name in RECIPES]
)
def test_every_recipe_trains_resumes_and_predicts(
    name, train, quick, stand_ins, offline, monkeypatch
):
    overrides, step, waits, stops = on_gpu(name, stand_ins), Trainer.step, {}, 0

    def stopping(trainer, *arguments):
        """Count each step's waits, and stop the run and each stage before its third step."""
        own = waits.setdefault(trainer, [])
        if len(own) == 2:
            raise KeyboardInterrupt
        before, loss = gpu.waits, step(trainer, *arguments)
        own.append(gpu.waits - before)
        return loss

    monkeypatch.setattr(Trainer, "step", stopping)
    with simulated_gpu() as gpu:
        while True:
            try:
                run = train(name, overrides, resume=True)
                break
            except KeyboardInterrupt:
                stops += 1
        assert stops or name == "prompted"
        later = {count for own in waits.values() for count in own[1:]}  # the first sets things up
        assert later <= {WAITS_IN_A_STEP.get(name, 0)}
        model = run.load("cuda")
        assert {p.device.type for p in model.model.parameters()} == {"cuda"}
        from_gpu = model.predict(quick["data.test"], reading(name))
    assert run.metrics["device"]["type"] == "cuda"
    from_cpu = run.load("cpu").predict(quick["data.test"], reading(name))
    written = tiny.read_rows(run.folder / "predictions.jsonl")
    for expected, *others in zip(from_cpu, from_gpu, written, strict=True):
        for other in others:
            assert other["probabilities"] == pytest.approx(expected["probabilities"], abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in RECIPES if name not in NOT_EXPORTED])
def test_every_recipe_that_exports_does_so_after_training_on_a_gpu(name, train, stand_ins, gpu):
    run = train(name, on_gpu(name, stand_ins))
    assert causalnlp.export(run.folder)["largest_difference"] < 1e-4


@pytest.mark.parametrize(
    "mistake",
    [
        lambda x: x + torch.ones(3),
        lambda x: torch.cat([x, torch.ones(3)]),
        lambda x: torch.nn.Linear(3, 1)(x),
        lambda x: torch.ones(3)[x.long()],
        lambda x: torch.zeros(()).add_(x.sum()),
        lambda x: x[1:].view(2, 1).exp().cpu() * x[1:],
        lambda x: x.__setitem__(x.long(), torch.ones(3)),
    ],
)
def test_a_misplaced_tensor_is_refused(gpu, mistake):
    with pytest.raises(RuntimeError, match="two devices"):
        mistake(torch.ones(3, device="cuda"))


@pytest.mark.parametrize("convert", [np.asarray, lambda x: x.numpy()])
def test_numpy_gets_no_tensor_from_the_gpu(gpu, convert):
    x = torch.ones(3).cuda()
    with pytest.raises(TypeError, match=r"Tensor\.cpu\(\)"):
        convert(x)
    assert convert(x.cpu()).tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("call", "waits"),
    [
        (lambda x: x * torch.tensor(2.0) + torch.ones(3).to(x.device, non_blocking=True), 0),
        (lambda x: x.sum().item(), 1),
        (lambda x: bool(x.any()), 1),
        (lambda x: x[x > 0], 1),
        (lambda x: x[torch.tensor([0])], 1),
        (lambda x: x.cpu().to(x), 2),
        (lambda x: torch.tensor([1], device="cuda"), 1),
    ],
)
def test_what_cuda_allows_is_allowed_and_its_waits_are_counted(gpu, call, waits):
    call(torch.ones(3, device="cuda"))
    assert gpu.waits == waits


def test_gradients_and_packed_sequences_lie_where_cuda_has_them(gpu):
    lstm, x = torch.nn.LSTM(2, 2).cuda(), torch.ones(3, 2, 2, device="cuda")
    packed, _ = lstm(torch.nn.utils.rnn.pack_padded_sequence(x, [3, 2]))
    states, lengths = torch.nn.utils.rnn.pad_packed_sequence(packed)
    states.sum().backward()
    assert (states.is_cuda, lengths.is_cuda, lstm.weight_ih_l0.grad.is_cuda) == (True, False, True)


@pytest.mark.parametrize("family", ["bert", "distilbert"])
def test_cudnns_attention_is_off_for_our_calls_only(family, train, encoders, gpu, monkeypatch):
    attend, allowed = torch.nn.functional.scaled_dot_product_attention, set()

    def spy(*arguments, **options):
        allowed.add(torch.backends.cuda.cudnn_sdp_enabled())
        return attend(*arguments, **options)

    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", spy)
    run = train("bert", {"backbone.model": encoders[family], "device": "cuda", "train.epochs": 1})
    run.load("cuda").explain(text="Cold soup", aspect="soup")
    assert allowed == {False} and torch.backends.cuda.cudnn_sdp_enabled()


def test_a_callback_gets_the_loss_of_epochs_that_have_few_steps(train, gpu):
    seen = []

    class Noting(causalnlp.Callback):
        def step(self, number, values):
            seen.append(("step", number, values["loss"] > 0))

        def epoch(self, number, entry):
            seen.append(("epoch", number, True))

    registry = tiny.registry_with(callbacks={"noting": Noting})
    train("bert", {"device": "cuda", "train.epochs": 2}, registry=registry)
    steps = seen[0][1]
    assert seen == [(kind, n * steps, True) for n in (1, 2) for kind in ("step", "epoch")]
