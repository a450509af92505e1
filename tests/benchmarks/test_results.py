"""The committed runs."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

import causalnlp
from benchmarks.claims import CLAIMS, Claim, Pair
from benchmarks.results import jobs, main
from benchmarks.verdicts import difference, polar, verdict, verdicts
from causalnlp.errors import Interrupted
from causalnlp.evaluation.scores import Outcome
from causalnlp.recipes.layers import override_layer
from causalnlp.recipes.resolving import load_recipe
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.components import validate
from causalnlp.runs.identity import differences, recipe_as_run
from tests import tiny

RESULTS = Path(__file__).parents[2] / "results"
DONE = [job for job in jobs(RESULTS) if (RESULTS / job.place).exists()]


def test_every_folder_is_listed_and_every_listed_recipe_exists():
    assert set(RESULTS.glob("*/*/*")) == {RESULTS / job.place for job in DONE}
    assert {job.recipe for job in jobs(RESULTS)} <= set(tiny.REGISTRY.names("recipe"))


@pytest.mark.parametrize("job", DONE, ids=lambda job: job.place.as_posix())
def test_a_run_is_of_todays_recipe_and_its_scores_follow_from_its_predictions(job):
    run = causalnlp.Run.open(RESULTS / job.place)
    today = load_recipe(job.recipe, override_layer(job.overrides), job.preset, tiny.REGISTRY)
    as_run = recipe_as_run(run)
    if not job.is_done(RESULTS):  # it stays until the run in the listed precision replaces it
        as_run["train"]["precision"] = job.precision
    assert validate(Recipe, as_run).data.name == job.domain
    assert differences(as_run, {}, today, {}, tiny.REGISTRY) == []
    scored = {"predictions.jsonl": run.metrics["test"]}
    if job.domain == "restaurant":
        scored["predictions.mams.jsonl"] = run.metrics["tests"]["mams"]
    for name, scores in scored.items():
        slices = list(scores.get("slices", ()))
        again = causalnlp.score(run.folder / name, slices=slices, registry=tiny.REGISTRY)
        assert again.get("slices") == scores.get("slices")
        for key in ("accuracy", "macro_f1", "ars", "examples"):
            assert again[key] == pytest.approx(scores[key])
        assert (again["variants"], again["confusion"]) == (scores["variants"], scores["confusion"])
        with gzip.open(run.folder / f"{name}.gz") as lines:
            assert "text" not in json.loads(next(lines))
    for setting, scores in run.metrics["alternatives"].items():
        again = causalnlp.score(run.folder / "alternatives.jsonl", setting, registry=tiny.REGISTRY)
        assert again["ars"] == pytest.approx(scores["ars"])


def test_every_claim_has_its_runs_listed():
    listed = {job.place.parent for job in jobs(RESULTS)}
    pairs = [pair for claims in CLAIMS.values() for claim in claims for pair in claim.pairs]
    assert {Path(p.domain, name) for p in pairs for name in (p.row, p.reference)} <= listed


def test_a_claim_gets_one_line_with_its_least_favourable_comparison(tmp_path):
    for run in ("laptop/diner-paper/seed-0", "laptop/bert-paper/seed-0"):
        shutil.copytree(RESULTS / run, tmp_path / run)
    won = Pair("laptop", "diner-paper", "bert-paper")  # 308 groups right of 638, and 254
    lost = Pair("laptop", "bert-paper", "diner-paper")
    claims = [Claim("One", "ars", [won]), Claim("Both", "ars", [won, lost])]
    header, _, one, both = verdicts(tmp_path, claims).splitlines()
    assert header == "| claim | score | laptop |"
    assert one.startswith("| One | ARS | agrees, in one run: +8.46 (+")
    assert one.endswith("; 1 seed; published +4.23 |")
    assert both.startswith("| Both | ARS | disagrees, in one run: -8.46 (-")
    assert both.endswith("the worst of 2, bert-paper against diner-paper |")


def test_a_stopped_queue_says_how_to_go_on_and_starts_no_other_run(tmp_path, monkeypatch, capsys):
    started = []

    def stopping(job):
        started.append(job.seed)
        raise Interrupted("Stopped.")

    (tmp_path / "runs.txt").write_text("laptop bert paper 0 fp32\nlaptop bert paper 1 fp32\n")
    monkeypatch.setattr("benchmarks.results.train", stopping)
    monkeypatch.setattr("sys.argv", ["results", "--results", str(tmp_path)])
    with pytest.raises(SystemExit) as stopped:
        main()
    assert (stopped.value.code, started) == (130, ["0"])
    assert capsys.readouterr().err == "Stopped. Run the same command again.\n"
    assert not (tmp_path / "laptop").exists()


def test_differences_and_verdicts():
    def seed(*answers):  # 40 groups of two rows, where "y" is right
        rows = zip(("original", "revtgt") * 40, answers * 20, strict=True)
        return [[Outcome("", str(n // 2), v, "y", said) for n, (v, said) in enumerate(rows)]]

    row, reference = seed(*"yyny"), seed(*"ynyn")
    wanted = {"ars": 50, "accuracy": 25, "original": -50, "revtgt less original": 150}
    assert {score: difference(row, reference, score)[0] for score in wanted} == wanted
    assert difference(row, reference, "revtgt") == (100, 100, 100)
    said = [verdict(*ends, seeds=3) for ends in [(1, 2), (-1, 2), (-2, -1), (-1, 2, 2)]]
    assert said == ["holds", "cannot tell", "does not hold", "holds"]
    said = [verdict(*ends, seeds=1) for ends in [(1, 2), (-1, 2), (-2, -1)]]
    assert said == ["agrees, in one run", "cannot tell", "disagrees, in one run"]
    # Seeds that disagree give no verdict, unless it is the same runs that gain in each.
    better = seed(*"yyyy")
    mean, low, high = difference(row + better, reference + row, "ars")
    assert (mean, verdict(low, high, seeds=2)) == (50, "cannot tell")
    assert difference(row + better, reference + row, "ars", same_runs=True) == (50, 50, 50)


def test_polar_groups_are_those_whose_original_is_not_neutral():
    rows = [("a", "original", "neutral"), ("b", "original", "positive"), ("b", "revtgt", "neutral")]
    outcomes = [Outcome("", *row, "neutral") for row in rows]
    assert polar(outcomes) == outcomes[1:]


def test_two_seeds_of_one_recipe_are_not_called_different_without_a_warning():
    seeds = [RESULTS / "laptop" / "roberta-short" / f"seed-{n}" for n in (0, 2)]
    assert causalnlp.compare(seeds).cells()[1][-1].endswith("†")
    rows = [RESULTS / "laptop" / name for name in ("diner_roberta-short", "roberta-short")]
    table = causalnlp.compare(rows)
    low, high = table.rows[0]["difference"]["interval"]
    assert low < 0 < high and table.caveat is None


def test_the_tracked_results_stay_small():
    assert sum(file.stat().st_size for file in RESULTS.rglob("*.*")) < 8e6


def test_a_runs_other_settings_can_be_scored_again(finished):
    assert len(finished.metrics["alternatives"]) == 3
    for setting, scores in finished.metrics["alternatives"].items():
        assert causalnlp.score(finished.folder / "alternatives.jsonl", setting) == scores


def test_baselines_of_several_kinds_compare_and_their_differences_are_said():
    rows = [RESULTS / "laptop" / name for name in ("td_lstm-paper", "gcn-paper", "bert-short")]
    comparison = causalnlp.compare(rows, registry=tiny.REGISTRY)
    assert [bool(row["difference"]) for row in comparison.rows] == [True, True, False]
    kinds = "word_vectors (td_lstm-paper, gcn-paper); transformer (bert-short)"
    assert f"Rows differ in backbone.name: {kinds}." in comparison.notes
    assert any("train.optimizer" in note for note in comparison.notes)
