import csv
import html
import json
import shutil
from pathlib import Path
from statistics import fmean, stdev

import pytest

import causalnlp
from causalnlp import UserError
from causalnlp.training.trainer import Trainer
from tests import tiny


@pytest.fixture
def trained(monkeypatch):
    """Grows by one with each model that is trained, stages included."""
    models, train = [], Trainer.train
    monkeypatch.setattr(Trainer, "train", lambda self: models.append(1) or train(self))
    return models


@pytest.fixture
def compare(quick):
    def call(rows, overrides=None, **options):
        defaults = {"out": "runs", "registry": tiny.REGISTRY, "progress": False}
        return causalnlp.compare(rows, quick | (overrides or {}), **defaults | options)

    return call


def test_what_is_missing_is_trained_once(compare, train, trained):
    first = compare(["diner", "senta", "bert"])
    assert len(trained) == 4  # DINER has a stage; SENTA's is the bert row
    assert compare(["diner", "senta", "bert"]).to_dict() == first.to_dict()
    assert len(trained) == 4
    assert [len(row["seeds"]) for row in compare(["senta", "bert"], seeds=2).rows] == [2, 2]
    assert len(trained) == 6
    files = [run.folder / "predictions.jsonl" for run in (first.runs["senta"][0], train("senta"))]
    assert files[0].read_bytes() == files[1].read_bytes()


def test_the_table_holds_the_runs_figures(compare):
    table = compare(["aspect_only", "bert"], {"seed": 5}, seeds=3, reference="aspect_only")
    ars = {name: [run.metrics["test"]["ars"] for run in runs] for name, runs in table.runs.items()}
    probe, bert = table.rows
    assert (bert["seeds"], probe["difference"], table.notes) == ([5, 6, 7], None, [])
    assert bert["ars"] == pytest.approx({"mean": fmean(ars["bert"]), "sd": stdev(ars["bert"])})
    assert bert["difference"]["mean"] == pytest.approx(
        fmean(ars["bert"]) - fmean(ars["aspect_only"])
    )
    again = causalnlp.compare([runs[0].folder.parent for runs in table.runs.values()])
    assert again.rows[1]["ars"] == bert["ars"]


def test_an_interrupted_comparison_goes_on(compare, monkeypatch):
    step, count = Trainer.step, []

    def failing(*arguments):
        count.append(1)
        if len(count) == 18:
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(Trainer, "step", failing)
    with pytest.raises(KeyboardInterrupt):
        compare(["bert_sent", "bert"])
    compare(["bert_sent", "bert"])
    assert len(count) == 18 + 5


def test_every_row_is_checked_before_any_is_trained(compare, trained):
    Path("deep.yaml").write_text("extends: diner\ninterventions: {context_tde: {layers: 9}}")
    with pytest.raises(UserError, match="layers is 9, but the backbone has only 3"):
        compare(["bert", "deep.yaml"])
    with pytest.raises(UserError, match="no test or dev data"):
        compare(["bert"], {"data.test": None, "data.dev": None})
    with pytest.raises(UserError, match="Did you mean 'bert'"):
        compare(["bert", "diner"], reference="bret")
    assert not trained
    assert not Path("runs").exists()


def test_a_changed_recipe_is_never_passed_off_as_its_old_run(compare):
    Path("mine.yaml").write_text("extends: bert")
    compare(["mine.yaml"])
    Path("mine.yaml").write_text("extends: bert\ntrain: {warmup: 0}")
    with pytest.raises(UserError, match=r"train\.warmup was 0\.2 and is now 0"):
        compare(["mine.yaml"])
    table = compare(["mine.yaml", "bert"], overwrite=True)
    assert table.notes == ["Rows differ in train.warmup: 0.0 (mine); 0.2 (bert)."]


def test_rows_on_different_test_data_are_not_paired(finished, train, quick):
    table = causalnlp.compare([train("bert", {"data.test": quick["data.dev"]}), finished])
    assert table.rows[0]["difference"] is None
    assert "Rows differ in test data" in table.notes[0]
    assert "are not paired" in table.notes[1]


def test_names_stay_text_in_every_form(finished, cli):
    name = "=1+1 [bold]|<script>_x_"
    shutil.copytree(finished.folder, name)
    tables = [word for suffix in ("md", "csv", "json") for word in ("--table", f"t.{suffix}")]
    shown = cli("compare", name, finished.folder, *tables).out
    assert name in shown
    assert "+0.00 (+0.00 to +0.00)" in shown
    assert "one seed" in shown
    assert r"| =1+1 \[bold\]\|\<script\>\_x\_ | 1 |" in Path("t.md").read_text("utf-8")
    row, _ = csv.DictReader(Path("t.csv").read_text("utf-8").splitlines())
    assert (row["model"], float(row["ars"])) == (f"'{name}", finished.metrics["test"]["ars"])
    assert json.loads(Path("t.json").read_text("utf-8"))["rows"][0]["name"] == name


def test_every_form_says_that_one_seed_leaves_out_seed_noise(finished, cli):
    shutil.copytree(finished.folder, "copy")
    files = [f"t.{suffix}" for suffix in ("md", "tex", "json", "csv")]
    tables = [word for file in files for word in ("--table", file)]
    shown = cli("compare", "copy", finished.folder, *tables, "--out", ".").out
    *texts, table = (Path(file).read_text("utf-8") for file in ["report.html", *files])
    for text in (shown, *texts):
        visible = [line for line in text.splitlines() if not line.startswith("%")]
        assert any("does not cover the noise of seeds" in line for line in visible)
    assert next(csv.DictReader(table.splitlines()))["difference_covers_seeds"] == "False"


PLUGIN = '''
from causalnlp import Intervention, hookimpl
from scale import FACTOR

class Scaled(Intervention):
    """Scales the loss."""

    def loss(self, losses, step):
        return FACTOR * losses

@hookimpl
def register_interventions(register):
    register("scaled", Scaled)
'''


def test_a_run_is_not_reused_after_its_plugins_code_has_changed(
    compare, train, trained, monkeypatch, caplog
):
    def again(code, **options):
        Path("idea.py").write_text(code, "utf-8")
        return compare(["mine.yaml", "bert"], registry=causalnlp.Registry(["idea.py"]), **options)

    monkeypatch.syspath_prepend(Path.cwd())
    Path("scale.py").write_text("FACTOR = 2", "utf-8")
    Path("mine.yaml").write_text("extends: bert\ninterventions: [scaled]", "utf-8")
    first = shutil.copytree(again(PLUGIN).runs["mine"][0].folder, "first")
    again(PLUGIN.replace("Scales the", "Multiplies a") + "# A comment.")
    assert len(trained) == 2
    changed = PLUGIN.replace("FACTOR *", "-FACTOR *")
    with pytest.raises(UserError, match="the code of the intervention scaled has changed"):
        again(changed)
    (second,) = again(changed, overwrite=True).runs["mine"]
    assert len(trained) == 3  # bert uses none of it
    note = "The code of the intervention scaled differs among the runs of first, mine"
    assert causalnlp.compare([first, second]).notes[0].startswith(note)

    Path("scale.py").write_text("FACTOR = 3", "utf-8")
    with pytest.raises(UserError, match="the code of the intervention scaled has changed"):
        again(changed)
    train("mine.yaml", out=second.folder, resume=True, registry=causalnlp.Registry(["idea.py"]))
    assert "has changed since this run began" in caplog.text


def test_every_form_says_what_a_model_never_predicts_and_what_it_has_seen(train, cli):
    rows = tiny.sample("train")[:3] + tiny.sample("test")[:22]
    untrained = {"train.epochs": 0, "data.test": tiny.write_rows(Path("seen.jsonl"), rows)}
    run = train("bert", untrained)
    assert run.metrics["overlap"] == {"dev": 0, "test": 3}
    unsaid = min(set(tiny.LABELS) - {outcome.prediction for outcome in run.outcomes})
    files = ["t.md", "t.json", "t.csv"]
    shown = cli("compare", "./run", "--out", ".", *(f"--table={file}" for file in files)).out
    texts = [shown, *(html.unescape(Path(f).read_text("utf-8")) for f in ["report.html", *files])]
    assert all(f"never predicts '{unsaid}'" in text for text in texts)
    assert all("3 of the 25 test rows have a text that is in the" in text for text in texts[:-1])


def test_a_run_without_a_count_of_seen_rows_has_that_of_a_run_on_the_same_data(train):
    rows = tiny.sample("train")[:3] + tiny.sample("test")[:22]
    run = train("bert", {"train.epochs": 0, "data.test": tiny.write_rows(Path("seen.jsonl"), rows)})
    for name, changed in {"same": {}, "other": {"train": "0" * 64}}.items():
        file = Path(shutil.copytree(run.folder, name)) / "metrics.json"
        metrics = json.loads(file.read_text("utf-8"))
        del metrics["overlap"]
        metrics["data_hashes"] |= changed
        file.write_text(json.dumps(metrics), "utf-8")
    warning = causalnlp.compare(["./same", "./other", "./run"]).warnings[-1]
    assert warning == (
        "Warning: 3 of the 25 test rows have a text that is in the training data of same, run."
    )


def test_one_seen_row_is_counted_in_the_singular(train):
    rows = tiny.sample("train")[:1] + tiny.sample("test")[:24]
    run = train("bert", {"train.epochs": 0, "data.test": tiny.write_rows(Path("seen.jsonl"), rows)})
    warning = causalnlp.compare([run.folder]).warnings[-1]
    assert warning.startswith("Warning: 1 of the 25 test rows has a text that is in the training")
