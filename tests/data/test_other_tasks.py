import json
import re
from collections import Counter
from pathlib import Path

import pytest

import causalnlp
from causalnlp.data.splits import load_splits
from causalnlp.recipes.resolving import load_recipe
from tests import tiny


@pytest.fixture
def pairs():
    rows = tiny.sample("dev")
    named = ({"sentence1": r["text"], "sentence2": r["aspect"], "label": r["label"]} for r in rows)
    return tiny.write_rows(Path("pairs.jsonl"), named)


def test_every_command_works_on_nli(cli, pairs, encoders):
    words = [f"backbone.model={encoders['bert']}", f"data.train={pairs}", "train.epochs=1"]
    table = cli("compare", "nli_poe", "nli", *words, "--json").json()
    run, fields = table["rows"][0]["runs"][0], ["--premise", "a good fan", "--hypothesis=the fan"]
    said = cli("predict", run, *fields).json()
    assert (said["premise"], said["hypothesis"]) == ("a good fan", "the fan")
    assert len(cli("predict", run, pairs).out.splitlines()) == 45
    why = cli("explain", run, *fields, "--json").json()
    assert Counter(word["field"] for word in why["words"]) == {"premise": 3, "hypothesis": 2}
    assert why["probabilities"] == pytest.approx(said["probabilities"])
    assert "a good fan\nthe fan\n" in cli("explain", run, *fields).out
    assert "the hypothesis alone" in cli("audit", pairs, "--task", "nli").out
    assert "hypothesis from 'sentence2'" in cli("inspect", pairs, "--task", "nli").out
    assert "the hypothesis alone" in cli("audit", pairs).out
    assert "Did you mean 'premise'" in cli("predict", run, "--premis", "a").err
    assert "the fields premise and hypothesis" in cli("predict", run, "--premise", "a").err


def test_one_text_is_classified(cli, words):
    assert "give a file as data.train" in cli("run", "text").err
    assert cli("run", "text", *words, "--out", "run").code == 0
    said = json.loads(cli("predict", "run", "--text", "Cold soup").out)
    assert list(said) == ["text", "prediction", "probabilities"]


def test_counterfactual_snli_has_groups_of_five(shared, monkeypatch):
    monkeypatch.setenv("CAUSALNLP_DATA", str(shared / "data"))
    recipe = load_recipe("nli", {}, None, tiny.REGISTRY)
    splits = load_splits(recipe.data, recipe.task, tiny.REGISTRY)
    assert (len(splits.train), len(splits.dev), len(splits.test)) == (1666, 200, 2000)
    assert Counter(Counter(e.group for e in splits.test).values()) == {5: 400}
    originals = {e.group: e.fields for e in splits.test if e.variant == "original"}
    for variant, kept in (("revised_premise", "hypothesis"), ("revised_hypothesis", "premise")):
        rows = [e for e in splits.test if e.variant == variant]
        assert sum(e.fields[kept] == originals[e.group][kept] for e in rows) > 0.98 * 800


def test_the_trainer_model_and_evaluator_name_no_task_field_or_method():
    kinds = ("task", "dataset", "intervention", "fusion")
    names = {name for kind in kinds for name in tiny.REGISTRY.names(kind)} - {"sample"}
    pattern = "|".join([*names, "aspect", "premise", "hypothesis", "diner", '"text"'])
    for part in ("model", "training", "evaluation"):
        for file in Path(causalnlp.__file__).parent.glob(f"{part}/*.py"):
            assert not re.findall(rf"(?<!\w)(?:{pattern})(?!\w)", file.read_text("utf-8"), re.I)
