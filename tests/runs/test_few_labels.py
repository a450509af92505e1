"""Continuing a model, cross-validation, and saying whether a run has worked."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from pytest import approx
from safetensors.torch import load_file

import causalnlp
from causalnlp import UserError
from causalnlp.evaluation.predictions import Evaluation
from causalnlp.evaluation.scores import full_scores
from causalnlp.runs.execution import Execution
from causalnlp.runs.sanity_checks import baseline_scores, doubts
from causalnlp_absa.datasets.dmaste import Dmaste
from causalnlp_reviews.tagger import _marked_or_kept
from tests import tiny


@pytest.fixture
def adapt(train, stand_ins):
    def run(overrides=None, **options):
        return train("adapt", stand_ins.overrides("adapt") | (overrides or {}), **options)

    return run


def weights(folder):
    return load_file(Path(folder, "model/model.safetensors"))


def test_each_branch_continues_the_one_of_its_name(train, finished):
    overrides = {"init": str(finished.folder), "backbone": {}, "train.epochs": 0}
    overrides["interventions"] = []
    run = train({"data": "sample"}, overrides)
    ours, theirs = weights(run.folder), weights(finished.folder)
    encoders = [name for name in theirs if name.startswith("backbones.")]
    assert all(torch.equal(ours[name], theirs[name]) for name in encoders)
    assert run.metrics["baselines"]["init"]["accuracy"] == finished.metrics["test"]["accuracy"]


def test_the_rows_of_shared_labels_carry_over(adapt, stand_ins, caplog):
    names = {"positive": "Positive", "negative": "awful"}
    rows = [r | {"label": names[r["label"]]} for r in tiny.sample("train") if r["label"] in names]
    data = {"data.train": rows[:20], "data.dev": None, "data.test": rows[20:30]}
    run = adapt(data | {"train.epochs": 0})
    assert run.metrics["labels"] == ["Positive", "awful"]
    ours, theirs = weights(run.folder), weights(stand_ins.extractor)
    head, unnamed = "interventions.0.classifier.weight", "interventions.0.unnamed.weight"
    assert torch.equal(ours[head][0], theirs[head][2])
    assert not any(torch.equal(ours[head][1], row) for row in theirs[head])
    assert torch.equal(ours[unnamed][:2], theirs[unnamed][[0, 3]])
    tagger = "interventions.0.tagger.weight"  # three rows too, which are no labels
    assert torch.equal(ours[tagger], theirs[tagger])


def test_an_unchanged_model_is_called_no_better_than_its_start(cli, stand_ins, quick):
    data = [f"data.{split}={quick[f'data.{split}']}" for split in ("train", "test")]
    code, out, err = cli("run", "adapt", f"init={stand_ins.extractor}", "train.epochs=0", *data)
    assert code == 0
    assert ", untouched" in out
    assert "always '" in out
    assert err.count("no better than the one that it started from") == 1


def test_another_start_is_another_run(adapt, stand_ins, finished):
    shutil.copytree(stand_ins.extractor, "start")
    run = adapt({"init": "start", "train.epochs": 1})
    shutil.copy(run.folder / "model/model.safetensors", "start/model")
    with pytest.raises(UserError, match="the model that init names has changed"):
        adapt({"init": "start", "train.epochs": 1}, resume=True)
    with pytest.raises(UserError, match=r"backbone\.model cannot change"):
        adapt({"backbone.model": "other"})
    with pytest.raises(UserError, match="init: nowhere: no such run folder"):
        adapt({"init": "nowhere"})
    with pytest.raises(UserError, match="is for the task 'aspect_sentiment', not 'nli'"):
        causalnlp.run("nli", {"init": finished.folder})


def test_what_is_unmarked_keeps_the_starting_models_tags():
    logits = torch.tensor([[1.0, 1, 2]] * 2).log().requires_grad_()
    losses = _marked_or_kept(logits, torch.tensor([0, 1]), logits.detach())
    losses.sum().backward()
    assert losses.tolist() == approx([0, np.log(4)])
    assert logits.grad[0].tolist() == approx([0, 0, 0], abs=1e-7)  # no pull towards "outside"


@pytest.mark.parametrize("complete", [None, True])
def test_finding_is_scored_only_on_complete_marks_and_folds_repeat_no_warning(
    complete, adapt, caplog
):
    overrides = {"data": {"folds": 2, "dev": None, "test": None}, "train.epochs": 0}
    overrides["interventions.aspect_tagger.complete"] = complete
    run = adapt(overrides | {"interventions.context_resampling.max_words": 1})
    assert ("term_f1" in run.metrics["cross_validation"]) == bool(complete)
    assert caplog.text.count("context_resampling cannot apply") == 1


def test_folds_score_every_row_with_a_model_that_never_saw_its_text(train, monkeypatch):
    trained, own = [], Execution._train

    def recording(self, model, *arguments):
        trained.append(({e.fields["text"] for e in self.plan.splits.train}, model))
        return own(self, model, *arguments)

    monkeypatch.setattr(Execution, "_train", recording)
    run = train("bert", {"data.folds": 3, "data.dev": None, "data.test": None, "train.epochs": 1})
    *folds, (everything, _) = trained
    rows, said = tiny.sample("train")[:33], tiny.read_rows(run.folder / "predictions.dev.jsonl")
    assert everything == {row["text"] for row in rows}
    for example, result in zip(tiny.examples(rows), said, strict=True):
        (model,) = [model for texts, model in folds if example.fields["text"] not in texts]
        expected = model.eval().predict([example]).softmax(dim=-1)[0].tolist()
        assert list(result["probabilities"].values()) == approx(expected, abs=1e-5)
    metrics = run.metrics
    assert metrics["cross_validation"] == metrics["dev"]
    assert (metrics["dev"]["examples"], metrics["baselines"]["on"]) == (33, "cross_validation")
    assert (metrics["calibration"]["temperature"], metrics["calibration"]["fitted"]) == (1, False)


def test_a_few_held_out_rows_do_not_calibrate(quick):
    keys = {key: value for key, value in quick.items() if not key.startswith("data.")}
    overrides = keys | {"data.train": tiny.sample("train")[:90], "train.epochs": 0}
    metrics = causalnlp.run("bert", overrides, progress=False).metrics
    assert metrics["dev"]["examples"] > 0
    assert metrics["calibration"]["temperature"] == 1


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (
            "p" * 100,
            ["no better than always saying 'p': accuracy 80.0 against 80.0", "never predicts 'n'"],
        ),
        ("p" * 98 + "nn", ["not clearly better than always saying 'p': accuracy 82.0"]),
        ("p" * 82 + "n" * 18, []),
    ],
)
def test_doubts(said, expected):
    examples = [tiny.example("x", "x", label) for label in "p" * 80 + "n" * 20]
    own = Evaluation(examples, "np", np.eye(2)[["np".index(answer) for answer in said]])
    baselines = baseline_scores(own, None, examples)
    assert baselines["majority"]["macro_f1"] == approx(100 * (160 / 180) / 2)
    found = list(doubts(full_scores(own.outcomes()), baselines, "test"))
    assert len(found) == len(expected)
    assert all(part in sentence for part, sentence in zip(expected, found, strict=True))


@pytest.mark.slow
def test_training_from_scratch_on_200_lopsided_rows_ends_in_a_warning(
    cli, shared, small_encoder, monkeypatch
):
    monkeypatch.setenv("CAUSALNLP_DATA", str(shared / "data"))
    reviews = Dmaste().domain("grocery", "dev")
    rows = [{"text": r["text"], **a} for r in reviews for a in r["aspect"] if "start" in a][:200]
    file = tiny.write_rows(Path("mine.jsonl"), rows)
    code, _, err = cli("run", "robust", f"data.train={file}", "--preset", "small")
    assert code == 0
    assert err.splitlines()[-1].startswith("warning: ")
    assert "better than always saying 'positive'" in err
