"""What an offline host is given, and what the distributions declare and hold."""

import ast
import re
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import numpy as np
import pytest
from hatchling.builders.sdist import SdistBuilder

from benchmarks import offline, offline_encoder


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


def test_the_checkout_leaves_room_for_the_offline_folder():
    """`make offline` checks the real folder, which needs a network. It holds about 31 MiB."""
    if not (offline.ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    assert 2**20 < offline.checkout_bytes() < offline.MOST_BYTES - 35 * 2**20


def test_the_encoder_is_stored_in_eight_bits_to_within_half_a_step():
    weights = {
        "matrix": np.array([[1.27, -0.504, 0.006], [0, 0, 0]], np.float32),
        "bias": np.array([0.123456], np.float32),
    }
    stored = offline_encoder.quantised(weights)
    assert stored["matrix"].tolist() == [[127, -50, 1], [0, 0, 0]]
    back = offline_encoder.restored(stored)
    assert back.keys() == weights.keys() and back["bias"] == weights["bias"]
    assert back["matrix"].dtype == np.float32
    np.testing.assert_allclose(back["matrix"], [[1.27, -0.5, 0.01], [0, 0, 0]], atol=1e-6)
