"""What an offline host is given, and what the distributions declare and hold."""

import ast
import re
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

from hatchling.builders.sdist import SdistBuilder

from benchmarks import offline


def plain(name):
    return re.split(r"[^\w.-]", name)[0].lower().replace("_", "-")


def test_a_new_dependency_joins_what_the_host_lacks():
    declared = offline.settings()["project"]["dependencies"]
    assert {"pydantic", "pooch", "vadersentiment"} <= set(map(plain, offline.lacking(declared)))
    assert offline.lacking(["Torch>=2", "lazy_loader", "new-one[x]>=1"]) == ["new-one[x]>=1"]


def test_every_imported_library_is_declared():
    project, hatch = offline.settings()["project"], offline.settings()["tool"]["hatch"]
    extras = [
        e for name, own in project["optional-dependencies"].items() if name != "dev" for e in own
    ]
    declared = set(map(plain, [*project["dependencies"], *extras]))
    imported = set()
    for package in hatch["build"]["targets"]["wheel"]["packages"]:
        for file in (offline.ROOT / package).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_text("utf-8"))):
                if isinstance(node, ast.Import):
                    imported |= {alias.name.partition(".")[0] for alias in node.names}
                elif isinstance(node, ast.ImportFrom):
                    imported.add(node.module.partition(".")[0])
    providers = packages_distributions()
    libraries = {n for n in imported - sys.stdlib_module_names if not n.startswith("causalnlp")}
    assert {n for n in libraries if declared.isdisjoint(map(plain, providers[n]))} == set()


def test_the_sdist_leaves_out_the_results():
    files = SdistBuilder(str(offline.ROOT)).recurse_included_files()
    folders = {Path(file.relative_path).parts[0] for file in files}
    assert "recipes" in folders and "results" not in folders
