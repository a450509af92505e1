"""`init` continues a transformers classifier with its head, and says when a head is lost."""

import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from pytest import approx

import causalnlp
from causalnlp import UserError
from causalnlp.backbones.sequence_classifier import ClassifierBackbone
from causalnlp.output.writers import write_rows
from tests import tiny
from tests.inference.local_hub import in_place_of_the_hub
from tests.tiny_classifiers import their_probabilities, write_classifier

TEXTS = [f"{word} film {n}" for n in range(6) for word in ("Bad", "Quite a good😀")]
ROWS = [
    {"text": text, "label": ("Negative", "Positive")[n % 2], "source": "ab"[n // 2 % 2]}
    for n, text in enumerate(TEXTS)
]
ALONE = {"data.train": ROWS, "data.dev": None, "data.test": None, "train.epochs": 0}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Its labels are in another order than a run's."""
    return write_classifier(tmp_path_factory.mktemp("classifier"), labels=["POSITIVE", "NEGATIVE"])


def continued(init, recipe="bert", out="run", **overrides):
    keys = ALONE | {"init": init, "train.batch_size": 4, "train.precision": "fp32"} | overrides
    return causalnlp.run(recipe, keys, out=out, registry=tiny.REGISTRY, progress=False)


def positive(model):
    return np.array(
        [row["probabilities"]["Positive"] for row in causalnlp.load(model).predict(TEXTS)]
    )


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "bart", "gpt2"])
def test_before_any_step_the_run_is_the_classifier_and_then_it_learns(family):
    folder = write_classifier("theirs", family, ["POSITIVE", "NEGATIVE"])
    expected = their_probabilities(folder, zip(TEXTS))[:, 0]
    untrained = continued(folder)
    steps = {"train.epochs": 8, "train.lr": 0.01, "data.test": ROWS, "backbone.dropout": 0.0}
    trained = continued(folder, out="trained", **steps)
    shutil.rmtree(folder)
    assert positive(untrained.folder) == approx(expected, abs=1e-5)
    right = (expected > 0.5) == np.arange(len(TEXTS)) % 2
    assert trained.metrics["baselines"]["init"]["accuracy"] == approx(100 * right.mean())
    assert causalnlp.load(trained.folder).evaluate(ROWS)["accuracy"] == 100


def test_a_head_that_has_a_plain_layer_starts_from_the_trained_one(folder, caplog):
    expected = their_probabilities(folder, zip(TEXTS))[:, 0]
    run = continued(
        folder,
        interventions=[{"name": "nwgm", "column": "source", "layers": 1, "warmup_epochs": 0}],
    )
    assert positive(run.folder) == approx(expected, abs=1e-5)
    refit = [{"name": "dfr", "fit_on": "train", "column": ["label", "source"]}]
    refitted = continued(folder, out="dfr", interventions=refit)
    assert positive(refitted.folder) != approx(expected, abs=1e-2)
    plain = continued(refitted.folder, out="plain")
    assert positive(plain.folder) == approx(positive(refitted.folder), abs=1e-5)
    assert "head" not in caplog.text


def test_no_head_is_dropped_unsaid(folder, caplog):
    normalised = continued(folder, interventions=["ipw"])
    assert "the head of 'ipw' cannot start from a linear layer" in caplog.text
    continued(normalised.folder, out="back")
    assert "a linear layer cannot start from the head of 'ipw'" in caplog.text
    continued(None, out="encoder", **{"backbone.model": folder})
    assert "(POSITIVE, NEGATIVE), which backbone.model leaves out" in caplog.text
    assert f"init={folder}" in caplog.text
    continued(folder, out="half", **{"data.labels.Negative": "bad"})
    assert "no label bad, which starts anew, and loses its label NEGATIVE" in caplog.text
    with pytest.raises(UserError, match=r"head would be lost.*data\.labels\.0="):
        continued(folder, out="none", **{"data.labels": {"Negative": "0", "Positive": "1"}})


def test_a_pair_classifier_takes_diner(tmp_path, quick):
    folder = write_classifier("theirs", "roberta", tiny.LABELS)
    keys = {key: value for key, value in quick.items() if key != "backbone.model"}
    keys |= {"init": folder, "interventions.context_tde.layers": 1, "train.epochs": 1}
    run = causalnlp.run("diner", keys, out="run", registry=tiny.REGISTRY, progress=False)
    assert run.load().evaluate(quick["data.test"])["accuracy"] == run.metrics["test"]["accuracy"]


def test_token_states_are_the_models_own(folder):
    backbone = ClassifierBackbone(ClassifierBackbone.Options(model=str(folder)), ["text"])
    backbone.load_pretrained()
    examples = [causalnlp.Example(fields={"text": text}) for text in TEXTS[:2]]
    ids = torch.tensor([backbone.tokenizer(TEXTS[0])["input_ids"]])
    with torch.no_grad():
        ours, theirs = backbone.eval()(examples, tokens=True), backbone.encoder.bert(ids)
    torch.testing.assert_close(ours.tokens.states[0, : ids.shape[1]], theirs.last_hidden_state[0])
    torch.testing.assert_close(ours.feature[0], theirs.pooler_output[0])


def test_a_hub_classifier_with_an_adapter_is_pinned_small_and_exported(
    folder, monkeypatch, tmp_path
):
    expected = their_probabilities(folder, zip(TEXTS))[:, 0]
    with in_place_of_the_hub(monkeypatch, tmp_path) as hub:
        commit = hub.commit("acme/films", {f.name: f.read_bytes() for f in folder.iterdir()})
        run = continued("acme/films", "adapt", **{"backbone.lora": 1, "data.folds": None})
        assert run.recipe["init"] == f"acme/films@{commit}"
        stored = json.loads(Path("run/model/model.json").read_text())
        assert stored["adapter_only"] and stored["architecture"]["backbone"]["revision"] == commit
        assert positive("run") == approx(expected, abs=1e-5)
        assert positive(causalnlp.export("run")["folder"]) == approx(expected, abs=1e-5)


def test_the_guide_runs(folder, cli):
    for name in ("train.csv", "test.csv"):
        rows = [row | {"text": f"{row['text']} {n}"} for n in range(9) for row in ROWS]
        write_rows(Path(name), [row | {"text": f"{name[:2]} {row['text']}"} for row in rows])
    page = Path(__file__).parents[2] / "docs" / "other-models.md"
    text, names = re.sub(r"distilbert/\S+", folder.as_posix(), page.read_text("utf-8")), {}
    for language, block in re.findall(r"^```(sh|python)\n(.*?)^```", text, re.M | re.S):
        if language == "python":
            exec(block, names)
            continue
        for line in block.splitlines():
            code, out, err = cli(*shlex.split(line)[1:])
            assert code == 0, err
            assert "not paired" not in out + err
    table = causalnlp.compare(["mine", folder], {"data.test": "test.csv"}, progress=False)
    assert table.rows[0]["worst_slice"]["difference"]
    assert causalnlp.load(names["pipeline"]).evaluate("test.csv")["accuracy"] == 100
