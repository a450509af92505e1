import gc
import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest
import torch
from huggingface_hub import hf_hub_download
from hypothesis import settings

import causalnlp
from benchmarks.results import SMALL_ENCODER
from causalnlp.testing import write_encoder
from causalnlp_cli.app import main
from tests import tiny
from tests.stand_ins import StandIns

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = os.environ.get("CAUSALNLP_SHARED") and Path(os.environ["CAUSALNLP_SHARED"]).resolve()


def skip_unless_ci(reason):
    """CI installs what the tests need, so there its absence is a failure."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def pytest_addoption(parser):
    parser.addoption("--require-gpu", action="store_true", help="stop if no GPU is visible")
    parser.addoption("--simulate-gpu", action="store_true", help="rehearse the CUDA tests")


def pytest_configure(config):
    if config.getoption("--require-gpu") and not torch.cuda.is_available():
        raise pytest.UsageError("no GPU is visible.")
    if "PYTEST_XDIST_WORKER" in os.environ:  # the workers already fill the cores
        os.environ["OMP_NUM_THREADS"] = "1"
        torch.set_num_threads(1)


def pytest_collection_finish():
    gc.freeze()  # the libraries' objects, which each full collection would otherwise walk
    gc.set_threshold(20_000)


def pytest_runtest_setup(item):
    has_gpu = torch.cuda.is_available() or item.config.getoption("--simulate-gpu")
    if item.get_closest_marker("cuda") and not has_gpu:
        pytest.skip("no NVIDIA GPU")


@pytest.fixture(scope="session", autouse=True)
def _no_waiting_for_the_disk():
    with mock.patch("os.fsync", lambda descriptor: None):
        yield


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("CAUSALNLP_DATA", str(tmp_path / "benchmark-files"))
    monkeypatch.setenv(
        "CAUSALNLP_CACHE", str(tmp_path_factory.getbasetemp() / "cache" / tmp_path.name)
    )


@pytest.fixture
def shared():
    if not (SHARED and SHARED.is_dir()):
        pytest.skip("CAUSALNLP_SHARED names no folder of benchmark files and published predictions")
    return SHARED


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    return {f: write_encoder(tmp_path_factory.mktemp(f), f) for f in tiny.FAMILIES}


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory, encoders):
    return StandIns(tmp_path_factory.mktemp("stand-ins"), encoders["bert"])


@pytest.fixture(scope="session")
def quick(tmp_path_factory, encoders):
    """Overrides for a run of a second. No count divides evenly by a batch or by two."""
    folder = tmp_path_factory.mktemp("data")
    files = {
        f"data.{split}": str(tiny.write_rows(folder / f"{split}.jsonl", tiny.sample(split)[:rows]))
        for split, rows in (("train", 33), ("dev", 9), ("test", 25))
    }
    schedule = {"train.epochs": 2, "train.batch_size": 8, "train.lr": 0.003}
    schedule["train.precision"] = "fp32"  # so that every processor computes alike
    return {**files, "backbone.model": str(encoders["bert"]), **schedule, "device": "cpu"}


@pytest.fixture(scope="session")
def words(quick):
    """The same, for a command line."""
    return [f"{key}={value}" for key, value in quick.items()]


@pytest.fixture(scope="session")
def train(quick):
    def run(recipe="bert", overrides=None, **options):
        defaults = {"out": "run", "registry": tiny.REGISTRY, "progress": False}
        settings = quick | (overrides or {})
        if "backbone" in settings and "backbone.model" not in overrides:
            del settings["backbone.model"]
        return causalnlp.run(recipe, settings, **defaults | options)

    return run


@pytest.fixture(scope="session")
def finished(tmp_path_factory, train):
    """A DINER run that no test changes."""
    return train("diner", out=tmp_path_factory.mktemp("finished"))


class Result(NamedTuple):
    code: int
    out: str
    err: str

    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return Result(stop.value.code, *capsys.readouterr())

    return call


@pytest.fixture
def browser():
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (binary and driver):
        skip_unless_ci("chromium and chromedriver are not on the PATH")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = binary
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    for flag in [*flags.split(), "disable-component-update", "disable-sync"]:
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture(scope="session")
def small_encoder():
    """Skips the test if the real small encoder cannot be downloaded, and for no other cause."""
    try:
        for file in ("config.json", "tokenizer.json", "model.safetensors"):
            hf_hub_download(SMALL_ENCODER, file)
    except OSError as error:
        skip_unless_ci(f"the small encoder cannot be downloaded ({type(error).__name__})")
