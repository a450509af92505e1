"""Users' control codes reach no terminal and no table, and a full disk is no crash."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import tiny
from tests.data.reading import saved

CODES = "\x1b[2J\x9b2J\x07\u202e"


def is_clean(text):
    return set("\x1b\x9b\x07\u202e").isdisjoint(text)


def test_control_codes_in_data_are_spelt_out(cli, finished):
    row = {"id": f"i{CODES}", "aspect": f"tea{CODES}", "prediction": f"other{CODES}"}
    rows = [row | {"text": f"tea {n % 6}", "label": f"{n % 2}{CODES}"} for n in range(12)]
    saved("a.jsonl", rows)
    for command in (
        ["audit", "a.jsonl"],
        ["audit", "a.jsonl", "--json"],
        ["score", "a.jsonl"],
        ["inspect", "a.jsonl", f"data.labels.x{CODES}=y"],
        ["evaluate", finished.folder, "a.jsonl"],
        ["predict", finished.folder, "a.jsonl"],
    ):
        _, out, err = cli(*command)
        assert is_clean(out + err)
        assert "\\u001b[2J" in out + err
    assert json.loads(out.splitlines()[0])["id"] == row["id"]
    code, out, err = cli("explain", finished.folder, "--text", f"a {CODES} tea", "--aspect", "tea")
    assert (code, is_clean(out + err)) == (0, True)


def test_control_codes_in_a_runs_name_reach_no_table(cli, finished):
    shutil.copytree(finished.folder, f"a{CODES}")
    tables = [f"table.{suffix}" for suffix in ("md", "csv", "tex")]
    code, out, err = cli("compare", f"./a{CODES}", *(f"--table={name}" for name in tables))
    assert (code, "u001b" in out) == (0, True)
    tables.append(err.partition("The report is in ")[2].strip())
    assert all(map(is_clean, [out, err, *(Path(name).read_text("utf-8") for name in tables)]))


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("words", [["--help"], ["inspect", "a.jsonl"], ["plugins", "--json"]])
def test_standard_output_on_a_full_disk(words):
    saved("a.jsonl", tiny.sample("dev"))
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "causalnlp_cli", *words]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.stderr == "error: cannot write the output (No space left on device).\n"
    assert done.returncode == 2
