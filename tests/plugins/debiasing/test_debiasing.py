import math
from random import Random
from types import SimpleNamespace

import pytest
import torch
from pytest import approx
from torch.nn.functional import cross_entropy

import causalnlp
from causalnlp import Encoded, Example, Step, UserError
from causalnlp_debiasing.ensembles import LearnedMixin, ProductOfExperts, Reweighting
from causalnlp_debiasing.group_dro import GroupDRO
from tests import tiny

GRAPH = tiny.graph(width=1, labels=("a", "b"))
ROWS = [tiny.example("x", "x", label) for label in "ab"]


def losses_of(part, **options):
    """On two rows, labelled a and b. The model says 3:1 of both, and the bias 4:1."""
    method = part(part.Options(inputs=["text"], **options), GRAPH)
    bias = torch.tensor([[4.0, 1.0]] * 2).log()
    method.prepare(SimpleNamespace(examples=ROWS, teacher=lambda name: lambda rows: bias))
    if part is LearnedMixin:  # softplus gives 1/2
        method.gate.load_state_dict(
            {"weight": torch.tensor([[math.log(math.exp(0.5) - 1)]]), "bias": torch.zeros(1)}
        )
    z, labels = torch.tensor([[3.0, 1.0]] * 2).log(), torch.tensor([0, 1])
    outputs = SimpleNamespace(fused=z, encoded={"fused": Encoded(torch.ones(2, 1))})
    step = Step(examples=ROWS, labels=labels, outputs=outputs, run=None)
    return method.loss(cross_entropy(z, labels, reduction="none"), step).tolist()


def test_a_product_of_experts_multiplies_the_odds():
    assert losses_of(ProductOfExperts) == approx([math.log(13 / 12), math.log(13)], abs=1e-6)
    halved = losses_of(ProductOfExperts, strength=0.5)  # the bias is then 2:1
    assert halved == approx([math.log(7 / 6), math.log(7)], abs=1e-6)


def test_learned_mixin_scales_the_bias_and_penalises_its_entropy():
    entropy = math.log(3) - 2 / 3 * math.log(2)  # of 2:1, the root of 4:1
    expected = [math.log(7 / 6) + 0.1 * entropy, math.log(7) + 0.1 * entropy]
    assert losses_of(LearnedMixin, penalty=0.1) == approx(expected, abs=1e-6)


def test_reweighting_weighs_by_the_bias_models_error():
    assert losses_of(Reweighting) == approx([0.4 * math.log(4 / 3), 1.6 * math.log(4)], abs=1e-6)


def test_group_dro_raises_the_weight_of_the_worst_group():
    rows = [Example(fields={}, columns={"Shop": shop}) for shop in "xxyz"]
    method = GroupDRO(GroupDRO.Options(column="shop", eta=math.log(2)), GRAPH)
    method.prepare(SimpleNamespace(examples=rows))
    losses, step = torch.tensor([1.0, 3.0, 1.0]), SimpleNamespace(examples=rows[:3])
    # The groups' losses are 2, 1 and none, so q is 4:2:1 after one step and 16:4:1 after two.
    assert method.loss(losses, step).mean() == approx((4 * 2 + 2 * 1) / 7)
    assert method.loss(losses, step).mean() == approx((16 * 2 + 4 * 1) / 21)


def test_group_dro_names_a_missing_column_before_training(train):
    with pytest.raises(UserError, match=r"interventions\.group_dro: .* no column 'shop'"):
        train("group_dro", {"interventions.group_dro.column": "shop"})


def planted(count, shortcut_right):
    """The premise tells the label in 80% of rows, and the hypothesis in `shortcut_right`."""
    random, rows = Random(count), []
    for _ in range(count):
        label = random.random() < 0.5
        true, cue = (label == (random.random() < right) for right in (0.8, shortcut_right))
        premise, hypothesis = ("soup", "fries")[true], ("screen", "keyboard")[cue]
        rows.append({"premise": premise, "hypothesis": hypothesis, "label": label, "cue": cue})
    return rows


@pytest.fixture(scope="module")
def accuracy(encoders, tmp_path_factory):
    def run(method, shortcut_right=0.95):
        setting = {
            "data": {"train": planted(500, shortcut_right), "test": planted(300, 0.05)},
            "backbone": {"model": encoders["bert"], "dropout": 0},
            "train": {"epochs": 8, "batch_size": 100, "micro_batch": 100, "lr": 0.005},
            "device": "cpu",
        }
        folder = tmp_path_factory.mktemp("planted")
        done = causalnlp.run("nli", setting | method, out=folder, progress=False)
        return done.metrics["test"]["accuracy"]

    return run


@pytest.fixture(scope="module")
def bounds(accuracy):
    return accuracy({}), accuracy({}, shortcut_right=0.5)


def test_the_plain_model_falls_for_a_shortcut_that_reverses(bounds):
    misled, unbiased = bounds
    assert misled < 20
    assert unbiased > 75


@pytest.mark.parametrize(
    "method",
    [
        {"interventions.product_of_experts.inputs": ["hypothesis"]},
        {"interventions.reweighting.inputs": ["hypothesis"]},
        {"interventions.group_dro.column": ["cue", "label"]},
        {
            "branches.shortcut": {"inputs": ["hypothesis"], "loss_weight": 1},
            "fusion": "sum_vanilla",
            "interventions": ["counterfactual"],
        },
    ],
    ids=["product_of_experts", "reweighting", "group_dro", "counterfactual"],
)
def test_each_method_recovers_three_quarters_of_the_loss(accuracy, bounds, method):
    misled, unbiased = bounds
    assert (accuracy(method) - misled) / (unbiased - misled) >= 0.75
