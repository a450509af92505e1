import pickle
import sys
from pathlib import Path

from causalnlp import Registry, hookimpl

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
