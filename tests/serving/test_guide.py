"""The programs of docs/serving.md, with a tiny model in place of `reviews_en`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas
import pytest
from pandas.testing import assert_frame_equal

from tests import tiny
from tests.inference.by_words import ByWords

ROOT = Path(__file__).parents[2]


def program(heading):
    page = (ROOT / "docs" / "serving.md").read_text("utf-8")
    return re.search(rf"^## {heading}\n.*?^```python\n(.*?)^```", page, re.M | re.S)[1]


def test_frames(monkeypatch):
    monkeypatch.setattr("causalnlp.load", lambda name: ByWords(finds_mentions=True))
    Path("examples").mkdir()
    Path("examples/reviews.csv").write_text("product,review\nMug,tea and soup\nCup,Hm\n")
    exec(program("Frames"), names := {})
    assert list(names["results"]["product"]) == ["Mug", "Mug", "Cup"]


@pytest.mark.slow
def test_ray_data_scores_a_parquet_folder_with_two_workers(finished, tmp_path):
    pytest.importorskip("ray")
    shutil.copytree(finished.folder / "model", "reviews_en")
    rows = pandas.DataFrame(tiny.sample("dev"))[["text", "aspect"]].assign(n=range(45))
    rows.loc[7, "text"] = None
    Path("reviews").mkdir()
    for start in range(0, 45, 15):
        rows[start : start + 15].to_parquet(f"reviews/{start}.parquet", index=False)
    # Even with its statistics off, Ray asks cloud metadata addresses unless it finds this file.
    Path("ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    local = {"HOME": str(tmp_path), "RAY_USAGE_STATS_ENABLED": "0", "RAY_ADDRESS": "local"}
    local["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system: use only the loopback address
    sign_in = f"os.mkdir(f'{tmp_path}/worker-{{os.getpid()}}'); "
    watched = program("Ray Data").replace("self.model = ", f"{sign_in}self.model = ")
    watched = watched.replace("batch_size=256", "batch_size=5")  # so that there are several tasks
    command = [sys.executable, "-c", f"import os\n{watched}"]
    subprocess.run(command, env=os.environ | local, check=True, timeout=600)
    assert len(list(tmp_path.glob("worker-*"))) == 2
    scored = pandas.read_parquet("scored").sort_values("n", ignore_index=True)
    expected = finished.load().predict_frame(rows, keep_going=True)
    assert scored["error"].notna().tolist() == [n == 7 for n in range(45)]
    assert_frame_equal(
        scored.drop(columns="error").convert_dtypes(),
        expected.drop(columns="error").convert_dtypes(),
        check_dtype=False,
        atol=1e-5,
    )
