import pytest
import torch

from causalnlp.devices.hardware import Hardware
from causalnlp.recipes.schema import Train
from causalnlp.training.optimiser import BertAdam, Optimiser, rate
from causalnlp.training.selection import best_epoch


def test_bert_adam_takes_uncorrected_steps():
    weight, frozen = torch.nn.Parameter(torch.ones(1)), torch.nn.Parameter(torch.ones(1))
    optimiser = BertAdam([{"params": [weight, frozen], "weight_decay": 0.5}], lr=0.1)
    seen = []
    for gradient in (2.0, -1.0):
        weight.grad = torch.tensor([gradient])
        optimiser.step()
        seen.append(weight.item())
    first = 0.95 - 0.1 * 0.2 / (0.004**0.5 + 1e-6)
    second = 0.95 * first - 0.1 * 0.08 / (0.004996**0.5 + 1e-6)
    assert seen == pytest.approx([first, second], rel=1e-5)
    assert frozen.item() == 1


@pytest.mark.parametrize(
    ("schedule", "rates"),
    [
        ("linear", [8, 16, 12, 8, 4]),
        ("quadratic", [4, 16, 9, 4, 1]),
        ("constant", [8, 16, 16, 16, 16]),
    ],
)
def test_each_schedule_warms_up_and_never_reaches_zero(schedule, rates):
    settings = Train(lr=16, warmup=0.2, schedule=schedule)
    assert [rate(settings, step, 5) for step in range(5)] == rates


@pytest.mark.parametrize("kind", ["adamw", "adam", "sgd", "bert_adam", "adagrad"])
def test_a_weight_that_was_stored_transposed_gets_the_same_update(kind):
    start, gradient = torch.arange(6.0).view(2, 3), torch.tensor([[1.0, -1, -1], [1, 1, -1]])
    layer = torch.nn.Linear(3, 2, bias=False)
    layer.weight = torch.nn.Parameter(start.T.contiguous().T)
    settings = Train(optimizer=kind, weight_decay=0, clip=None)
    optimiser = Optimiser(layer, settings, Hardware("cpu"))
    (layer.weight * gradient).sum().backward()
    optimiser.step(0.1)
    size = 0.1 * (0.1 / 0.001**0.5 if kind == "bert_adam" else 1)
    torch.testing.assert_close(layer.weight.data, start - size * gradient, atol=1e-4, rtol=0)


def test_epochs_that_tie_are_told_apart_by_accuracy():
    dev = [{"worst_slice": 0, "accuracy": accuracy} for accuracy in (25, 75, 75)]
    history = [{"epoch": n, "dev": scores} for n, scores in enumerate(dev, 1)]
    assert best_epoch(history, "worst_slice") == 2


def test_xus_schedule_is_the_square_of_berts_linear_one():
    settings = Train(lr=100, warmup=0.2, schedule="linear_twice")
    rates = [rate(settings, step, 10) for step in range(10)]
    assert rates == pytest.approx([0, 25, 64, 49, 36, 25, 16, 9, 4, 1])


@pytest.mark.parametrize(("each", "moved"), [(True, [1, 0.75]), (False, [0.8, 0.6])])
def test_clipping_bounds_each_tensor_or_their_whole(each, moved):
    layer = torch.nn.Linear(1, 1)
    before = layer.weight.item(), layer.bias.item()
    settings = Train(optimizer="sgd", weight_decay=0, clip=1, clip_each=each)
    optimiser = Optimiser(layer, settings, Hardware("cpu"))
    (4 * layer.weight.sum() + (0.75 if each else 3) * layer.bias.sum()).backward()
    optimiser.step(1)
    after = layer.weight.item(), layer.bias.item()
    assert [old - new for old, new in zip(before, after, strict=True)] == pytest.approx(
        moved, abs=1e-5
    )


def test_recording_the_test_scores_changes_nothing_else(train):
    plain = train("bert", {"train.select": "loss"}, out="plain").metrics
    recorded = train("bert", {"train.select": "loss", "train.record_test": True}).metrics
    scores = [entry.pop("test") for entry in recorded["history"]]
    assert (recorded["history"], recorded["test"]) == (plain["history"], plain["test"])
    assert scores[plain["selected_epoch"] - 1].items() <= plain["test"].items()
