"""Workers that are replaced, nodes that die, and what a local Ray may contact."""

import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

import causalnlp
from causalnlp import UserError
from causalnlp.comparison.workers.processes import _Worker
from causalnlp.comparison.workers.ray_cluster import on_ray
from causalnlp.output.progress import Progress


def grow():
    """Make loky take this process for one that leaks, and so replace it."""
    sys.modules["loky.process_executor"]._MAX_MEMORY_LEAK_SIZE = -(2**40)
    sys.modules["loky.process_executor"]._MEMORY_LEAK_CHECK_DELAY = 0
    return os.getpid()


def wait_for_a_stop():
    from causalnlp.training.stopping import stop_requests

    with stop_requests(Progress(shown=False), insistent=False) as stop:
        Path("waiting").touch()
        return os.getpid(), stop.wait(60), os.getpgrp() == os.getpid()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:A worker was restarted")
def test_a_stop_reaches_a_worker_that_loky_has_replaced():
    worker = _Worker({})
    first, _ = (worker.submit(grow).result() for _ in range(2))
    running = worker.submit(wait_for_a_stop)
    while not (Path("waiting").exists() or running.done()):
        time.sleep(0.05)
    worker.interrupt()
    second, was_stopped, has_own_group = running.result()
    worker.close()
    assert second != first
    assert was_stopped and has_own_group


class StandInRay:
    """The calls of Ray that we make. It starts nothing, and each task ends as `outcomes` says."""

    def __init__(self):
        self.exceptions = pytest.importorskip("ray").exceptions
        self.outcomes, self.asked, self.starts, self.connected = [], [], [], False

    def init(self, address, **options):
        file = Path("~/ray_bootstrap_config.yaml").expanduser()
        self.starts.append((file.is_file() and file.read_text(), dict(os.environ), options))
        self.connected = True
        return SimpleNamespace(address_info={"address": "here"})

    def is_initialized(self):
        return self.connected

    def shutdown(self):
        self.connected = False

    def cluster_resources(self):
        return {"CPU": 2}

    def remote(self, **options):
        self.asked.append(options)
        return lambda function: SimpleNamespace(remote=lambda *_: object())

    def wait(self, tasks):
        return tasks[:1], tasks[1:]

    def get(self, task):
        if self.outcomes and (error := self.outcomes.pop(0)):
            raise error


@pytest.fixture
def ray(monkeypatch):
    stand_in = StandInRay()
    monkeypatch.setitem(sys.modules, "ray", stand_in)
    return stand_in


def train_on(address, *names, device="cpu"):
    plan, reports = SimpleNamespace(recipe=SimpleNamespace(device=device)), {}
    jobs = [SimpleNamespace(plan=plan, folder=Path(n), progress=Progress(False)) for n in names]
    on_ray([jobs], address, 1, lambda job, error: reports.update({job.folder.name: error}))
    return reports


def test_a_local_ray_starts_with_the_file_that_keeps_it_from_asking_the_cloud(ray):
    before = dict(os.environ)
    train_on("local", "a")
    ((has_file, environment, options),) = ray.starts
    assert has_file
    assert environment["RAY_USAGE_STATS_ENABLED"] == "0"
    assert environment["HOME"] != options["runtime_env"]["env_vars"]["HOME"] == str(Path.home())
    assert (dict(os.environ), ray.connected) == (before, False)

    with mock.patch.dict(sys.modules, ray=None), pytest.raises(UserError, match=r"\.\[ray\]"):
        causalnlp.local_ray().__enter__()
    with pytest.raises(UserError, match="address, or local"):
        train_on("", "a")
    assert len(ray.starts) == 1


def test_ray_itself_asks_no_metadata_address_once_it_has_that_file(tmp_path):
    usage = pytest.importorskip("ray._common.usage.usage_lib")
    stand_in = StandInRay()
    with mock.patch.dict(sys.modules, ray=stand_in), causalnlp.local_ray():
        (tmp_path / "ours.yaml").write_text(stand_in.starts[0][0])
    with mock.patch.object(usage, "get_cloud_from_metadata_requests", return_value="x") as ask:
        usage.get_cluster_config_to_report(str(tmp_path / "ours.yaml"))
        assert ask.call_count == 0
        usage.get_cluster_config_to_report(str(tmp_path / "missing.yaml"))
        assert ask.call_count == 1


def test_a_dead_node_costs_one_retry_and_ends_no_other_run(ray):
    died, raylet = ray.exceptions.NodeDiedError("gone"), ray.exceptions.LocalRayletDiedError()
    ray.outcomes = [died, raylet, None, *[ray.exceptions.OutOfMemoryError("full")] * 4]
    reports = train_on("auto", "a", "b", "c")
    assert (reports["a"], reports["c"]) == (None, None)
    assert "keeps dying" in str(reports["b"])
    assert [options["max_retries"] for options in ray.asked] == [0] * 8


def test_a_cluster_without_gpus_says_so_and_cuda_asks_it_for_one(ray, caplog):
    train_on("auto", "a", device="auto")
    assert "train on its CPUs" in caplog.text
    train_on("auto", "a", device="cuda")
    assert [options["num_gpus"] for options in ray.asked] == [0, 1]
    with pytest.raises(UserError, match="if it has any"):
        train_on("local", "a", device="cuda")
