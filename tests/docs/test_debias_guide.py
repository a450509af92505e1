"""The commands and programs of docs/debias.md run as they stand, on a tiny encoder."""

import json
import re
import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import causalnlp

ROOT = Path(__file__).parents[2]


def test_from_a_csv_file_to_a_debiased_model(cli, encoders, monkeypatch):
    shutil.copytree(ROOT / "examples", "examples")
    debias, quick = causalnlp.debias, [f"backbone.model={encoders['bert']}", "train.epochs=1"]
    monkeypatch.setattr(causalnlp, "debias", lambda data, _=None, **kw: debias(data, quick, **kw))
    names, printed = {}, {}
    page = (ROOT / "docs/debias.md").read_text("utf-8")
    for language, block in re.findall(r"^```(sh|python)\n(.*?)^```", page, re.M | re.S):
        if language == "python":
            exec(block, names)
        for line in block.splitlines() if language == "sh" else ():
            code, printed[line], err = cli(*shlex.split(line)[1:])
            assert code == 0, err
    audit, command, *_ = printed
    assert printed[audit].splitlines()[-1].endswith(command)
    assert json.loads(Path("model/debias.json").read_bytes())["rows"] == {
        "train": 480,
        "dev": 160,
        "test": 160,
    }
    assert len(Path("answers.csv").read_text("utf-8").splitlines()) == 1 + 800

    registry = causalnlp.Registry([SimpleNamespace(register_debiasers=names["register_debiasers"])])
    done = debias("examples/comments.csv", quick, confounder="source", registry=registry)
    assert done.comparison.runs["group_dro"][0].recipe["interventions"][0]["eta"] == 0.1
