import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import yaml

import causalnlp
from causalnlp.backbones.transformer import TransformerBackbone
from tests import tiny


def test_run_prints_scores_and_writes_the_folder(cli, words):
    code, out, err = cli("run", "recipes/diner_roberta.yaml", *words)
    assert code == 0
    assert re.search(r"training \d+%, \d:\d\d:\d\d left", err)
    folder = Path(out.splitlines()[-1].removeprefix("The run is in "))
    assert re.fullmatch(r"runs/train/diner_roberta-\w{6}/seed-0", folder.as_posix())
    metrics = json.loads((folder / "metrics.json").read_text("utf-8"))
    assert re.search(rf"ARS +{metrics['test']['ars']:.2f} ", out)
    assert metrics["alternatives"]["remove=[aspect, review]"] == metrics["test"]
    assert len(metrics["alternatives"]) == 3
    assert metrics.keys() >= {"format_version", "dev", "history", "versions", "device", "seconds"}
    first = tiny.read_rows(folder / "predictions.jsonl")[0]
    assert list(first) == ["id", "group", "variant", "label", "prediction", "probabilities"]
    again = cli("run", folder / "recipe.yaml", "--out", "again", "--json").json()
    assert again["test"] == metrics["test"]


def test_score_and_evaluate_agree_with_the_run(cli, finished, quick):
    expected = finished.metrics["test"]
    assert cli("score", finished.folder / "predictions.jsonl", "--json").json() == expected
    evaluated = cli("evaluate", finished.folder, quick["data.test"], "--json").json()
    assert evaluated.items() > expected.items()


def test_predict_gives_a_line_for_each_row_in_order(cli, finished):
    long = "We sat down. " * 300 + "The soup was cold."
    Path("new.csv").write_text(f"Review,term,shop\n{long},soup,1\n" + "a fan,fan,007\n" * 300)
    code, out, err = cli("predict", finished.folder, "new.csv")
    first, *others = map(json.loads, out.splitlines())
    assert (code, first["Review"], len(others), others[0]["shop"]) == (0, long, 300, "007")
    assert sum(first["probabilities"].values()) == pytest.approx(1)
    assert first["prediction"] == max(first["probabilities"], key=first["probabilities"].get)
    assert err == "warning: inputs cut to the backbone's limit, around their span: 1.\n"


@pytest.mark.parametrize("aspects", [["--aspect", "a", "--aspect", "b"], ["--aspect", "a", "b"]])
def test_predict_takes_a_text_and_its_aspects(cli, finished, aspects):
    out = cli("predict", finished.folder, "--text", "a [bold]b", *aspects).out
    expected = finished.load().predict(text="a [bold]b", aspect=["a", "b"])
    assert list(map(json.loads, out.splitlines())) == expected
    assert [row["aspect"] for row in expected] == ["a", "b"]


def test_recipes_and_plugins_are_listed(cli):
    assert re.search(r"^senta +SENTA", cli("recipes").out, re.MULTILINE)
    shown = yaml.safe_load(cli("recipes", "diner", "seed=2", "--preset", "short").out)
    assert (shown["seed"], shown["train"]["lr"], shown["interventions"][0]["tau"]) == (2, 4e-5, 32)
    assert re.search(r"senta +causalnlp-debias +causalnlp_senta +branch=null", cli("plugins").out)
    backbones = {each["name"]: each for each in cli("plugins", "--json").json()["backbones"]}
    assert backbones["transformer"]["options"]["pooling"]["default"] == "first"


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("train.epocs=1", "unknown key 'train.epocs'. Did you mean 'epochs'?"),
        ("data.test=absent.csv", "absent.csv: no such file."),
        ("data.train=bad.csv", "bad.csv, line 3: 'aspect' is empty."),
        ("device=cuda", "device=cuda needs an NVIDIA GPU"),
        ("backbone.model=./absent", "./absent: no such model folder."),
        ("interventions.0.branch=reviews", "unknown branch 'reviews'. Did you mean 'review'?"),
        ("interventions.0.slices=5", "16 values cannot be cut into 5 slices"),
        ("interventions.1.remove=[fused]", "'fused' is the main one"),
        ("interventions.ipw.branch=review", "two interventions replace the head"),
        ("interventions.senta.confounder=brt", "the stage 'confounder': unknown recipe 'brt'"),
        ("train.select=ars", "needs dev data with groups"),
        ("--preset=shrot", "Did you mean 'short'?"),
        ("--out=bad.csv", "bad.csv is a file"),
    ],
)
def test_a_mistake_exits_2_with_one_message_before_weights_load(
    cli, words, monkeypatch, override, message
):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(TransformerBackbone, "load_pretrained", lambda _: pytest.fail("loaded"))
    Path("bad.csv").write_text("text,aspect,label\na,a,x\nb,,y\n")
    code, out, err = cli("run", "diner", *words, override)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda run: shutil.rmtree(run), "no such run folder"),
        (lambda run: (run / "metrics.json").unlink(), "it has no metrics.json"),
        (lambda run: (run / "model/model.json").write_text("{"), "model.json is damaged"),
        (lambda run: (run / "model/model.json").write_text('{"format_version": 99}'), "Upgrade"),
        (lambda run: os.truncate(run / "model/model.safetensors", 999), "safetensors is damaged"),
        (lambda run: shutil.rmtree(run / "model/backbone-1"), "no such model folder"),
    ],
)
def test_a_damaged_run_is_named(cli, finished, damage, message):
    damage(Path(shutil.copytree(finished.folder, "run")))
    code, _, err = cli("predict", "run", "--text", "a", "--aspect", "a")
    assert code == 2
    assert message in err


def test_reading_results_needs_no_torch_and_no_utf8_locale(finished):
    Path("said.csv").write_text("label,prediction\n好,好\n差,好\n", "utf-8")
    rows = tiny.write_rows(Path("rows.jsonl"), tiny.sample("dev"))
    script = f"""
import sys
from causalnlp_cli.app import main
for arguments in (["--help"], ["score", "said.csv"], ["inspect", {str(rows)!r}],
                  ["compare", {str(finished.folder)!r}]):
    try:
        main(arguments)
    except SystemExit as stop:
        assert not stop.code
assert "torch" not in sys.modules
"""
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, env=ascii_only)
    assert done.returncode == 0, done.stderr
    assert "F1 of 好" in done.stdout.decode()


@pytest.mark.parametrize(
    ("arguments", "status", "unneeded"),
    [("run diner train.epocs=3", 2, "torch"), ("recipes diner", 0, "transformers")],
)
def test_checking_a_recipe_does_not_wait_for_a_library_that_it_does_not_need(
    arguments, status, unneeded
):
    command = [sys.executable, "-X", "importtime", "-m", "causalnlp_cli", *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == status
    assert "pydantic" in imported and unneeded not in imported


def test_every_public_name_can_be_imported():
    assert all(getattr(causalnlp, name) is not None for name in causalnlp.__all__)
