"""Two gloo processes against one, without dropout, on counts that do not divide evenly."""

import os
import subprocess
import sys

import pytest
import yaml
from torch.testing import assert_close

import causalnlp
from tests import tiny


@pytest.mark.slow
def test_two_processes_match_one(quick, tmp_path):
    many = [row | {"id": str(n)} for n, row in enumerate(tiny.sample("train")[:289])]
    rows = str(tiny.write_rows(tmp_path / "many.jsonl", many))  # two batches to pool and to score
    overrides = quick | {"data.train": rows, "data.test": rows, "backbone.dropout": 0}
    overrides |= {"train.batch_size": 96, "train.select": "accuracy"}  # the last batch has one row
    branches = {name: {"dropout": 0} for name in ("fused", "aspect", "review")}
    recipes = {
        "three.yaml": {"extends": "diner", "branches": branches},
        "staged.yaml": {"extends": "senta", "branches": {"fused": {"dropout": 0}}},
    }
    for name, recipe in recipes.items():
        (tmp_path / name).write_text(yaml.safe_dump(recipe))
    one = causalnlp.compare(list(recipes), overrides, out="one", progress=False)

    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    launch += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    words = [f"{key}={value}" for key, value in overrides.items()]
    done = subprocess.run(
        [*launch, "-m", "causalnlp_cli", "compare", *recipes, *words, "--out", "two"],
        capture_output=True,
        text=True,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("reference") == 1
    two = causalnlp.compare(list(recipes), overrides, out="two", progress=False)

    for (alone,), (shared,) in zip(one.runs.values(), two.runs.values(), strict=True):
        assert shared.metrics["device"]["processes"] == 2
        expected, found = (tiny.read_rows(r.folder / "predictions.jsonl") for r in (alone, shared))
        assert [row["id"] for row in found] == [row["id"] for row in many]
        for old, new in zip(expected, found, strict=True):
            assert new["probabilities"] == pytest.approx(old["probabilities"], abs=1e-4)
        losses = [[entry["loss"] for entry in r.metrics["history"]] for r in (alone, shared)]
        assert losses[1] == pytest.approx(losses[0], rel=1e-5)
        heads = [run.load().model.interventions[0] for run in (alone, shared)]
        assert_close(heads[0].prototypes, heads[1].prototypes, atol=1e-3, rtol=0)
