import math

import pytest

FUSIONS = {
    "sum_tanh": lambda k, a, r: k + math.tanh(a) + math.tanh(r),
    "mul_sigmoid": lambda k, a, r: k / (1 + math.exp(-a)) / (1 + math.exp(-r)),
}
ROW = ("--text", "Tasty burgers, soggy fries", "--aspect", "fries")


@pytest.mark.parametrize(("fusion", "void"), [("sum_tanh", 0), ("mul_sigmoid", 0.5)])
def test_explain_gives_the_papers_equations_2_to_5(train, cli, fusion, void):
    given = {"fusion": fusion, "interventions.counterfactual.void": void, "train.epochs": 1}
    run, fused = train("diner", given), FUSIONS[fusion]
    found = cli("explain", run.folder, *ROW, "--json").json()
    for label in found["probabilities"]:
        k, a, r = (found["branches"][b]["logits"][label] for b in ("fused", "aspect", "review"))
        nothing = fused(void, void, void)
        assert {name: effect[label] for name, effect in found["effects"].items()} == pytest.approx(
            {
                "TE": fused(k, a, r) - nothing,
                "NDE_aspect": fused(void, a, void) - nothing,
                "NDE_review": fused(void, void, r) - nothing,
                "TIE": fused(k, a, r) - fused(void, void, r) - fused(void, a, void) + nothing,
            },
            abs=1e-5,
        )
    temperature = run.metrics["calibration"]["temperature"]
    odds = [math.exp(value / temperature) for value in found["effects"]["TIE"].values()]
    assert list(found["probabilities"].values()) == pytest.approx(
        [each / sum(odds) for each in odds], abs=1e-4
    )
    assert "TIE, the total indirect effect (Eq. 5)" in cli("explain", run.folder, *ROW).out


def test_a_plain_model_has_logits_and_no_effects(train):
    found = train("bert", {"train.epochs": 1}).load().explain(text="Cold soup", aspect="soup")
    assert found["effects"] == {} and len(found["branches"]["fused"]["logits"]) == 3
