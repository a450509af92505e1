import json
from pathlib import Path

import pandas
import pytest
from pytest import approx
from scipy.stats import binomtest

import causalnlp
from causalnlp import UserError
from causalnlp.comparison.paired_differences import worst_slice_difference
from causalnlp.evaluation.scores import Outcome, slice_scores
from tests import tiny

TABLE = """label,prediction,Sex,age
y,y,f,30
y,n,F,30.0
y,n, f,
n,n,f,41
y,y,m,41
y,y,m,41
n,n,m,41
n,y,m,30
"""


def wilson(right, rows):
    return [100 * end for end in binomtest(right, rows).proportion_ci(method="wilson")]


def test_each_value_and_pair_is_scored_and_spellings_merge(cli):
    Path("said.csv").write_text(TABLE, "utf-8")
    scores = cli("score", "said.csv", "--slices", "sex", "--json").json()
    women = scores["slices"]["sex"]["f"]
    assert (women["accuracy"], women["examples"]) == (50, 4)
    assert women["interval"] == approx(wilson(2, 4))
    assert women["labels"]["n"] == {
        "accuracy": 100,
        "examples": 1,
        "interval": approx(wilson(1, 1)),
    }
    assert scores["slice_gaps"] == {"sex": {"worst": "f", "best": "m", "gap": 25}}
    assert scores["worst_slice"] == {
        "column": "sex",
        "value": "f",
        "label": "y",
        "accuracy": approx(100 / 3),
        "examples": 3,
        "interval": approx(wilson(1, 3)),
        "gap": approx(62.5 - 100 / 3),
    }
    both = causalnlp.score("said.csv", slices="sex,age")
    assert list(both["slices"]["age"]) == ["(empty)", "30", "41"]
    assert (
        "The worst slice is sex: f, with the label y"
        in cli("score", "said.csv", "--slices=sex").out
    )
    assert "slices" not in causalnlp.score("said.csv")


@pytest.mark.parametrize(
    ("column", "message"), [("sexx", "Did you mean 'Sex'"), ("label", "cannot be a slice")]
)
def test_a_wrong_column_is_named(column, message):
    Path("said.csv").write_text(TABLE, "utf-8")
    with pytest.raises(UserError, match=message):
        causalnlp.score("said.csv", slices=[column])


def outcomes(said, groups=None):
    """Rows labelled y, of which the first half are in one slice."""
    return [
        Outcome("", groups and groups[n], None, "y", answer, {"s": "ab"[2 * n // len(said)]})
        for n, answer in enumerate(said)
    ]


def test_copies_within_a_group_do_not_narrow_the_interval():
    copied = outcomes("yyyyyynnn" + "y" * 9, groups="aaabbbccc" + "dddeeefff")
    slices = slice_scores(copied)["slices"]["s"]
    assert slices["a"]["interval"] == approx(wilson(2, 3))
    assert slices["b"]["interval"] == approx(wilson(3, 3))


def test_the_worst_slices_of_two_rows_need_not_be_the_same():
    ours, theirs = outcomes("y" * 40 + "yyyn" * 10), outcomes("ynnn" * 10 + "y" * 40)
    found = worst_slice_difference([ours], [theirs])
    assert found["mean"] == approx(75 - 25)
    assert found["interval"] == approx([31, 69], abs=3)  # 1.96 · √(2 · 75 · 25 / 40) = 19


def test_a_run_keeps_its_slices_and_selects_by_the_worst(train, cli):
    files = {
        f"data.{split}": tiny.write_rows(Path(f"{split}.jsonl"), tiny.sourced(split, 24))
        for split in ("dev", "test")  # the training rows need not have the column
    }
    run = train("bert", files | {"data.slices": "source", "train.select": "worst_slice"})
    by_epoch = [entry["dev"]["worst_slice"] for entry in run.metrics["history"]]
    assert run.metrics["selected_epoch"] == 1 + by_epoch.index(max(by_epoch))
    assert run.metrics["dev"]["worst_slice"]["accuracy"] == max(by_epoch)
    said = pandas.DataFrame(tiny.read_rows(run.folder / "predictions.jsonl"))
    pairs = (said.label == said.prediction).groupby([said.source, said.label]).mean()
    assert run.metrics["test"]["worst_slice"]["accuracy"] == approx(100 * pairs.min())
    for command in (["score", "run"], ["evaluate", "run", "test.jsonl"]):
        again = cli(*command, "--slices", "source", "--json").json()
        assert again["slices"] == run.metrics["test"]["slices"]
    causalnlp.report("run")
    assert "source: a, label: positive" in Path("report.html").read_text("utf-8")
    with pytest.raises(UserError, match=r"data\.slices was \['source'\] and is now not set"):
        train("bert", files, resume=True)
    with pytest.raises(UserError, match="has no column 'sauce' to slice by"):
        train("bert", files | {"data.slices": "sauce"})


def test_a_finished_run_is_sliced_by_a_column_of_its_data(finished):
    before = (finished.folder / "metrics.json").read_text("utf-8")
    (row,) = causalnlp.compare([finished], slices="aspect").rows
    counts = pandas.DataFrame(tiny.sample("test")[:25]).aspect.str.lower().value_counts()
    found = {value.lower(): own["examples"] for value, own in row["slices"]["aspect"].items()}
    assert found == counts.to_dict()
    assert json.loads(before) == causalnlp.Run.open(finished.folder).metrics
