from pathlib import Path
from xml.etree import ElementTree

import pytest

import causalnlp
from causalnlp import Cut
from causalnlp.recipes.resolving import load_recipe
from causalnlp.reporting.causal_graph import causal_graph
from tests import tiny


def parts(svg):
    """The boxes' titles, the number of arrows of each kind, and the legend."""
    elements = list(ElementTree.fromstring(svg).iter())
    kinds = [element.get("class") for element in elements]
    return (
        [element.text for element in elements if element.get("font-weight")],
        [kinds.count(kind) for kind in ("kept", "cut", "open")],
        [element.text for element in elements if element.get("font-size") == "12"],
    )


def drawn(name, overrides=None, registry=tiny.REGISTRY):
    return causal_graph(load_recipe(name, overrides or {}, None, registry).to_dict(), registry)


def test_diners_graph_is_its_papers_figure(cli):
    assert cli("recipes", "diner", "--graph", "diner.svg").code == 0
    assert parts(Path("diner.svg").read_text()) == (
        ["context", "text", "aspect", "review", "fused", "aspect", "sum_tanh", "label"],
        [6, 3, 1],
        [
            "context_tde cuts the backdoor path through context.",
            "counterfactual cuts the direct path of aspect and the direct path of review.",
        ],
    )
    assert cli("recipes", "diner", "--graph", "diner.png").code == 2


def test_a_branch_that_is_not_subtracted_is_kept():
    one = {"interventions": {"counterfactual": {"remove": ["aspect"]}}}
    assert parts(drawn("diner", one))[1] == [7, 2, 1]
    assert parts(drawn("bert"))[:2] == (["text", "aspect", "fused", "label"], [3, 0, 0])


def test_a_plugins_cut_is_drawn_and_its_text_stays_text():
    cuts = [Cut(confounder="<b> & c"), Cut(shortcut=["aspect"])]
    registry = tiny.registry_with(cuts={"weight_averaging": lambda options, recipe: cuts})
    titles, arrows, _ = parts(drawn("bert", {"interventions": ["weight_averaging"]}, registry))
    assert (titles[0], arrows) == ("<b> & c", [4, 3, 1])


@pytest.mark.parametrize("name", ["senta", "robust", "poe", "diner_ablation_nwgm", "backdoor"])
def test_each_kind_of_causal_method_cuts_a_path(name):
    assert parts(drawn(name))[1][1] > 0


def test_the_report_has_the_same_drawing(finished):
    page = causalnlp.report([finished]).read_text("utf-8")
    assert drawn("diner") in page
