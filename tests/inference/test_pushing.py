"""What `push` keeps private, and what it leaves alone, against a stand-in for the Hub."""

import json
import shutil
from pathlib import Path

import pytest

import causalnlp
from causalnlp import Backbone, UserError, push
from causalnlp.recipes.portable import portable
from tests import tiny

pytestmark = pytest.mark.usefixtures("hub")

RELEASE = Path(__file__).parents[1] / "releases" / "cb366ab"
EXPORT = RELEASE / "export"
ROWS = [{"text": f"Zelda's tea is {x}", "aspect": "tea", "label": x} for x in tiny.LABELS]
DATA = {"data.train": ROWS, "data.dev": None, "data.test": None}


def files_with(word, files):
    return [name for name, content in files.items() if word in content.lower()]


@pytest.mark.parametrize("kind", ["prompt", "teacher's prompt", "vocabulary"])
def test_a_model_with_training_text_goes_only_when_asked(cli, train, stand_ins, hub, kind):
    if kind == "vocabulary":
        vectors = {"backbone": {"name": "word_vectors", "vectors": str(RELEASE / "vectors.txt")}}
        train("gated_cnn", DATA | vectors | {"backbone.trainable": True, "train.select": "last"})
    else:
        train("prompted", DATA | {"backbone.model": stand_ins.t5})
    if kind == "teacher's prompt":
        Path("run").rename("teacher")
        train("bert", DATA)
        shutil.copytree("teacher/model", "run/model/interventions.0.teacher")
        held = {"interventions.0.teacher": json.loads(Path("teacher/model/model.json").read_text())}
        own = json.loads(Path("run/model/model.json").read_text())
        Path("run/model/model.json").write_text(json.dumps(own | {"held": held}))
    code, _, err = cli("push", "run", "acme/food")
    assert (code, "holds text of its training rows" in err, hub.asked) == (2, True, [])
    assert cli("push", "run", "acme/food", "--texts").code == 0
    assert files_with(b"zelda", hub.files("acme/food"))


@pytest.mark.parametrize("recipe", ["prompted", "robust"])
def test_other_models_go_without_a_word_of_their_rows(train, stand_ins, hub, recipe):
    no_shots = {"backbone.model": stand_ins.t5, "backbone.shots": 0}
    push(train(recipe, DATA | (no_shots if recipe == "prompted" else {})).folder, "acme/food")
    assert not files_with(b"zelda", hub.files("acme/food"))


def test_a_plugins_backbone_that_reads_the_training_set_is_taken_to_hold_its_text():
    class Neighbours(Backbone):
        def prepare(self, examples, labels):
            self.known = list(examples)

    assert Neighbours.holds_text(Neighbours.Options())


def test_a_new_model_keeps_no_path(train, encoders, hub):
    shutil.copytree(encoders["bert"], "takeover/encoder")
    tiny.write_rows(Path("takeover/rows.jsonl"), ROWS)
    paths = {"data.train": "takeover/rows.jsonl", "data.tests.more": "./takeover/rows.jsonl"}
    train("bert", DATA | paths | {"backbone.model": "takeover/encoder"}, out="takeover/first")
    train("bert", DATA | paths | {"init": "takeover/first", "backbone.model": "encoder"})
    for model in (Path("takeover/first/model"), Path("run/model")):
        stored = {file: file.read_bytes() for file in model.rglob("*") if file.is_file()}
        assert not files_with(b"takeover", stored)
    assert "| source | rows.jsonl |" in Path("run/model/README.md").read_text("utf-8")


@pytest.mark.parametrize("kind", ["bert/model", "export"])
@pytest.mark.parametrize(
    "folder", ["takeover/", "~/the takeover/", "/gone/takeover/", "takeover\\"]
)
def test_the_paths_that_earlier_releases_stored_are_not_pushed(hub, kind, folder):
    model = Path(shutil.copytree(RELEASE / kind, "model"))
    card = (model / "README.md").read_text("utf-8")
    in_a_table = folder.replace("\\", "\\\\").replace("~", "\\~")
    card = card.replace("| train.jsonl", f"| {in_a_table}train.jsonl")
    card = card.replace(": dev.jsonl", f": {folder}dev.jsonl")
    card = card.replace("model: encoder", f"model: {folder}encoder")
    assert card.count("takeover") == 3
    (model / "README.md").write_text(card, "utf-8")
    if kind != "export":
        description = json.loads((model / "model.json").read_text())
        description["architecture"]["backbone"]["model"] = f"{folder}encoder"
        (model / "model.json").write_text(json.dumps(description))
    push(model, "acme/food")
    files, row = hub.files("acme/food"), {"text": "Fine tea", "aspect": "tea"}
    assert not files_with(b"takeover", files)
    assert b"| source | train.jsonl | dev.jsonl | test.jsonl |" in files["README.md"]
    assert b"model: encoder" in files["README.md"]
    assert causalnlp.load("acme/food").predict(row) == causalnlp.load(model).predict(row)


def test_names_and_texts_with_a_slash_are_no_paths():
    Path("cache/models--acme--bert").mkdir(parents=True)
    data = {"name": "laptop", "labels": {"0": "n/a"}, "aspects": ["food/drink"]}
    for backbone in (
        {"name": "transformer", "model": "acme/bert"},
        {"name": "transformer", "model": "acme/other", "revision": "v1"},
        {"name": "endpoint", "model": "accounts/acme/llama", "template": "/no_think {text}"},
    ):
        recipe = {"data": data, "backbone": backbone, "fusion": "sum_tanh"}
        assert portable(recipe, tiny.REGISTRY) == recipe
    distill = {"interventions": [{"name": "distill", "teacher": "takeover/big.yaml"}]}
    assert portable(distill, tiny.REGISTRY)["interventions"][0]["teacher"] == "big.yaml"


@pytest.mark.parametrize(
    "files",
    [
        {"README.md": b"# Mine", "config.json": b"{}", "model.safetensors": b"weights"},
        {"model.json": b'{"format": "layers-model"}', "group1-shard1of1.bin": b"weights"},
        {"README.md": b"# Notes"},
    ],
)
def test_a_repository_of_something_else_is_left_alone(finished, hub, files):
    hub.commit("acme/food", files)
    with pytest.raises(UserError, match="not a causalnlp model"):
        push(finished.folder, "acme/food", public=True, overwrite=True)
    assert list(hub.history["acme/food"].values()) == [files]


def test_only_the_earlier_models_files_are_replaced(finished, hub):
    push(finished.folder, "acme/food")
    theirs = {"LICENSE": b"MIT", "tokenizer.json": b"{}", "model.onnx": b"their own"}
    hub.commit("acme/food", hub.files("acme/food") | theirs)
    push(RELEASE / "bert", "acme/food", overwrite=True)
    files = hub.files("acme/food")
    assert files.items() >= theirs.items()
    assert not any(name.startswith("backbone-1") for name in files)


def test_nothing_becomes_public_unasked(hub, caplog):
    hub.commit("acme/open", {".gitattributes": b""})
    with pytest.raises(UserError, match=r"it is public\. Give --public"):
        push(EXPORT, "acme/open", overwrite=True)
    assert len(hub.history["acme/open"]) == 1
    push(EXPORT, "acme/open", overwrite=True, public=True)
    assert "model.onnx" in hub.files("acme/open")
    push(EXPORT, "acme/closed")
    push(EXPORT, "acme/closed", overwrite=True, public=True)
    assert (hub.private["acme/closed"], "acme/closed stays private" in caplog.text) == (True, True)
