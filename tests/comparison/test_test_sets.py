"""Named test sets, other files for finished runs, dev scores, and comparisons in a notebook."""

import shutil
from pathlib import Path

import pandas
import pytest

import causalnlp
from causalnlp import UserError
from causalnlp.training.trainer import Trainer
from tests import tiny


def test_a_finished_run_gets_a_new_test_set_without_training(quick, monkeypatch):
    keys = {"registry": tiny.REGISTRY, "progress": False}
    rows, quick = ["bert_sent", "bert"], quick | {"train.epochs": 1}
    first = causalnlp.compare(rows, quick | {"data.tests.all": "sample:dev"}, **keys)
    monkeypatch.delattr(Trainer, "train")
    other = tiny.write_rows(Path("other.jsonl"), tiny.sample("test")[30:50])
    table = causalnlp.compare(rows, quick | {"data.tests.other": other}, **keys)
    (run,) = table.runs["bert"]
    assert run.folder == first.runs["bert"][0].folder
    expected = run.load().evaluate(other)["accuracy"]
    assert table.rows[1]["tests"]["other"]["accuracy"]["mean"] == expected
    assert causalnlp.score(run.folder / "predictions.other.jsonl")["accuracy"] == expected
    assert run.metrics["tests"]["all"]["examples"] == 45
    header = table.tables()[1][0]
    assert {"all accuracy", "other accuracy", "other Δ ARS"} <= set(header)
    assert table.to_pandas().loc["bert", "other_accuracy"] == expected

    monkeypatch.undo()
    causalnlp.run("bert", quick | {"train.epochs": 0}, out=run.folder, overwrite=True, **keys)
    assert not list(run.folder.glob("predictions.other*"))


@pytest.mark.parametrize(
    ("tests", "message"),
    [({"../x": "sample"}, "letters, digits"), ({"x": "sample:val"}, "has no split 'val'")],
)
def test_a_wrong_test_set_is_refused(tests, message, train):
    with pytest.raises(UserError, match=message):
        train("bert", {"data": {"tests": tests}})


def test_finished_runs_are_scored_on_a_file_and_left_as_they_are(finished, cli):
    for name in "ab":
        shutil.copytree(finished.folder, name)
    file = tiny.write_rows(Path("mine.jsonl"), tiny.sourced("test", 40))
    table = cli("compare", "a", "b", f"data.test={file}", "--slices", "source", "--json").json()
    expected = finished.load().evaluate(file, slices=["source"])
    assert table["rows"][0]["accuracy"]["mean"] == expected["accuracy"]
    assert (
        table["rows"][0]["worst_slice"]["accuracy"]["mean"] == expected["worst_slice"]["accuracy"]
    )
    assert table["rows"][0]["difference"]["interval"] == [0, 0]
    assert causalnlp.Run.open("a").metrics == finished.metrics


def test_runs_without_a_test_set_are_compared_on_dev_and_options_are_noted(train):
    runs = [
        train("group_dro", {"data.test": None, "interventions.group_dro.eta": eta}, out=name)
        for name, eta in (("a", 0.1), ("b", 1))
    ]
    table = causalnlp.compare(runs)
    assert table.split == "dev"
    means = [run.metrics["dev"]["accuracy"] for run in runs]
    assert [row["accuracy"]["mean"] for row in table.rows] == means
    assert table.rows[0]["difference"]["mean"] == pytest.approx(means[0] - means[1])
    assert table.notes == ["Rows differ in interventions.group_dro.eta: 0.1 (a); 1.0 (b)."]
    assert "Scores on dev" in table.to_markdown()


def test_in_a_notebook(quick, finished):
    keys = {k: v for k, v in quick.items() if k != "data.train"} | {"train.epochs": 0}
    frames = [pandas.DataFrame(tiny.sample("train")[start : start + 30]) for start in (0, 30)]
    recipe = {"extends": "bert", **keys}
    runs = [causalnlp.run(recipe, {"data.train": frame}, progress=False) for frame in frames]
    assert runs[0].folder != runs[1].folder
    assert causalnlp.run(recipe, {"data.train": frames[0]}, resume=True).folder == runs[0].folder
    inside = causalnlp.run(recipe | {"data.train": frames[0]}, progress=False)
    assert inside.metrics["data_hashes"] == runs[0].metrics["data_hashes"]

    table = causalnlp.compare([shutil.copytree(finished.folder, "<b>")])
    assert repr(table).startswith("model")
    assert len(repr(table)) < 600
    assert "<td>&lt;b&gt;</td>" in table._repr_html_()
    assert table.to_pandas().loc["<b>", "ars"] == finished.metrics["test"]["ars"]
