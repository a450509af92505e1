import pytest
import torch

from causalnlp.recipes.schema import Train
from causalnlp.training.bert_adam import BertAdam
from causalnlp.training.optimiser import rate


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
