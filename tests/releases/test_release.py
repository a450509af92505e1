"""What each release stored still opens, and what the newest one's docs show is still there."""

import json
import shutil
from pathlib import Path

import pytest
import yaml
from pytest import approx

import causalnlp
from causalnlp import UserError
from causalnlp.recipes.resolving import resolve
from causalnlp.training.trainer import Trainer
from tests import tiny
from tests.releases import documented, record

HERE = Path(__file__).parent
FIRST, NEWEST = "cb366ab", "cedbda1"
PROBABILITIES = {
    (release, name): rows
    for release in (FIRST, NEWEST)
    for name, rows in json.loads((HERE / release / "probabilities.json").read_bytes()).items()
}
SHOWN = json.loads((HERE / NEWEST / "documented.json").read_bytes())
FORMER_LIMIT = "backbone.max_length=120"  # the changelog's step for earlier runs on own files
TRANSFORMER = [*documented.TINY, "backbone.model=encoder", FORMER_LIMIT]
FIRST_RUNS = {
    # Without the encoder's dropout, a resumed run can be held to the unbroken one's answers.
    "diner": [*TRANSFORMER, "backbone.dropout=0"],
    "senta": [*TRANSFORMER, "interventions.senta.alpha=confounder"],
    "robust": TRANSFORMER,
    "bert": TRANSFORMER,
    "nads": TRANSFORMER,
    "td_lstm": [
        *documented.TINY,
        FORMER_LIMIT,
        "backbone.vectors=vectors.txt",
        "interventions.td_lstm.hidden=8",
    ],
}
NEWEST_RUNS = record.RUNS | {"robust": [*record.RUNS["robust"], FORMER_LIMIT]}
QUIET = {"progress": False, "registry": tiny.REGISTRY}


def unpack(release):
    """Copy a release's files into the working directory."""
    shutil.copytree(HERE / release, ".", dirs_exist_ok=True)


@pytest.fixture
def steps(monkeypatch):
    step, taken = Trainer.step, []
    monkeypatch.setattr(Trainer, "step", lambda *arguments: taken.append(1) or step(*arguments))
    return taken


def assert_same_answers(folder, key, tolerance=1e-5):
    said = causalnlp.load(folder, device="cpu", registry=tiny.REGISTRY).predict("test.jsonl")
    for row, expected in zip(said, PROBABILITIES[key], strict=True):
        assert row["probabilities"] == approx(expected, abs=tolerance)


@pytest.mark.parametrize(("release", "name"), PROBABILITIES)
def test_a_stored_model_gives_the_probabilities_that_it_gave(release, name, caplog):
    unpack(release)
    assert_same_answers(name, (release, name))
    assert not caplog.records


@pytest.mark.parametrize("release", [FIRST, NEWEST])
def test_a_stored_run_opens_with_every_key_of_a_new_one(release, finished, caplog):
    for file in (HERE / release).glob("**/metrics.json"):
        run = causalnlp.Run.open(file.parent)
        assert run.metrics.keys() == finished.metrics.keys()
        assert run.metrics["calibration"].keys() == finished.metrics["calibration"].keys()
        # This fails where a part has gained or lost an option and has not declared it.
        assert run.recipe == resolve(run.recipe, tiny.REGISTRY).to_dict()
    assert not caplog.records


def test_a_checkpoint_resumes_in_float32_to_what_the_release_reached(steps, monkeypatch):
    unpack(FIRST)
    monkeypatch.setattr("causalnlp.devices.hardware.has_bfloat16", lambda device: True)
    run = causalnlp.run("diner", FIRST_RUNS["diner"], out="unfinished", resume=True, **QUIET)
    assert (len(steps), run.metrics["device"]["precision"]) == (3, "fp32")
    assert_same_answers("unfinished", (FIRST, "diner"), tolerance=1e-3)


def test_a_checkpoint_with_a_removed_option_resumes_and_says_what_has_changed(steps, caplog):
    unpack(NEWEST)
    run = causalnlp.run("robust", NEWEST_RUNS["robust"], out="unfinished", resume=True, **QUIET)
    assert len(steps) == 3
    assert "opinion_reversal.rules is no longer an option" in caplog.text
    assert "the code of the intervention opinion_reversal has changed" in caplog.text
    assert len(run.load().predict("test.jsonl")) == 25


@pytest.mark.parametrize(
    ("release", "name", "overrides"),
    [
        *((FIRST, name, FIRST_RUNS[name]) for name in ("diner", "senta", "robust", "td_lstm")),
        *((NEWEST, name, overrides) for name, overrides in NEWEST_RUNS.items()),
        (NEWEST, "adapt", record.ADAPT),
    ],
)
def test_a_stored_run_is_still_a_run_of_its_recipe(release, name, overrides, steps):
    unpack(release)
    causalnlp.run(name, overrides, out=name, resume=True, **QUIET)
    causalnlp.run(f"{name}/recipe.yaml", out=name, resume=True, **QUIET)
    assert not steps


def test_a_stored_run_keeps_what_a_new_option_has_changed():
    unpack(FIRST)
    causalnlp.run("nads/recipe.yaml", out="nads", resume=True)
    with pytest.raises(UserError, match="tied was True and is now False"):
        causalnlp.run("nads", TRANSFORMER, out="nads", resume=True)
    causalnlp.run("nads", [*TRANSFORMER, "interventions.nads.tied=true"], out="nads", resume=True)


def test_a_stored_run_of_the_former_rules_is_not_passed_off_as_todays():
    unpack(NEWEST)
    folder = causalnlp.run("robust", NEWEST_RUNS["robust"], **QUIET).folder
    shutil.rmtree(folder)
    Path("robust").rename(folder)
    with pytest.raises(UserError, match="the code of the intervention opinion_reversal has"):
        causalnlp.compare(["robust"], NEWEST_RUNS["robust"], **QUIET)
    assert causalnlp.compare([folder]).rows[0]["accuracy"]


def test_a_stored_run_serves_as_a_stage_and_compares_as_its_recipe(steps, monkeypatch):
    unpack(FIRST)
    monkeypatch.setattr("causalnlp.devices.hardware.has_bfloat16", lambda device: False)
    comparison = causalnlp.compare(["senta", "./bert"], TRANSFORMER, **QUIET)
    assert (len(steps), comparison.notes) == (10, [])
    Path("bert").rename("runs/seed-0")
    causalnlp.run("bert", [*TRANSFORMER, "seed=1"], out="runs/seed-1", **QUIET)
    assert causalnlp.compare([Path("runs").resolve()]).notes == []


@pytest.mark.parametrize(("release", "names"), [(FIRST, FIRST_RUNS), (NEWEST, record.RUNS)])
def test_stored_runs_are_compared_reported_and_scored(release, names):
    unpack(release)
    runs = {name: causalnlp.Run.open(name) for name in names}
    for row in causalnlp.compare(list(runs.values())).rows:
        scores = runs[row["name"]].metrics["test"]
        assert row["accuracy"]["mean"] == scores["accuracy"]
        assert causalnlp.score(row["name"]).items() <= scores.items()
    page = causalnlp.report(list(runs.values())).read_text("utf-8")
    assert all(name in page for name in runs)


def test_a_stored_model_of_a_plugin_that_has_moved_names_the_new_one():
    unpack(NEWEST)
    registry = causalnlp.Registry()
    registry.entries("intervention").clear()
    registry.failures["causalnlp_reviews"] = "it is broken"
    with pytest.raises(UserError, match=r"'causalnlp_reviews' failed to load \(it is broken"):
        causalnlp.load("extract", registry=registry)


def test_a_stored_sweep_is_reused_and_its_winner_trains(steps):
    unpack(NEWEST)
    Path("bert.yaml").write_text("{extends: bert, backbone: {max_length: 120}}")
    found = causalnlp.sweep("./bert.yaml", record.SWEEP, out="sweep", **QUIET)
    assert (len(steps), found.winner["name"]) == (0, "lr=0.01")
    again = causalnlp.run(HERE / NEWEST / "sweep/best.yaml", **QUIET)
    assert again.metrics["test"]["accuracy"] == found.test.rows[0]["accuracy"]["mean"]


def test_a_stored_sheet_trains_a_stored_adapter_further():
    unpack(NEWEST)
    run = causalnlp.run("adapt", record.ADAPT, out="again", **QUIET)
    assert run.metrics["data_hashes"] == causalnlp.Run.open("adapt").metrics["data_hashes"]
    assert run.metrics["cross_validation"]["examples"] == 20


@pytest.mark.slow
def test_stored_themes_are_used_and_their_folder_is_written_again(small_encoder, cli):
    unpack(NEWEST)
    themes = yaml.safe_load(Path("findings/themes.yaml").read_text("utf-8"))
    reviews = HERE.parents[1] / "examples/reviews.csv"
    found = causalnlp.analyse(reviews, themes="findings/themes.yaml")
    assert {"lid", "handle", "price"} <= {theme["name"] for theme in found.themes} <= set(themes)
    assert cli("analyse", reviews, "--out", "findings").code == 0


def test_the_python_names_and_the_flags_that_the_docs_show_are_still_there():
    assert set(SHOWN["python"]) - documented.members_and_parameters() == set()
    assert set(SHOWN["flags"]) - documented.flags() == set()


def test_the_parts_and_options_that_the_docs_show_are_still_there_or_get_a_message():
    removed = {
        f"{entry.name.replace('.', ' ')} {option}"
        for entry in tiny.REGISTRY.entries("removed_option")
        for option in entry.part
    }
    assert set(SHOWN["parts"]) - documented.parts_and_options() - removed == set()


@pytest.mark.slow
def test_the_json_keys_that_the_docs_show_are_still_there():
    unpack(NEWEST)
    assert set(SHOWN["json"]) - documented.json_keys() == set()
