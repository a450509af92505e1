import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import causalnlp
from causalnlp import Registry, UserError, hookimpl
from causalnlp.output.model_files import model_files
from tests import tiny

RELEASE = Path(__file__).parents[1] / "releases" / "cb366ab"
ROWS = [{"text": row["text"], "aspect": row["aspect"]} for row in tiny.sample("dev")[:3]]

PLUGIN = """
from causalnlp import hookimpl

@hookimpl
def register_recipes(register):
    register("from_a_file", "file.yaml")
"""


@hookimpl
def register_recipes(register):
    register("from_a_module", "module.yaml")


class Ideas:
    def __init__(self, path):
        self.path = path

    @hookimpl
    def register_recipes(self, register):
        register("from_an_object", self.path)


def test_a_registry_travels_with_its_plugins_where_their_file_is_missing():
    Path("mine.py").write_text(PLUGIN)
    registry = Registry(["mine.py", sys.modules[__name__], Ideas("object.yaml")])
    Path("mine.py").unlink()
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(registry))))
    assert copy.entries("recipe") == registry.entries("recipe")
    assert copy.entry("recipe", "from_a_file").plugin == "mine.py"
    assert copy.get("recipe", "from_a_module") == "module.yaml"
    assert copy.get("recipe", "from_an_object") == "object.yaml"


def test_a_model_travels_without_its_folder_and_can_travel_on(finished):
    model = causalnlp.load(shutil.copytree(finished.folder / "model", "model"))
    model.temperature = 3.0
    sent = pickle.dumps(model)
    shutil.rmtree("model")
    copy = pickle.loads(pickle.dumps(pickle.loads(sent)))
    assert copy.predict(ROWS) == model.predict(ROWS)
    with pytest.raises(UserError, match="has changed or gone since the model was loaded"):
        pickle.dumps(model)


def test_an_export_travels():
    pytest.importorskip("onnxruntime")
    model = causalnlp.load(RELEASE / "export")
    copy = pickle.loads(pickle.dumps(model))
    assert copy.predict(ROWS) == model.predict(ROWS)
    assert copy.logits(tiny.examples(tiny.sample("dev")[:3])).shape == (3, 3)


def test_every_file_of_a_stored_model_counts_as_its_own():
    for folder in [*RELEASE.glob("*/model"), RELEASE / "export"]:
        assert set(model_files(folder).values()) == set(filter(Path.is_file, folder.rglob("*")))


@pytest.mark.slow
def test_another_process_needs_neither_the_folder_nor_the_plugins_file(train):
    Path("halving.py").write_text(
        "from causalnlp import Intervention, hookimpl\n"
        "class Halving(Intervention):\n"
        "    pass\n"
        "@hookimpl\n"
        "def register_interventions(register):\n"
        "    register('halving', Halving)\n"
    )
    registry = Registry(["halving.py"])
    model = train("bert", {"interventions": ["halving"]}, registry=registry).load("cpu", registry)
    sent = pickle.dumps((model, ROWS))
    shutil.rmtree("run")
    Path("halving.py").unlink()
    program = (
        "import json, pickle, sys; model, rows = pickle.load(sys.stdin.buffer); "
        "print(json.dumps([row['probabilities'] for row in model.predict(rows)]))"
    )
    said = json.loads(subprocess.check_output([sys.executable, "-c", program], input=sent))
    assert said == [pytest.approx(row["probabilities"]) for row in model.predict(ROWS)]
