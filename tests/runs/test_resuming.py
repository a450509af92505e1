import signal
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

import causalnlp
from causalnlp import Run, UserError
from causalnlp.training.trainer import Trainer
from tests import tiny

ROOT = Path(__file__).parents[2]
FILES = ["metrics.json", "model", "predictions.dev.jsonl", "predictions.jsonl", "recipe.yaml"]


def content(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


@pytest.fixture
def steps(monkeypatch):
    """Counts optimiser steps, and fails the one numbered `steps.fail`."""
    step = Trainer.step

    def counted(*arguments):
        counted.count += 1
        if counted.count == counted.fail:
            raise RuntimeError("power cut")
        return step(*arguments)

    counted.count, counted.fail = 0, None
    monkeypatch.setattr(Trainer, "step", counted)
    return counted


def test_rewritten_epochs_resume_to_the_same_bytes(train, steps):
    whole = train("robust", out="whole")
    steps.count, steps.fail = 0, 8
    with pytest.raises(RuntimeError, match="power cut"):
        train("robust", {"train.checkpoint_minutes": 0})
    resumed = train("robust", resume=True)
    assert steps.count == 8 + 3
    for name in ("predictions.jsonl", "model/model.safetensors"):
        assert (resumed.folder / name).read_bytes() == (whole.folder / name).read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("moment", "minutes", "left"),
    [("stage", 0, 2 + 10), ("epoch", 0, 3), ("epoch", 5, 5), ("saving", 0, 4), ("ctrl-c", 5, 8)],
)
def test_a_stopped_run_resumes_to_the_same_bytes(
    moment, minutes, left, words, train, finished, steps, tmp_path
):
    command = [
        "run",
        "diner",
        *words,
        f"train.checkpoint_minutes={minutes}",
        "--out",
        tmp_path / "run",
    ]
    stopped = subprocess.run(
        [sys.executable, "-m", "tests.dying", moment, *command],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert stopped.returncode == (130 if moment == "ctrl-c" else -signal.SIGKILL), stopped.stderr
    assert moment != "ctrl-c" or "--resume" in stopped.stderr
    with pytest.raises(UserError, match="unfinished"):
        Run.open("run")

    run = train("diner", resume=True)
    assert steps.count == left
    assert sorted(path.name for path in run.folder.iterdir()) == ["alternatives.jsonl", *FILES]
    for name in ("predictions.jsonl", "model/model.safetensors"):
        assert (run.folder / name).read_bytes() == (finished.folder / name).read_bytes()
    assert run.metrics["history"] == finished.metrics["history"]


@pytest.mark.parametrize(
    ("recipe", "overrides", "fail"),
    [
        ("senta", {"interventions.senta.alpha": "confounder"}, 17),
        ("bert", {"train": {"select": "macro_f1", "epochs": 6, "lr": 0.01}}, 28),
        ("bert", {"train.optimizer": "adagrad"}, 7),
        ("bert", {"train.optimizer": "sgd"}, 7),
        ("bert", {"train.optimizer": "bert_adam"}, 7),
    ],
)
def test_other_settings_resume_exactly(recipe, overrides, fail, train, steps):
    steps.fail = fail
    with pytest.raises(RuntimeError):
        train(recipe, overrides)
    resumed, whole = train(recipe, overrides, resume=True), train(recipe, overrides, out="whole")
    assert content(resumed.folder / "model") == content(whole.folder / "model")


def test_unfinished_work_is_not_lost_or_mixed_with_other(train, steps, tmp_path):
    steps.fail = 7
    with pytest.raises(RuntimeError):
        train()
    before = content("run")
    with pytest.raises(UserError, match=r"an unfinished run of this recipe\. Give --resume"):
        train()
    with pytest.raises(UserError, match=r"train\.lr was 0\.003 and is now 0\.5"):
        train("bert", {"train.lr": 0.5}, resume=True)
    other = tiny.write_rows(tmp_path / "other.jsonl", tiny.sample("train")[:34])
    with pytest.raises(UserError, match="the train data has changed"):
        train("bert", {"data.train": other}, resume=True)
    assert content("run") == before
    moved = tiny.write_rows(tmp_path / "moved.jsonl", tiny.sample("train")[:33])
    train("bert", {"data.train": moved, "train.micro_batch": 2}, resume=True)
    assert steps.count == 7 + 5


def test_a_finished_run_is_replaced_only_when_asked_and_only_by_a_whole_one(train, steps):
    train()
    before = content("run")
    with pytest.raises(UserError, match="a finished run of this recipe"):
        train()
    with pytest.raises(UserError, match="a finished run that differs: seed was 0 and is now 1"):
        train("bert", {"seed": 1}, resume=True)
    assert train(resume=True).recipe["seed"] == 0
    assert (steps.count, content("run")) == (10, before)

    steps.fail, new = 17, {"seed": 1, "data.test": None}
    with pytest.raises(RuntimeError):
        train("bert", new, overwrite=True)
    assert content("run").items() >= before.items()
    assert train("bert", new, resume=True).recipe["seed"] == 1
    left = ["metrics.json", "model", "predictions.dev.jsonl", "recipe.yaml"]
    assert sorted(p.name for p in Path("run").iterdir()) == left


@pytest.mark.parametrize("name", FILES)
def test_a_failure_while_a_result_is_moved_in_is_put_right(name, train, steps, monkeypatch):
    train()
    replace = Path.replace

    def failing(self, target):
        if target == Path("run", name):
            raise RuntimeError("power cut")
        return replace(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", failing)
        with pytest.raises(RuntimeError):
            train("bert", {"seed": 1}, overwrite=True)
    assert not Path("run/metrics.json").exists()
    run = train("bert", {"seed": 1}, resume=True)
    assert steps.count == 20
    assert content(run.folder / "model") == content(
        train("bert", {"seed": 1}, out="b").folder / "model"
    )


@pytest.mark.parametrize("name", ["model/mine.txt", "checkpoints/mine.txt", "recipe.yaml"])
def test_a_users_own_files_are_never_replaced(name, train):
    path = Path("run", name)
    path.parent.mkdir(parents=True)
    path.write_text("mine")
    with pytest.raises(UserError, match="is in the way"):
        train(overwrite=True)
    assert path.read_text() == "mine"


def test_two_processes_cannot_write_one_folder(train):
    Path("run").mkdir()
    with FileLock("run/.lock"), pytest.raises(UserError, match="another process is writing run"):
        train(overwrite=True)


def test_a_system_that_cannot_remove_a_held_lock_file_still_finishes(train, monkeypatch):
    unlink = Path.unlink

    def as_on_windows(path, **options):
        if path.name == ".lock":
            raise PermissionError("the file is being used by another process")
        unlink(path, **options)

    monkeypatch.setattr(Path, "unlink", as_on_windows)
    assert train().metrics["test"]
    with FileLock("run/.lock", blocking=False) as lock:
        assert lock.is_locked


def test_weights_that_are_damaged_at_the_right_length_are_an_error(train, steps):
    def damage(file):
        file.write_bytes(file.read_bytes()[:-2000] + b"\1" * 2000)

    steps.fail = 7
    with pytest.raises(RuntimeError):
        train()
    damage(Path("run/checkpoints/latest.safetensors"))
    with pytest.raises(UserError, match=r"latest\.safetensors is damaged"):
        train(resume=True)
    run = train(overwrite=True)
    damage(run.folder / "model/model.safetensors")
    with pytest.raises(UserError, match=r"model\.safetensors is damaged: \S+ is not what was"):
        run.load()


def test_a_run_resumes_after_the_name_of_its_starting_weights_has_passed_to_others(train, quick):
    old, new = (train("bert", {"seed": n}, out=f"start-{n}").folder.resolve() for n in (0, 1))
    given = {key: value for key, value in quick.items() if key != "backbone.model"}
    options = {"overrides": given | {"init": "mine"}, "out": "run", "progress": False}
    first = causalnlp.run("bert", **options, registry=tiny.registry_with(models={"mine": old}))
    renamed = tiny.registry_with(models={"mine": new, "former": old})
    assert causalnlp.run("bert", **options, registry=renamed, resume=True).metrics == first.metrics
    with pytest.raises(UserError, match="the model that init names has changed"):
        lost = tiny.registry_with(models={"mine": new})
        causalnlp.run("bert", **options, registry=lost, resume=True)
