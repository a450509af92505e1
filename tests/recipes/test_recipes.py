from pathlib import Path

import pytest

from causalnlp import UserError
from causalnlp.recipes import yaml_text
from causalnlp.recipes.layers import override_layer
from causalnlp.recipes.resolving import load_recipe, stage_recipe
from tests.tiny import REGISTRY

FLAT = """\
data: laptop
backbone: {name: transformer, model: FacebookAI/roberta-base, max_length: 120}
branches:
  fused:  {inputs: [text, aspect]}
  aspect: {inputs: [aspect], loss_weight: 0.8}
  review: {inputs: [text], loss_weight: 1.0}
fusion: sum_tanh
interventions:
  - {name: context_tde, branch: review, layers: 3}
  - {name: counterfactual, remove: [aspect, review]}
train: {epochs: 20, batch_size: 256, lr: 5e-5, weight_decay: 0.01}
seed: 0
device: auto
"""


def load(source, *overrides, preset=None):
    return load_recipe(source, override_layer(overrides), preset, REGISTRY)


def test_the_shipped_diner_is_the_flat_recipe_however_that_is_saved():
    Path("flat.yaml").write_text(FLAT, "utf-8-sig", newline="\r\n")
    assert load("flat.yaml") == load("recipes/diner_roberta.yaml", "description=''")


def test_overrides_win_over_a_preset_which_wins_over_the_recipe():
    recipe = load("diner", "train.epochs=1", "train.lr=2e-5", preset="small")
    assert (recipe.train.epochs, recipe.train.lr, recipe.train.batch_size) == (1, 2e-5, 32)
    assert recipe.train.weight_decay == 0.01
    assert recipe.backbone.options["model"] == "sentence-transformers/all-MiniLM-L6-v2"


def test_extends_takes_a_name_or_a_path_beside_the_file():
    Path("mine").mkdir()
    Path("mine/a.yaml").write_text("extends: senta\nseed: 4")
    Path("mine/b.yaml").write_text("extends: a.yaml\ndata: sample")
    recipe = load("mine/b.yaml")
    assert (recipe.seed, recipe.data.name, recipe.interventions[0].name) == (4, "sample", "senta")


def test_interventions_are_changed_by_name_or_position():
    changed = load("diner", "interventions.context_tde.layers=6", "interventions.1.remove=[]")
    assert [part.options.get("layers") for part in changed.interventions] == [6, None]
    assert changed.interventions[1].options["remove"] == []
    swapped = load("diner", "interventions.context_tde=null", "interventions.ipw.branch=review")
    assert [part.name for part in swapped.interventions] == ["counterfactual", "ipw"]


def test_a_later_override_changes_the_list_that_an_earlier_one_gave():
    changed = load("diner", "interventions=[nwgm, context_tde]", "interventions.1.layers=2")
    assert [part.name for part in changed.interventions] == ["nwgm", "context_tde"]
    assert changed.interventions[1].options["layers"] == 2
    alone = load("diner", "interventions=[]", "interventions.context_tde={}")
    assert [part.name for part in alone.interventions] == ["context_tde"]


def test_own_training_data_is_not_tested_on_the_benchmark():
    own = load("bert", "data.train=2024 #1.csv").data
    assert (own.train, own.inherits("dev"), own.inherits("test")) == ("2024 #1.csv", False, False)
    untested = load("bert", "data.test=null").data
    assert (untested.inherits("dev"), untested.inherits("test")) == (True, False)


@pytest.mark.parametrize("name", REGISTRY.names("recipe"))
def test_a_resolved_recipe_resolves_to_itself(name):
    recipe = load(name, "data.train=mine.csv", "data.test=null")
    Path("saved.yaml").write_text(yaml_text.dump(recipe.to_dict()), "utf-8")
    assert load("saved.yaml").to_dict() == recipe.to_dict()


def test_a_stage_has_its_own_graph_in_the_runs_setting():
    overrides = ("seed=3", "branches.fused.dropout=0.3", "description=''")
    stage = stage_recipe(load("senta", *overrides, preset="small"), {"extends": "bert"}, REGISTRY)
    assert stage == load("bert", *overrides, preset="small")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["dinner"], "unknown recipe 'dinner'. Did you mean 'diner'"),
        (["diner.yaml"], "no such recipe file. Did you mean 'diner'"),
        (["diner", "train.epoch=1"], "unknown key 'train.epoch'. Did you mean 'epochs'"),
        (["diner", "fusion=sum_tan"], "Did you mean 'sum_tanh'"),
        (["diner", "data=labtop"], "Did you mean 'laptop'"),
        (["diner", "data=mine.csv"], "data.train=mine.csv"),
        (["diner", "backbone.modle=x"], "'backbone.modle'. Did you mean 'model'"),
        (["diner", "interventions.0.layer=2"], "context_tde.layer'. Did you mean 'layers'"),
        (["diner", "branches.fused.inputs=[txt]"], "unknown field 'txt'. Did you mean 'text'"),
        (["diner", "branches.aspect.loss_wieght=1"], "Did you mean 'loss_weight'"),
        (["diner", "train.lr=-1"], "train.lr: input should be greater than 0"),
        (["diner", "train.lr=.nan"], "train.lr: input should be"),
        (["diner", "epochs"], "'epochs' is not an override"),
    ],
)
def test_a_mistake_is_named(arguments, message):
    with pytest.raises(UserError, match=message):
        load(*arguments)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: bad.yaml", "extends itself"),
        ("extends: bert\nseed: 1\nseed: 2", "line 3: .* 'seed' is repeated"),
        ("train: {epochs: 1\nseed: 2", "line 2: not valid YAML"),
        ("- bert", "a recipe is a YAML mapping"),
        ("extends: bert\nfusion: os.system", "unknown fusion 'os.system'"),
    ],
)
def test_a_bad_file_is_named(text, message):
    Path("bad.yaml").write_text(text)
    with pytest.raises(UserError, match=f"bad.yaml.*{message}"):
        load("bad.yaml")
