"""What a release stored still opens, and what it offered is still there."""

import json
import shutil
from pathlib import Path

import pytest
from pytest import approx

import causalnlp
from causalnlp import UserError
from causalnlp.training.trainer import Trainer
from tests import tiny
from tests.releases import interface, record

RELEASE = Path(__file__).parent / "cb366ab"
PINNED = json.loads((RELEASE / "interface.json").read_bytes())
PROBABILITIES = json.loads((RELEASE / "probabilities.json").read_bytes())


@pytest.fixture
def stored(tmp_path):
    """The release's files, in the working directory."""
    shutil.copytree(RELEASE, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def steps(monkeypatch):
    step, taken = Trainer.step, []
    monkeypatch.setattr(Trainer, "step", lambda *arguments: taken.append(1) or step(*arguments))
    return taken


def assert_same_answers(folder, name, tolerance=1e-5):
    said = causalnlp.load(folder, device="cpu", registry=tiny.REGISTRY).predict("test.jsonl")
    for row, expected in zip(said, PROBABILITIES[name], strict=True):
        assert row["probabilities"] == approx(expected, abs=tolerance)


@pytest.mark.parametrize("name", PROBABILITIES)
def test_a_stored_model_gives_the_probabilities_that_it_gave(stored, name, caplog):
    assert_same_answers(name, name)
    assert not caplog.records


def test_a_checkpoint_resumes_in_float32_to_what_the_release_reached(stored, steps, monkeypatch):
    monkeypatch.setattr("causalnlp.devices.hardware.has_bfloat16", lambda device: True)
    run = causalnlp.run("diner", record.UNFINISHED, out="unfinished", resume=True, progress=False)
    assert (len(steps), run.metrics["device"]["precision"]) == (3, "fp32")
    assert_same_answers("unfinished", "diner", tolerance=1e-3)


@pytest.mark.parametrize("name", ["diner", "senta", "robust", "td_lstm"])
def test_a_stored_run_is_still_a_run_of_its_recipe(stored, steps, name):
    causalnlp.run(name, record.RUNS[name], out=name, resume=True, progress=False)
    causalnlp.run(f"{name}/recipe.yaml", out=name, resume=True, progress=False)
    assert not steps


def test_a_stored_run_keeps_what_a_new_option_has_changed(stored):
    causalnlp.run("nads/recipe.yaml", out="nads", resume=True)
    with pytest.raises(UserError, match="tied was True and is now False"):
        causalnlp.run("nads", record.RUNS["nads"], out="nads", resume=True)
    causalnlp.run(
        "nads", [*record.RUNS["nads"], "interventions.nads.tied=true"], out="nads", resume=True
    )


def test_a_stored_run_serves_as_a_stage_and_compares_as_its_recipe(stored, steps, monkeypatch):
    monkeypatch.setattr("causalnlp.devices.hardware.has_bfloat16", lambda device: False)
    comparison = causalnlp.compare(["senta", "./bert"], record.TRANSFORMER, progress=False)
    assert (len(steps), comparison.notes) == (10, [])
    Path("bert").rename("runs/seed-0")
    causalnlp.run("bert", [*record.TRANSFORMER, "seed=1"], out="runs/seed-1", progress=False)
    assert causalnlp.compare([Path("runs").resolve()]).notes == []


def test_stored_runs_are_compared_reported_and_scored(stored):
    runs = {name: causalnlp.Run.open(name) for name in record.RUNS}
    for row in causalnlp.compare(list(runs.values())).rows:
        scores = runs[row["name"]].metrics["test"]
        assert row["accuracy"]["mean"] == scores["accuracy"]
        assert causalnlp.score(row["name"]) == scores
    page = causalnlp.report(list(runs.values())).read_text("utf-8")
    assert all(name in page for name in runs)


def test_every_call_that_was_valid_still_is():
    assert interface.broken_calls(PINNED["python"], interface.python_interface()) == []
    for name, abstract in interface.abstract_methods().items():
        if f"causalnlp.{name}" in PINNED["python"]:
            assert set(abstract) <= set(PINNED["abstract"][name])


def test_every_command_flag_part_and_option_is_still_there():
    assert set(PINNED["names"]) - set(interface.names()) == set()


def test_every_option_added_since_says_what_older_runs_did():
    added = {entry.name: entry.part for entry in tiny.REGISTRY.entries("added_option")}
    for line in set(interface.names()) - set(PINNED["names"]):
        kind, name, *option = line.split()
        if kind in ("backbone", "intervention", "fusion") and f"{kind} {name}" in PINNED["names"]:
            assert option[0] in added[f"{kind}.{name}"]


@pytest.mark.slow
def test_every_recipe_key_and_json_key_is_still_there(stored):
    assert set(PINNED["json"]) - set(interface.json_keys()) == set()


@pytest.mark.parametrize(
    ("now", "kept"),
    [
        (["/a", "b=", "*c="], True),
        (["a", "b=", "new=", "c=", "*other=", "**.rest"], True),
        (["/a", "*c="], False),
        (["/a", "b", "*c="], False),
        (["/a", "/b=", "*c="], False),
        (["/a", "*b=", "*c="], False),
        (["/a", "new=", "b=", "*c="], False),
        (["/a", "b=", "*c=", "*required"], False),
        (None, False),
    ],
)
def test_the_pin_lets_a_signature_grow_and_not_shrink(now, kept):
    assert interface.broken_calls({"f": ["/a", "b=", "*c="]}, {"f": now}) == ([] if kept else ["f"])
    assert interface.broken_calls({"gone": None}, {"f": now}) == ["gone"]
