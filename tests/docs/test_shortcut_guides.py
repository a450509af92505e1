"""The commands of the pages on auditing, stress-testing and plugins run as they stand."""

import re
import shlex
import sys
from pathlib import Path

import pytest

import causalnlp
from causalnlp.output.writers import write_rows
from tests import tiny
from tests.tiny_classifiers import write_classifier

DOCS = Path(__file__).parents[2] / "docs"


def follow(page, cli):
    """Run a page's blocks, and return what its commands printed."""
    printed, text = [], (DOCS / page).read_text("utf-8")
    for language, block in re.findall(r"^```(sh|python)\n(.*?)^```", text, re.M | re.S):
        for _, *words in map(shlex.split, block.splitlines() if language == "sh" else ()):
            code, out, err = cli(*words)
            assert code == 0, err
            printed.append(out + err)
        if language == "python" and page != "plugins.md":  # whose blocks are files of a package
            exec(block, {})
    return printed


def reviews(split, count):
    rows = [row for row in tiny.sample(split) if row["label"] != "neutral"][:count]
    ending = " Mary loved her Italian film."
    return [{"Sentiment": row["label"].title(), "Text": row["text"] + ending} for row in rows]


def test_stress_testing_a_hub_classifier(cli):
    # A folder of the same name stands in for the Hub.
    name = Path("distilbert/distilbert-base-uncased-finetuned-sst-2-english")
    write_classifier(name, labels=("NEGATIVE", "POSITIVE"))
    write_rows(Path("test.csv"), reviews("dev", 10))
    write_rows(Path("train.csv"), reviews("train", 30))
    _, before, *_, after = follow("stress-test.md", cli)
    variants = ("typos", "names", "identity", "gender", "unrelated", "insert")
    assert all(f"flipped_by_{variant}" in before for variant in variants)
    assert "10 groups" in before and "flatter" not in before and "flatter" in after
    assert causalnlp.inspect("own.csv")["examples"] == 30
    assert len(Path("answers.csv").read_text("utf-8").splitlines()) == 1 + 70


def test_auditing(cli):
    for file, genre_tells in (("train.tsv", True), ("test_paired.tsv", False)):
        lines = [
            f"{('Positive', 'Negative')[n % 2]}\tFilm {n} is "
            + ("horror" if (n if genre_tells else n // 2) % 2 else f"genre{n}")
            for n in range(80)
        ]
        Path(file).write_text("\n".join(["Sentiment\tText", *lines]), "utf-8")
    (printed,) = follow("audit.md", cli)
    assert "causalnlp debias train.tsv --words horror --out model" in printed


@pytest.mark.slow
def test_starting_a_plugin(cli, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert "The recipe 'my_idea' passes." in follow("plugins.md", cli)[-1]
    for name in [name for name in sys.modules if name.startswith("causalnlp_my_idea")]:
        del sys.modules[name]
