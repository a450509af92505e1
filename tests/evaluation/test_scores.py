import csv
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn import metrics

import causalnlp
from causalnlp.comparison.paired_differences import paired_difference, with_interval
from causalnlp.evaluation.bootstrap import with_seed_noise
from causalnlp.evaluation.scores import Outcome, full_scores, headline_scores

TABLE = """id,gold_label,mine
1,positive,positive
1_adv1,negative,Negative
1_adv4,positive,positive
2,neutral,neutral
2_adv3,neutral,positive
3,negative,negative
3_adv2,negative,negative
4,positive,negative
"""


def outcomes(rights, rows=1):
    return [
        Outcome(f"{group}.{row}", str(group), None, "a", "a" if right else "b")
        for group, right in enumerate(rights)
        for row in range(rows)
    ]


def test_a_table_by_hand():
    Path("table.csv").write_text(TABLE)
    scores = causalnlp.score("table.csv", "mine")
    assert (scores["accuracy"], scores["ars"], scores["examples"], scores["groups"]) == (
        75,
        50,
        8,
        4,
    )
    assert scores["macro_f1"] == approx(100 * (6 / 7 + 2 / 3 + 2 / 3) / 3)
    assert scores["variants"] == {
        "original": {"accuracy": 75, "examples": 4},
        "revtgt": {"accuracy": 100, "examples": 1},
        "revnon": {"accuracy": 100, "examples": 1},
        "adddiff": {"accuracy": 50, "examples": 2},
    }
    assert scores["classes"]["negative"] == approx(
        {"precision": 75, "recall": 100, "f1": 600 / 7, "examples": 3}
    )
    assert scores["confusion"]["neutral"] == {"negative": 0, "neutral": 1, "positive": 1}


def test_without_groups_there_is_no_ars():
    Path("table.csv").write_text("label,prediction\na,a\nb,a\n")
    scores = causalnlp.score("table.csv")
    assert (scores["accuracy"], scores["ars"], scores["intervals"]["ars"]) == (50, None, None)


@given(st.lists(st.tuples(*map(st.sampled_from, ("12345", "abc", "abcd"))), min_size=1))
def test_scores_equal_scikit_learns_and_the_definition_of_ars(rows):
    groups, gold, said = zip(*rows, strict=True)
    scores = headline_scores([Outcome("", group, None, g, s) for group, g, s in rows])
    spoilt = {group for group, g, s in rows if g != s}
    assert scores == approx(
        {
            "accuracy": 100 * metrics.accuracy_score(gold, said),
            "macro_f1": 100 * metrics.f1_score(gold, said, average="macro"),
            "ars": 100 * (1 - len(spoilt) / len(set(groups))),
        }
    )


def test_intervals_resample_groups_and_not_rows():
    # 400 groups that are half right have a standard error of 2.5, however many rows each has.
    intervals = full_scores(outcomes([True, False] * 200, rows=5))["intervals"]
    for name in ("accuracy", "ars"):
        assert intervals[name] == approx([50 - 4.9, 50 + 4.9], abs=0.5)


def test_a_difference_is_paired_and_averaged_over_seeds():
    base = outcomes([True] * 200 + [False] * 200)
    better = outcomes([True] * 240 + [False] * 160)
    # A gain in 10% of 400 groups, and no loss, has a standard error of 1.5.
    difference = paired_difference([better], [base])
    assert (difference["score"], difference["mean"]) == ("ars", 10)
    assert difference["interval"] == approx([10 - 2.94, 10 + 2.94], abs=0.4)
    assert paired_difference([better, base], [base])["mean"] == 5
    assert paired_difference([base], [base])["interval"] == [0, 0]


@pytest.mark.parametrize(("domain", "file"), [("laptop", "laptop"), ("restaurant", "rest")])
@pytest.mark.parametrize(
    ("system", "column"),
    {
        "TD-LSTM": "TD_LSTM",
        "GatedCNN": "GCAE",
        "AttLSTM": "ATAE_LSTM",
        "MemNet": "MemNet",
        "GCN": "ASGCN",
        "BERT": "bert_pair",
        "BERT-Sent": "bert_sent",
        "BERT-PT": "bert_pt",
        "CapsBERT": "mams_capsnet",
    }.items(),
)
def test_the_arts_authors_predictions_give_the_published_figures(
    shared, cli, domain, file, system, column
):
    with (shared / "published.tsv").open(encoding="utf-8") as table:
        (published,) = (
            row
            for row in csv.DictReader(table, delimiter="\t")
            if (row["system"], row["domain"], row["source"][:4]) == (system, domain, "pred")
        )
    path = shared / "predictions" / f"{file}_results.csv"
    scores = cli("score", path, "--pred", column, "--json").json()
    assert [f"{scores[name]:.2f}" for name in ("ars", "accuracy")] == [
        published["ars"],
        published["accuracy"],
    ]


def test_seed_noise_gives_welchs_interval():
    ours, theirs = [50, 54, 61], [40, 41, 45]
    expected = stats.ttest_ind(ours, theirs, equal_var=False).confidence_interval()
    assert with_seed_noise(13, [13, 13], ours, theirs) == approx(list(expected))
    # Variances of 3 from the groups and 1 from two seeds: 16 degrees of freedom, and t = 2.1199.
    half = 1.959964 * 3**0.5
    assert with_seed_noise(0, [-half, half], [1, 3], [7]) == approx([-4.2398, 4.2398], abs=1e-3)
    assert with_seed_noise(0, [-1, 2], [5], [7]) == [-1, 2]


@pytest.mark.parametrize("seed_noise", [0, 0.1, 0.7])
def test_with_no_true_difference_the_interval_holds_zero(seed_noise):
    """Three seeds a side. Groups differ in difficulty for each model, and seeds in skill."""
    random, held = np.random.default_rng(0), 0
    for _ in range(400):
        ease = random.normal(size=200) + 0.5 * random.normal(size=(2, 1, 200))
        skill = seed_noise * random.normal(size=(2, 3, 1))
        ours, theirs = 100.0 * (ease + skill + random.logistic(size=(2, 3, 200)) > 0)
        low, high = with_interval(ours.mean(axis=0) - theirs.mean(axis=0), ours, theirs)["interval"]
        held += low <= 0 <= high
    assert 0.92 <= held / 400 < 1
