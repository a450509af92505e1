"""Each equation against values worked out by hand, or in plain Python from the paper's formula."""

import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from causalnlp import Encoded, NormalisedLinear, Outputs
from causalnlp.recipes.schema import Train
from causalnlp.training.optimiser import rate
from tests.tiny import REGISTRY, graph

LN2, LN3 = math.log(2), math.log(3)
TWO = ("no", "yes")


def part(kind, name, shape=None, **options):
    component = REGISTRY.get(kind, name)
    return component(component.Options(**options), shape or graph())


def put(module, values):
    for name, value in values.items():
        owner, _, attribute = name.rpartition(".")
        getattr(module.get_submodule(owner), attribute).data = torch.tensor(value).float()
    return module


def logits(head, feature):
    return head.head(Encoded(torch.tensor([feature]).float()), [])[0].tolist()


def test_ipw_by_hand():
    head = part("intervention", "ipw", graph(4, TWO), slices=2, tau=6, epsilon=1)
    put(head, {"classifier.weight": [[3, 4, 1, 0], [0, -2, 5, 12]]})
    # r's slices (4, 3) and (0, 2) have the norms 5 and 2.
    expected = [3 * (24 / (6 * 5) + 0), 3 * (-6 / (3 * 5) + 24 / (14 * 2))]
    assert logits(head, [4, 3, 0, 2]) == approx(expected)
    assert logits(head, [40, 30, 0, 0.2]) == approx(expected)


@given(st.lists(st.floats(0.1, 5) | st.floats(-5, -0.1), min_size=16, max_size=16))
def test_ipw_defaults_are_the_papers(numbers):
    w, r = numbers[:8], numbers[8:]
    expected = (32 / 4) * sum(
        (w[k] * r[k] + w[k + 1] * r[k + 1])
        / ((math.hypot(w[k], w[k + 1]) + 1 / 32) * math.hypot(r[k], r[k + 1]))
        for k in (0, 2, 4, 6)
    )
    head = put(part("intervention", "ipw", graph(8, TWO)), {"classifier.weight": [w, w]})
    assert logits(head, r)[0] == approx(expected, abs=1e-4)


def test_normalised_classifier_starts_uniform_and_has_no_bias():
    torch.manual_seed(0)
    (weight,) = NormalisedLinear(400, 50).parameters()
    assert (weight.min().item(), weight.max().item()) == approx((-1 / 20, 1 / 20), abs=1e-4)


def test_nwgm_by_hand():
    head = put(
        part("intervention", "nwgm", graph(4, TWO)),
        {
            "prototypes": [[1, 0, 0, 0], [0, 1, 0, 0]],
            "prior": [0.25, 0.5],
            "query.weight": [[0, 0, 0, 0], [0, 0, 0, 0], [2, 0, 0, 0], [0, 0, 0, 0]],
            "key.weight": [[0, 0, 0, 0], [0, 0, 0, 0], [LN3, 0, 0, 0], [0, 0, 0, 0]],
            "classifier.weight": [[1, 0, 0, 0, 10, 0, 0, 0], [0, 0, 0, 1, 0, 10, 0, 0]],
            "classifier.bias": [0, 0],
        },
    )
    # Scores (2 ln 3, 0) / √4 give a = (3/4, 1/4); a·P = (3/16, 2/16), renormalised (0.6, 0.4).
    assert logits(head, [1, 0, 0, 5]) == approx([1 + 6, 5 + 4])


def test_context_tde_by_hand():
    head = put(
        part("intervention", "context_tde", graph(2, TWO), slices=1, tau=LN3, epsilon=0),
        {
            "prototypes": [[4, 0], [0, 16]],
            "context.weight": [[3, 4], [4, -3]],
            "mix.weight": [[1, 0, 3, 0], [0, 1, 0, 0.25]],
            "classifier.weight": [[2, 0], [0, 7]],
        },
    )
    # N_context(r) = (ln 3, 0), so C = 3/4 (4, 0) + 1/4 (0, 16) = (3, 4) and r_c = (12, 5).
    assert logits(head, [3, 4]) == approx([LN3 * (3 / 5 - 12 / 13), LN3 * (4 / 5 - 5 / 13)])


SENTA = {
    "prototypes": [[6, 0], [0, 6], [6, 6]],
    "classifier.weight": [[1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, -1]],
    "classifier.bias": [0, 0, 0.5],
}


def test_senta_by_hand():
    alpha = {"alpha.weight": [[0, 0], [LN2, 0], [0, LN3 / 2]], "alpha.bias": [0, 0, 0]}
    head = put(part("intervention", "senta", graph(2)), SENTA | alpha)
    # alpha = (1, 2, 3) / 6, so h_C = (4, 5).
    assert logits(head, [1, 2]) == approx([1 + 4, 2 + 5, -0.5])


def test_senta_with_the_confounders_alpha_by_hand():
    class Confounder:
        def predict(self, examples):
            return torch.tensor([[LN3, LN2, 0]])

    head = put(part("intervention", "senta", graph(2), alpha="confounder"), SENTA)
    head.confounder = Confounder()
    # alpha = (3, 2, 1) / 6, so h_C = (4, 3).
    assert logits(head, [1, 2]) == approx([1 + 4, 2 + 3, 1.5])


# tanh(ln 2) = 3/5, tanh(ln 3) = 4/5, sigmoid(ln 2) = 2/3 and sigmoid(ln 3) = 3/4.
BRANCHES = {"fused": [2.0, -1.0], "aspect": [LN2, -LN2], "review": [LN3, 0.0]}


def outputs(fusion, values=BRANCHES):
    fusion = part("fusion", fusion)
    z = {name: torch.tensor([value]) for name, value in values.items()}
    fused = fusion(z["fused"], [z["aspect"], z["review"]])
    return Outputs(encoded={}, logits=z, fused=fused, fusion=fusion)


def predicted(fusion, values=BRANCHES, **options):
    made = outputs(fusion, values)
    return (
        part("intervention", "counterfactual", **options).prediction(made.fused, made)[0].tolist()
    )


@pytest.mark.parametrize(
    ("fusion", "expected"),
    [
        ("sum_vanilla", [2 + math.log(6), -1 - LN2]),
        ("sum_sigmoid", [2 + 2 / 3 + 3 / 4, -1 + 1 / 3 + 1 / 2]),
        ("sum_tanh", [3.4, -1.6]),
        ("mul_vanilla", [2 * LN2 * LN3, 0]),
        ("mul_sigmoid", [1, -1 / 6]),
        ("mul_tanh", [0.96, 0]),
    ],
)
def test_fusion_by_hand(fusion, expected):
    assert outputs(fusion).fused[0].tolist() == approx(expected)
    assert part("fusion", fusion)(torch.tensor([7.0]), []).item() == 7


@pytest.mark.parametrize(
    ("fusion", "options", "expected"),
    [
        ("sum_tanh", {}, [2, -1]),
        ("sum_tanh", {"remove": ["aspect", "review"]}, [2, -1]),
        ("sum_tanh", {"remove": ["aspect"]}, [2.8, -1]),
        ("sum_tanh", {"remove": ["review"]}, [2.6, -1.6]),
        ("sum_tanh", {"remove": []}, [3.4, -1.6]),
        ("sum_sigmoid", {"remove": ["aspect"]}, [2 + 3 / 4 - 1 / 2, -1]),
        ("sum_vanilla", {"void": 0.5}, [1.5, -1.5]),
        ("mul_tanh", {}, [0.96, 0]),  # a void of 0 removes nothing from a product
        ("mul_vanilla", {"void": 1}, [2 * LN2 * LN3 - LN2 - LN3 + 1, LN2 + 1]),
    ],
)
def test_counterfactual_by_hand(fusion, options, expected):
    assert predicted(fusion, **options) == approx(expected, abs=1e-6)


def test_counterfactual_reports_each_setting():
    found = part("intervention", "counterfactual").alternatives(outputs("sum_tanh"))
    assert {name: value[0].tolist() for name, value in found.items()} == {
        "remove=[aspect, review]": approx([2, -1]),
        "remove=[aspect]": approx([2.8, -1]),
        "remove=[]": approx([3.4, -1.6]),
    }


@pytest.mark.parametrize("fusion", REGISTRY.names("fusion"))
@pytest.mark.parametrize("remove", [["aspect"], ["aspect", "review"]])
def test_a_branch_is_said_to_cancel_only_where_it_does(fusion, remove):
    options = {"remove": remove, "void": 0.3}
    cancelled = part("intervention", "counterfactual", **options).cancels(part("fusion", fusion))
    assert cancelled == (remove if fusion.startswith("sum") else ())
    skipped = BRANCHES | {branch: [0.0, 0.0] for branch in cancelled}
    assert predicted(fusion, skipped, **options) == approx(predicted(fusion, **options), abs=1e-6)


def test_learning_rate_by_hand():
    rates = [rate(Train(lr=24), step, 10) for step in range(10)]
    assert rates == approx([8, 16, 24, 21, 18, 15, 12, 9, 6, 3])
    constant = Train(lr=2, warmup=0.25, schedule="constant")
    assert [rate(constant, step, 4) for step in range(4)] == [1, 2, 2, 2]
