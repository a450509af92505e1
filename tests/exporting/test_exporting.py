import json
import shutil
import subprocess
import sys
from pathlib import Path

import onnx
import onnx_ir
import pytest
import torch

import causalnlp
from causalnlp import Head, Registry, UserError, hookimpl
from causalnlp.exporting.export import compare
from tests import tiny
from tests.inference.by_words import ByWords

ROWS = [
    *tiny.sample("dev"),
    {"text": "We sat down. " * 300 + "The soup was cold.", "aspect": "soup"},
    {"text": "[SEP] 屏 幕", "aspect": "absent"},
    {"text": "soup", "aspect": "soup"},
]


def probabilities(model, rows=ROWS):
    return [p for row in model.predict(rows) for p in row["probabilities"].values()]


@pytest.fixture(scope="module")
def exported(finished, tmp_path_factory):
    return Path(causalnlp.export(finished.folder, out=tmp_path_factory.mktemp("onnx"))["folder"])


@pytest.mark.parametrize(
    ("recipe", "family", "overrides", "encoders_needed"),
    [
        ("bert", "distilbert", {}, 1),
        ("diner", "bert", {}, 1),
        ("diner", "roberta", {"interventions.counterfactual.remove": ["aspect"]}, 2),
        ("senta", "bert", {}, 1),
        ("senta", "bert", {"interventions.senta.alpha": "confounder"}, 2),
        ("robust", "roberta", {}, 1),
    ],
)
@pytest.mark.slow
def test_onnx_agrees_with_torch(train, encoders, recipe, family, overrides, encoders_needed):
    run = train(recipe, overrides | {"backbone.model": encoders[family], "train.epochs": 1})
    report = causalnlp.export(run.folder)
    assert (report["agreement"], report["folder"]) == (100, "run/onnx")
    ours, theirs = run.load(), causalnlp.load("run/onnx")
    assert probabilities(theirs) == pytest.approx(probabilities(ours), abs=1e-4)
    assert probabilities(theirs, ROWS[-1]) == pytest.approx(probabilities(ours)[-3:], abs=1e-4)
    words = json.loads((encoders[family] / "config.json").read_text())["vocab_size"]
    weights = onnx.load("run/onnx/model.onnx").graph.initializer
    assert sum(tensor.dims == [words, 16] for tensor in weights) == encoders_needed


@pytest.mark.slow
def test_int8_is_close_and_no_row_depends_on_its_neighbours(cli, finished, quick):
    arguments = ["export", finished.folder, "--onnx", "--int8", "--out", "small"]
    code, out, _ = cli(*arguments, "--check", quick["data.test"])
    assert (code, "On 25 rows" in out) == (0, True)
    small = causalnlp.load("small")
    together = probabilities(small)
    assert together == pytest.approx(probabilities(finished.load()), abs=0.03)
    assert together != pytest.approx(probabilities(finished.load()), abs=1e-6)
    alone = [p for row in ROWS for p in probabilities(small, row)]
    assert alone == pytest.approx(together, abs=2e-3)


@pytest.mark.slow
def test_an_export_is_used_without_torch_and_holds_no_path(exported, finished, quick):
    script = f"""
import sys
from causalnlp_cli.app import main
sys.modules["torch"] = sys.modules["transformers"] = None
main(["predict", "moved", {quick["data.test"]!r}])
"""
    shutil.copytree(exported, "moved")
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    expected = tiny.read_rows(finished.folder / "predictions.jsonl")
    said = [json.loads(line)["prediction"] for line in done.stdout.splitlines()]
    assert said == [row["prediction"] for row in expected]
    assert (
        causalnlp.load("moved").evaluate(quick["data.test"])["ars"]
        == finished.metrics["test"]["ars"]
    )
    for file in exported.iterdir():
        assert str(Path(causalnlp.__file__).parent).encode() not in file.read_bytes()


@pytest.mark.slow
def test_nothing_is_replaced_unasked(exported, finished):
    with pytest.raises(UserError, match="holds an export"):
        causalnlp.export(finished.folder, out=exported)
    with pytest.raises(UserError, match="is in the way"):
        causalnlp.export(finished.folder, out=finished.folder / "model", overwrite=True)


@pytest.mark.slow
def test_a_run_that_is_replaced_takes_its_exports_along(exported, finished, train):
    shutil.copytree(finished.folder, "run")
    for name in ("onnx", "onnx-int8", "kept"):
        shutil.copytree(exported, f"run/{name}")
    Path("run/onnx-int8/notes.txt").write_text("mine")
    train(overwrite=True)
    with pytest.raises(UserError, match="no such run folder"):
        causalnlp.load("run/onnx")
    assert [file.name for file in Path("run/onnx-int8").iterdir()] == ["notes.txt"]
    assert Path("run/kept/model.onnx").is_file()


@pytest.mark.slow
def test_an_int8_graph_that_disagrees_is_an_error_and_replaces_nothing(
    cli, exported, finished, monkeypatch
):
    def with_labels_rotated(model):
        logits = model.graph.outputs[0]
        order = onnx_ir.node("Constant", [], {"value_ints": [1, 2, 0]})
        rotated = onnx_ir.node("Gather", [logits, order.outputs[0]], {"axis": 1})
        model.graph.extend([order, rotated])
        logits.name, model.graph.outputs[0] = "before", rotated.outputs[0]
        rotated.outputs[0].name, rotated.outputs[0].type = "logits", logits.type
        return model

    monkeypatch.setattr("causalnlp.exporting.quantising.quantise", with_labels_rotated)
    shutil.copytree(exported, "onnx")
    code, _, err = cli("export", finished.folder, "--int8", "--out", "onnx", "--overwrite")
    assert (code, "with int8, only 0.0% of the predictions" in err) == (2, True)
    assert Path("onnx/model.onnx").read_bytes() == (exported / "model.onnx").read_bytes()


def test_the_aspects_that_a_model_finds_are_compared_too():
    class MissesTea(ByWords):
        def _tag(self, texts):
            return super()._tag([text.replace("tea", "sea") for text in texts])

    examples = [tiny.example("soup, rice and tea", "soup")]
    found = compare(ByWords(finds_mentions=True), MissesTea(finds_mentions=True), examples)
    assert (found["largest_difference"], found["agreement"]) == (0, pytest.approx(80))


@pytest.mark.parametrize("name", ["model.onnx", "tokenizer.json", "export.json"])
def test_a_damaged_export_is_named(cli, exported, name):
    shutil.copytree(exported, "onnx")
    Path("onnx", name).write_text('{"format_version": 1}')
    code, _, err = cli("predict", "onnx", "--text", "a", "--aspect", "a")
    assert (code, name in err) == (2, True)


def test_damaged_weights_of_the_right_length_are_an_error(exported):
    shutil.copytree(exported, "onnx")
    graph = onnx.load("onnx/model.onnx")
    largest = max(graph.graph.initializer, key=lambda tensor: len(tensor.raw_data))
    largest.raw_data = bytes(len(largest.raw_data))
    onnx.save(graph, "onnx/model.onnx")
    assert Path("onnx/model.onnx").stat().st_size == (exported / "model.onnx").stat().st_size
    with pytest.raises(UserError, match=r"model\.onnx is missing, damaged or changed"):
        causalnlp.load("onnx")


def test_a_missing_extra_is_named(cli, finished, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert 'pip install ".[onnx]"' in cli("export", finished.folder).err


class ByLength(Head):
    def head(self, encoded, examples):
        longest = max((len(example.fields["text"]) for example in examples), default=0)
        return encoded.feature[:, :3] + torch.tensor([longest, 0, 0])

    @staticmethod
    @hookimpl
    def register_interventions(register):
        register("by_length", ByLength)


@pytest.mark.slow
def test_a_graph_that_differs_from_the_model_is_not_kept(train):
    registry = Registry([ByLength])
    train("bert", {"interventions": ["by_length"], "data.dev": None}, registry=registry)
    with pytest.raises(UserError, match="does not give the model's answers"):
        causalnlp.export("run", registry=registry)
    assert not Path("run/onnx").exists()
