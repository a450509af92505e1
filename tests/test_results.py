"""The committed runs."""

import json
from pathlib import Path

import pytest

import causalnlp
from benchmarks.claims import CLAIMS
from benchmarks.results import MAMS_PREDICTIONS, MAMS_SCORES, jobs
from benchmarks.verdicts import by_seed, difference, verdict
from causalnlp.evaluation.scores import Outcome
from causalnlp.recipes.loading import load_recipe
from causalnlp.runs.identity import differences
from tests import tiny

RESULTS = Path(__file__).parents[1] / "results"
DONE = [job for job in jobs(RESULTS) if (RESULTS / job.place).exists()]


def test_every_folder_is_listed_and_every_listed_recipe_exists():
    assert set(RESULTS.glob("*/*/*")) == {RESULTS / job.place for job in DONE}
    assert {job.recipe for job in jobs(RESULTS)} <= set(tiny.REGISTRY.names("recipe"))


@pytest.mark.parametrize("job", DONE, ids=lambda job: job.place.as_posix())
def test_a_run_is_of_todays_recipe_and_its_scores_follow_from_its_predictions(job):
    run = causalnlp.Run.open(RESULTS / job.place)
    preset = None if job.preset == "paper" else job.preset
    given = {"seed": int(job.seed), "train": {"precision": run.recipe["train"]["precision"]}}
    today = load_recipe(job.recipe, given, preset, tiny.REGISTRY).to_dict()
    assert (run.recipe["data"], differences(run.recipe, {}, today, {})) == (job.domain, [])
    scored = {"predictions.jsonl": run.metrics["test"]}
    if job.domain == "restaurant":
        scored[MAMS_PREDICTIONS] = json.loads((run.folder / MAMS_SCORES).read_text("utf-8"))
    for name, scores in scored.items():
        again = causalnlp.score(run.folder / name, registry=tiny.REGISTRY)
        for key in ("accuracy", "macro_f1", "ars", "examples"):
            assert again[key] == pytest.approx(scores[key])
        assert (again["variants"], again["confusion"]) == (scores["variants"], scores["confusion"])
        assert "text" not in tiny.read_rows(run.folder / name)[0]
    for setting, scores in run.metrics["alternatives"].items():
        again = causalnlp.score(run.folder / "alternatives.jsonl", setting, registry=tiny.REGISTRY)
        assert again["ars"] == pytest.approx(scores["ars"])


def test_every_claim_has_its_runs_listed():
    listed = {job.place.parent for job in jobs(RESULTS)}
    claims = [claim for each in CLAIMS.values() for claim in each]
    assert {Path(c.domain, name) for c in claims for name in (c.row, c.reference)} <= listed


def test_differences_and_verdicts():
    def seed(*answers):  # 40 groups of two rows, where "y" is right
        rows = zip(("original", "revtgt") * 40, answers * 20, strict=True)
        return [[Outcome("", str(n // 2), v, "y", said) for n, (v, said) in enumerate(rows)]]

    row, reference = seed(*"yyny"), seed(*"ynyn")
    wanted = {"ars": 50, "accuracy": 25, "original": -50, "revtgt less original": 150}
    assert {score: difference(row, reference, score)[0] for score in wanted} == wanted
    assert difference(row, reference, "revtgt") == (100, 100, 100)
    assert by_seed(row, reference, "ars") == []
    assert by_seed(row + reference, reference + row, "ars") == [50, -50]
    said = [verdict(1, 2), verdict(-1, 2), verdict(-2, -1), verdict(-1, 2, margin=2)]
    assert said == ["holds", "cannot tell", "does not hold", "holds"]


def test_seeds_that_disagree_give_no_verdict():
    assert verdict(1, 5, seeds=[15, -9]) == verdict(-5, -1, seeds=[-15, 9]) == "cannot tell"
    assert verdict(1, 5, seeds=[0.5, 5.5]) == verdict(-1, 1, 2, seeds=[-1.5, 1.5]) == "holds"
    assert verdict(-5, -1, seeds=[-0.5, -5.5]) == "does not hold"


def test_a_runs_other_settings_can_be_scored_again(finished):
    assert len(finished.metrics["alternatives"]) == 3
    for setting, scores in finished.metrics["alternatives"].items():
        assert causalnlp.score(finished.folder / "alternatives.jsonl", setting) == scores


def test_baselines_of_several_kinds_compare_and_their_differences_are_said():
    rows = [RESULTS / "laptop" / name for name in ("td_lstm-paper", "gcn-paper", "nads-short")]
    comparison = causalnlp.compare(rows, registry=tiny.REGISTRY)
    assert [bool(row["difference"]) for row in comparison.rows] == [True, True, False]
    kinds = "word_vectors (td_lstm-paper, gcn-paper); transformer (nads-short)"
    assert f"Rows differ in backbone.name: {kinds}." in comparison.notes
    assert any("train.optimizer" in note for note in comparison.notes)
