import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import causalnlp
from causalnlp import UserError
from causalnlp.comparison.sweep_grid import point_name, points, split_axes
from causalnlp.comparison.workers import processes
from causalnlp.errors import Interrupted
from causalnlp.training.trainer import Trainer
from tests import tiny

# It kills a process in the seventh of a run's ten steps, once for each file in kill/.
KILLING = """
import os, signal, time
from pathlib import Path
from causalnlp import Callback, hookimpl

class Killing(Callback):
    def step(self, number, values):
        with (self.folder / "steps.txt").open("a") as file:
            print(number, file=file)
        for order in Path("kill").iterdir() if number == 7 else ():
            try:
                victim = order.read_text()
                order.unlink()
            except FileNotFoundError:
                continue
            os.kill(int(victim or os.getpid()), signal.SIGKILL)
            time.sleep(60)

@hookimpl
def register_callbacks(register):
    register("killing", Killing)
"""


def axes_of(*overrides):
    return split_axes("diner", overrides, None, tiny.REGISTRY)


def test_a_list_is_an_axis_unless_its_key_takes_one():
    fixed, axes = axes_of(
        "train.lr=[2e-5,5e-5,5e-5]",
        "backbone.model=[a/b,c]",
        "data.slices=[x,y]",
        "interventions.counterfactual.remove=[[],[aspect]]",
        "train.epochs=3",
    )
    assert fixed == {"train.epochs": 3, "data.slices": ["x", "y"]}
    assert list(axes.values()) == [[2e-5, 5e-5], ["a/b", "c"], [[], ["aspect"]]]
    assert point_name(points(axes, None)[1], axes) == 'lr=2e-05 model=a/b remove=["aspect"]'
    for override, message in [("seed=[0,1]", "--seeds"), ("train.lr=1e-4", "nothing to sweep")]:
        with pytest.raises(UserError, match=message):
            axes_of(override)


def test_more_trials_keep_the_earlier_ones_and_a_huge_grid_is_never_listed():
    axes = {f"k{n}": list(range(10)) for n in range(12)}
    few, more = points(axes, 3), points(axes, 5)
    assert (len(few), len(more)) == (3, 5)
    assert all(point in more for point in few)
    with pytest.raises(UserError, match="at most 1000 with --trials"):
        points(axes, None)


def test_a_sweep_ranks_on_dev_and_resumes(quick, cli, words, monkeypatch):
    grid, step, steps = {"train.lr": [1e-9, 0.01, 1e30], "train.clip": None}, Trainer.step, []

    def counting(self, *arguments):
        steps.append(1)
        if len(steps) == 17:
            raise KeyboardInterrupt
        return step(self, *arguments)

    keys = {"by": "macro_f1", "registry": tiny.REGISTRY}
    found = causalnlp.sweep("bert", quick | grid, out="whole", **keys)
    *ranked, diverged = found.rows
    assert (diverged["name"], diverged["dev"]) == ("lr=1e+30", {})
    runs = [causalnlp.Run.open(row["runs"][0]) for row in ranked]
    scores = [run.metrics["dev"]["macro_f1"] for run in runs]
    assert [row["dev"]["macro_f1"]["mean"] for row in ranked] == sorted(scores, reverse=True)
    assert json.dumps(found.to_dict()).count('"variants"') == 1  # only the winner's test scores
    assert found.test.rows[0]["ars"]["mean"] == runs[0].metrics["test"]["ars"]
    assert causalnlp.run(found.recipe, out=runs[0].folder, resume=True) == runs[0]
    assert list(found.to_pandas()["train.lr"]) == [row["values"]["train.lr"] for row in found.rows]

    monkeypatch.setattr(Trainer, "step", counting)
    with pytest.raises(Interrupted):
        causalnlp.sweep("bert", quick | grid, out="broken", **keys)
    again = ["train.lr=[1e-9,0.01,1e30]", "train.clip=null", "--by", "macro_f1", "--out", "broken"]
    code, out, _ = cli("sweep", "bert", *words, *again)
    assert (code, out.replace("broken", "whole")) == (0, f"{found}\n")
    with pytest.raises(UserError, match="ranks on dev data"):
        causalnlp.sweep("bert", quick | grid | {"data.dev": None})


@pytest.mark.parametrize("rates", [[1e-9, 0.01], [0.01, 1e-9]])
def test_a_tie_is_broken_by_accuracy_and_not_by_the_order(rates, quick):
    rows = [row | {"source": "a"} for row in tiny.sample("train")[:33]]
    wrong = next(label for label in tiny.LABELS if label != rows[0]["label"])
    # No model can be right on both of two rows that differ only in their label.
    dev = [*rows, rows[0] | {"source": "b"}, rows[0] | {"source": "c", "label": wrong}]
    data = {"data.dev": [row | {"id": n} for n, row in enumerate(dev)], "data.test": None}
    files = {"data.dev": str(tiny.write_rows(Path("dev.jsonl"), data["data.dev"]))}
    grid = {"train.lr": rates, "train.epochs": 4, "data.slices": "source"}
    found = causalnlp.sweep("bert", quick | data | files | grid, registry=tiny.REGISTRY)
    best, other = (row["dev"] for row in found.rows)
    assert best["worst_slice"]["mean"] == other["worst_slice"]["mean"] == 0
    assert best["accuracy"]["mean"] > other["accuracy"]["mean"]
    assert found.winner["name"] == "lr=0.01"


def test_each_job_gets_a_gpu_of_its_own(monkeypatch):
    monkeypatch.setattr(processes, "find_device", torch.device)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6,7")
    shares = processes._environments(2, "cuda")
    assert [each["CUDA_VISIBLE_DEVICES"] for each in shares] == ["4", "6"]
    with pytest.raises(UserError, match="needs as many GPUs, and there are 3"):
        processes._environments(4, "cuda")


@pytest.fixture
def ray_cluster(monkeypatch, tmp_path):
    """The address of a cluster of two workers, which outlives the sweep."""
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n", "utf-8")
    with causalnlp.local_ray(num_cpus=2, object_store_memory=10**8) as address:
        yield address


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["alone", "jobs", "ray"])
def test_a_killed_sweep_finishes_with_the_table_of_an_unbroken_one(mode, words, cli, request):
    Path("killing.py").write_text(KILLING, "utf-8")
    Path("kill").mkdir()
    sweep = ["sweep", "bert", *words, "train.lr=[0.001,0.01]", "train.checkpoint_minutes=0"]
    sweep += ["--seeds", "2", "--plugin", "killing.py"]
    unbroken = cli(*sweep, "--out", "whole").out
    flags = {"alone": [], "jobs": ["--jobs", "2"]}.get(mode)
    flags = ["--ray", request.getfixturevalue("ray_cluster")] if flags is None else flags
    command = [sys.executable, "-m", "causalnlp_cli", *sweep, *flags, "--out", "broken"]
    environment = os.environ | {"OMP_NUM_THREADS": str(torch.get_num_threads())}
    with subprocess.Popen(command, env=environment) as killed:
        Path("kill/sweep").write_text(str(killed.pid), "utf-8")
    assert killed.returncode == -signal.SIGKILL
    if flags:
        Path("kill/worker").touch()
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.stdout.replace("broken", "whole") == unbroken, done.stderr
    assert not list(Path("kill").iterdir())
    for file in Path("broken").glob("*/*/steps.txt"):  # no run went back beyond its checkpoint
        steps = list(map(int, file.read_text("utf-8").split()))
        assert steps == sorted(steps)
        assert set(steps) == set(range(1, 11))
