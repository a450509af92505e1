"""A transformers sequence classifier answers as it does in transformers."""

import json
import pickle
import shutil
from pathlib import Path

import pandas
import pytest
import torch
from pytest import approx
from safetensors.torch import load_file

import causalnlp
from causalnlp import UserError
from tests import tiny
from tests.inference.local_hub import in_place_of_the_hub
from tests.tiny_classifiers import their_logits, their_probabilities, write_classifier

TEXTS = ["Good", "A dull, slow film", "Loved it😀really", "long " * 30, "Not bad at all!"]
PAIRS = [("It rains", "It is wet"), ("a " * 30, "b c " * 30), ("d " * 50, "e"), ("f" * 60,) * 2]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_classifier(tmp_path_factory.mktemp("classifier"))


def probabilities(results):
    return [list(row["probabilities"].values()) for row in results]


def labelled(folder, names):
    """Rows whose label is the model's own prediction in all but the first."""
    said = their_probabilities(folder, zip(TEXTS)).argmax(axis=1)
    said[0] = 1 - said[0]
    return [{"text": text, "label": names[n]} for text, n in zip(TEXTS, said, strict=True)]


@pytest.mark.parametrize(
    "family", ["bert", "roberta", "distilbert", "bart", "gpt2", "llama", "electra", "xlnet"]
)
def test_texts_and_pairs_get_the_probabilities_that_transformers_gives(family):
    folder = write_classifier("model", family, ["yes", "maybe", "no"])
    model = causalnlp.load(folder, registry=tiny.REGISTRY)
    assert model.labels == ("yes", "maybe", "no")
    expected = their_probabilities(folder, zip(TEXTS))
    assert expected.std(axis=0).max() > 1e-3  # so that a wrong reading would show
    results = model.predict(TEXTS)
    assert probabilities(results) == approx(expected, abs=1e-5)
    assert [row.get("warnings") for row in results] == [None, None, None, ["text_cut"], None]
    rows = [{"hypothesis": second, "premise": first} for first, second in PAIRS]
    assert probabilities(model.predict(rows)) == approx(
        their_probabilities(folder, PAIRS), abs=1e-5
    )
    found = model.explain(text="Very dull")
    (whole,) = their_probabilities(folder, [("Very dull",)])
    shapley = found["shapley"]
    assert shapley["baseline"] + sum(p["value"] for p in shapley["parts"]) == approx(whole.max())


def test_a_tokenizer_that_cuts_on_the_left_still_does():
    folder = write_classifier("model")
    file = folder / "tokenizer_config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"truncation_side": "left"}))
    text = "a" * 60 + "z" * 60
    expected = their_probabilities(folder, [(text,)])
    assert probabilities(causalnlp.load(folder).predict(text=text)) == approx(expected, abs=1e-5)


def test_the_order_of_a_pair_is_never_guessed(folder, cli):
    words = ["predict", folder, "--b", "It is wet", "--a", "It rains"]
    assert "--fields b,a" in cli(*words).err
    result = cli(*words, "--fields", "a,b", "--labels", "bad,good").json()
    assert list(result["probabilities"]) == ["bad", "good"]
    assert probabilities([result]) == approx(their_probabilities(folder, PAIRS[:1]), abs=1e-5)
    assert "takes 1 or 2 texts" in cli(*words, "--fields", "a,b,c").err
    assert "in its own order" in cli(*words, "--labels", "positive,negative").err


def test_labels_in_another_spelling_get_the_right_score_or_advice(folder, cli):
    def evaluate(model, names, *words):
        file = tiny.write_rows(Path("rows.jsonl"), labelled(folder, names))
        return cli("evaluate", model, file, *words, "--json")

    assert evaluate(folder, ["Negative", "Positive"]).json()["accuracy"] == 80
    assert evaluate(write_classifier("unnamed", labels=2), [0, 1]).json()["accuracy"] == 80
    refused = evaluate(folder, [0, 1])
    assert (
        refused.code == 2 and "NEGATIVE, POSITIVE" in refused.err and "data.labels." in refused.err
    )
    mapping = ["data.labels.0=negative", "data.labels.1=positive"]
    assert evaluate(folder, [0, 1], *mapping).json()["accuracy"] == 80
    assert evaluate(folder, [0, 1], "--labels", "0,1").json()["accuracy"] == 80


def test_a_hub_name_downloads_no_code_and_no_pickle(folder, monkeypatch, tmp_path):
    files = {file.name: file.read_bytes() for file in folder.iterdir()}
    others = {"pytorch_model.bin": b"x", "training_args.bin": b"x", "modeling.py": b"x"}
    with in_place_of_the_hub(monkeypatch, tmp_path) as hub:
        commit = hub.commit("acme/films", files | others)
        model = causalnlp.load("acme/films")
        assert not [path for path in hub.asked if path.endswith(tuple(others))]
        hub.asked.clear()
        causalnlp.load(f"acme/films@{commit}")
        assert hub.asked == []
        del files["model.safetensors"]
        hub.commit("acme/old", files | others)
        with pytest.raises(UserError, match=r"acme/old has no whole model.safetensors.*pickle"):
            causalnlp.load("acme/old")
    copy = pickle.loads(pickle.dumps(model))
    assert probabilities(copy.predict(TEXTS)) == approx(
        their_probabilities(folder, zip(TEXTS)), abs=1e-5
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"auto_map": {"AutoModelForSequenceClassification": "own.Model"}}, "its own code"),
        ({"architectures": ["OwnForSequenceClassification"]}, "not a class of transformers"),
        ({"architectures": ["BertForMaskedLM"]}, "give backbone.model=model"),
        ({"id2label": {"0": "score"}}, "gives a number"),
        ({"id2label": dict(enumerate("abc"))}, "lacks 2 of the classifier's weights"),
    ],
)
def test_what_is_no_plain_classifier_is_refused(folder, change, message):
    file = Path(shutil.copytree(folder, "model"), "config.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(UserError, match=message):
        causalnlp.load("model")


def test_weights_may_be_in_several_files_but_not_in_a_pickle(folder):
    copy = Path(shutil.copytree(folder, "model"))
    weights = load_file(folder / "model.safetensors")
    torch.save(weights, copy / "pytorch_model.bin")
    (copy / "model.safetensors").rename(copy / "model-1.safetensors")
    index = copy / "model.safetensors.index.json"

    def point_to(file):
        index.write_text(json.dumps({"metadata": {}, "weight_map": dict.fromkeys(weights, file)}))

    point_to("model-1.safetensors")
    assert causalnlp.load(copy).predict(TEXTS) == causalnlp.load(folder).predict(TEXTS)
    point_to("pytorch_model.bin")
    with pytest.raises(UserError, match="pickle"):
        causalnlp.load(copy)


def test_commands_for_runs_say_how_to_get_one(folder, finished, cli):
    assert "init=" in cli("export", folder).err and "init=" in cli("push", folder, "a/b").err
    assert "its own fields" in cli("predict", finished.folder, "--text", "a", "--fields", "a").err


def test_a_head_for_several_labels_gives_a_yes_or_no_for_each(cli):
    names = ["insult", "threat", "spam"]
    folder = write_classifier("model", labels=names, problem_type="multi_label_classification")
    expected, model = their_logits(folder, zip(TEXTS)).sigmoid().numpy(), causalnlp.load(folder)
    said = [[name for name, p in zip(names, row, strict=True) if p > 0.5] for row in expected]
    frame = model.predict_frame(pandas.DataFrame({"text": TEXTS}))
    assert list(frame["prediction"]) == said
    assert frame.filter(like="probability").to_numpy() == approx(expected, abs=1e-5)
    rows = [{"text": text, "label": own} for text, own in zip(TEXTS, said, strict=True)]
    assert model.evaluate(rows)["accuracy"] == 100
    assert f"to {100 * expected[0].max():.1f}%" in cli("explain", folder, "--text", TEXTS[0]).out
    task = {"fields": ["text"], "multi_label": True}
    assert causalnlp.load(lambda _: said, task=task, labels=names).evaluate(rows)["accuracy"] == 100
