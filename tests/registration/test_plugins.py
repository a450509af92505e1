"""Plugins as a stranger brings them: an installed distribution, or one file."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import causalnlp
from causalnlp import Registry, UserError, testing

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "focal"
IDEA = """
from causalnlp import Intervention, hookimpl

class Halved(Intervention):
    def prediction(self, logits, outputs):
        return logits / 2

@hookimpl
def register_interventions(register):
    register("halved", Halved)
"""


@pytest.mark.slow
def test_the_example_is_built_installed_found_checked_and_compared(cli, words, monkeypatch):
    install = ["pip", "install", "--no-deps", "--no-build-isolation", "--no-index", "--target"]
    subprocess.run([sys.executable, "-m", *install, "site", EXAMPLE], check=True)
    with monkeypatch.context() as installed:
        installed.syspath_prepend(Path("site").resolve())
        assert re.search(r"debiased_focal +causalnlp-focal ", cli("plugins").out)
        own_tests = {}
        exec((EXAMPLE / "test_focal.py").read_text("utf-8"), own_tests)
        assert [test() for name, test in own_tests.items() if name[:5] == "test_"] == [None] * 2
        focal, bert = cli("compare", "focal", "bert", *words, "--json").json()["rows"]
    said = (Path(row["runs"][0], "predictions.jsonl").read_bytes() for row in (focal, bert))
    assert len(set(said)) == 2
    with pytest.raises(UserError, match="Install the distribution 'causalnlp-focal'"):
        causalnlp.load(focal["runs"][0])


def test_a_file_is_a_plugin_only_where_the_user_names_it(cli, words):
    Path("my_idea.py").write_text(IDEA)
    run = ["run", "bert", *words, "interventions=[halved]", "--out", "run"]
    assert "unknown intervention 'halved'" in cli(*run).err
    assert cli(*run, "--plugin", "my_idea.py").code == 0
    predict = ["predict", "run", "--text", "a", "--aspect", "a"]
    assert "Give its plugin 'my_idea.py' with --plugin" in cli(*predict).err
    assert cli(*predict, "--plugin", "my_idea.py").code == 0
    assert "unknown intervention" in cli("recipes", "bert", "interventions=[my_idea.py]").err


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "no such Python file"),
        ("\nimport absent", "my_idea.py, line 2: ModuleNotFoundError"),
        ("def", "SyntaxError"),
        (IDEA.replace("@hookimpl", ""), "no function marked with @hookimpl"),
        (IDEA.replace("interventions", "intervention"), "Did you mean 'register_interventions'"),
    ],
)
def test_a_faulty_file_is_named(cli, source, message):
    if source:
        Path("my_idea.py").write_text(source)
    code, _, err = cli("plugins", "--plugin", "my_idea.py")
    assert (code, message in err) == (2, True)


def test_plugins_reports_a_failed_import_and_a_clash(cli, monkeypatch):
    record = Path("site/broken-1.dist-info")
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[causalnlp]\nbroken = absent_module\n")
    monkeypatch.syspath_prepend(record.parent.resolve())
    Path("my_idea.py").write_text(IDEA.replace('"halved"', '"ipw"'))
    code, _, err = cli("plugins", "--plugin", "my_idea.py")
    assert code == 0
    assert "'absent_module' failed to load (ModuleNotFoundError" in err
    assert "'causalnlp.builtin' and 'my_idea.py' each register the intervention 'ipw'" in err
    assert cli("recipes", "diner").code == 0


def test_the_references_examples_work():
    page = (ROOT / "docs" / "hooks.md").read_text("utf-8")
    Path("examples.py").write_text(
        "\n".join(re.findall(r"^```python\n(.*?)^```", page, re.M | re.S))
    )
    registry = Registry(["examples.py"])
    for kind, name in (
        ("intervention", "cosine"),
        ("backbone", "bag_of_words"),
        ("fusion", "weighted_sum"),
        ("task", "stance"),
    ):
        assert set(testing.check(kind, name, registry=registry).values()) == {"passed"}
    Path("a.bars").write_text("Cold soup | soup | bad\n")
    assert causalnlp.inspect("a.bars", registry=registry)["labels"] == {"bad": 1}


COMMANDS = """
from causalnlp import UserError, hookimpl

def shout(word: str, times: int = 1):
    "Say a word loudly."
    if times < 1:
        raise UserError("times must be positive.")
    print(word.upper() * times)

def where(plugins: Annotated[list[str], typer.Option("--plugin")]):
    print(*plugins)

def broken(value: "Undefined"):
    pass

@hookimpl
def register_commands(register):
    for name, command in dict(shout=shout, where=where, broken=broken, score=shout).items():
        register(name, command)
"""


def test_a_plugin_brings_commands(cli):
    Path("mine.py").write_text(f"from typing import Annotated\nimport typer\n{COMMANDS}")
    assert cli("shout", "hi", "--times", "2", "--plugin", "mine.py").out == "HIHI\n"
    assert cli("shout", "hi", "--times", "0", "--plugin", "mine.py").code == 2
    assert cli("where", "--plugin", "mine.py").out == "mine.py\n"
    code, out, err = cli("--help", "--plugin", "mine.py")
    assert code == 0 and re.search(r"shout +Say a word loudly", out)
    assert "'broken' is left out" in err and "'score' is left out: a built-in" in err
    assert re.search(r"command +shout", cli("plugins", "--plugin", "mine.py").out)
