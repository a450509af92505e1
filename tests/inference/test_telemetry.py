"""onnxruntime's telemetry is off. A stand-in takes its place, so that no call can go out."""

import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from causalnlp.inference.exported_classifier import open_session

ROOT = Path(__file__).parents[2]
EXPORT = ROOT / "tests" / "releases" / "cb366ab" / "export"
STAND_IN = "import os; print(os.environ.get('ORT_DISABLE_TELEMETRY'), flush=True); os._exit(0)"


@pytest.mark.parametrize(
    "arguments",
    [
        ["-c", f"import causalnlp; causalnlp.load({str(EXPORT)!r})"],
        ["-c", "import causalnlp, onnxruntime"],  # as when torch or transformers imports it
        ["-m", "causalnlp_cli", "predict", EXPORT, "--text", "tea", "--aspect", "tea"],
    ],
)
@pytest.mark.slow
def test_it_is_turned_off_before_the_import(arguments):
    Path("onnxruntime.py").write_text(STAND_IN)
    env = os.environ | {"PYTHONPATH": str(Path.cwd())}
    del env["ORT_DISABLE_TELEMETRY"]
    assert subprocess.check_output([sys.executable, *arguments], env=env, text=True) == "1\n"


def test_its_events_are_turned_off_if_the_caller_imported_it_first(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", stand_in := mock.Mock())
    open_session(EXPORT / "model.onnx", int8=False)
    assert stand_in.mock_calls[0] == mock.call.disable_telemetry_events()


def test_every_guide_that_imports_it_turns_it_off_first():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        before, found, _ = page.read_text("utf-8").partition("import onnxruntime")
        program = before.rpartition("```python")[2]
        assert not found or 'os.environ["ORT_DISABLE_TELEMETRY"] = "1"' in program, page.name
