"""The guides' commands and programs run as they stand, on the sample and a tiny encoder."""

import inspect
import json
import re
import shlex
import shutil
import socket
from pathlib import Path

import pytest

import causalnlp
from benchmarks import pages
from causalnlp import toolkit
from causalnlp.output.writers import write_rows
from causalnlp.serving import server
from tests import tiny
from tests.releases import documented

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def follow(cli, encoders):
    def run(page, *overrides):
        names, text = {}, (DOCS / page).read_text("utf-8").replace("audit laptop", "audit sample")
        for language, block in re.findall(r"^```(sh|python)\n(.*?)^```", text, re.M | re.S):
            if language == "python":
                exec(block, names)
                continue
            for program, *words in map(shlex.split, block.splitlines()):
                if words[0] in ("run", "compare", "sweep") and words[1] != "adapt":
                    words += [f"backbone.model={encoders['bert']}", "train.epochs=1", *overrides]
                elif words[0] == "run":
                    words += overrides
                code, _, err = cli(*words)
                assert (program, code) == ("causalnlp", 0), err
        return names

    return run


@pytest.mark.slow
def test_your_own_data(follow):
    def table(split, *columns):
        names = dict(zip(("text", "aspect", "label"), columns, strict=False))
        return [{to: row[name] for name, to in names.items()} for row in tiny.sample(split)]

    write_rows(Path("reviews.xlsx"), table("train", "Review", "Aspect", "Sentiment"))
    write_rows(Path("new_reviews.csv"), table("dev", "Review", "Aspect"))
    write_rows(Path("only_texts.csv"), table("dev", "Review"))
    classify = follow("own-data.md")["classify"]
    assert len(Path("answers.csv").read_text("utf-8").splitlines()) == 1 + 45
    for row in causalnlp.load("model/onnx-int8").predict("only_texts.csv", aspect="service")[:3]:
        served = classify(row["Review"], row["start"], row["end"])
        assert served == pytest.approx(row["probabilities"], abs=0.01)
    assert served


def test_finding_and_removing_shortcuts(follow):
    Path("dev.json").write_text(json.dumps(tiny.sample("dev")), "utf-8")
    follow("robust.md", "data=sample")
    assert causalnlp.load("guide").evaluate("harder.jsonl")["groups"] == 45


def test_from_the_paper_to_its_table(follow):
    Path("results").symlink_to(DOCS.parent / "results")
    follow("papers.md", "data=sample")
    assert "DINER (RoBERTa) &" in Path("table1.tex").read_text("utf-8")
    assert Path("diner.svg").read_text("utf-8") == (DOCS / "diner.svg").read_text("utf-8")


def test_finding_the_worst_slice(follow):
    kept = ("text", "aspect", "label", "Source")
    write_rows(Path("rated.csv"), [{k: row[k] for k in kept} for row in tiny.sourced("train", 120)])
    follow("slices.md")
    assert "Δ worst slice" in Path("slices.md").read_text("utf-8")
    assert "source: b, label: positive" in Path("slices.md").read_text("utf-8")
    assert causalnlp.run("tuned/best.yaml", ["train.epochs=0"]).metrics["test"]["worst_slice"]


@pytest.mark.slow
def test_from_raw_reviews_to_a_service(follow, small_encoder, monkeypatch):
    uvicorn, testclient = map(pytest.importorskip, ("uvicorn", "fastapi.testclient"))
    shutil.copytree(DOCS.parent / "examples", "examples")
    answers = []

    def ask_once(running, sockets):
        with testclient.TestClient(running.config.app, base_url="http://127.0.0.1") as client:
            answers.append(client.post("/predict", json={"text": "The lid leaks."}).json())

    monkeypatch.setattr(uvicorn.Server, "run", ask_once)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr(server, "bound_socket", lambda host, _: socket.create_server((host, 0)))
    follow("few-labels.md", "train.epochs=1", "train.min_steps=0")
    assert causalnlp.Run.open("mine").metrics["cross_validation"]["examples"] == 50
    said = answers[0]["results"][0]
    assert (said["aspect"], said["prediction"]) == ("lid", "negative")


@pytest.mark.slow
def test_choosing_what_to_label(follow, small_encoder):
    shutil.copytree(DOCS.parent / "examples", "examples")
    rows = follow("labelling.md", "data.folds=null", "train.epochs=0")["rows"]
    assert len(rows) == 5
    assert causalnlp.inspect("round_2.xlsx")["examples"] == 50


@pytest.mark.parametrize("page", pages.PAGES, ids=lambda page: page.name)
def test_generated_parts_are_current_and_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    assert text == pages.filled(page), "run `make docs`"
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("file", pages.CHARTS, ids=lambda file: file.name)
def test_charts_are_current(file):
    assert file.read_text("utf-8") == pages.CHARTS[file](), "run `make docs`"


@pytest.mark.slow
def test_analysing_reviews_with_the_shipped_model(follow, small_encoder):
    shutil.copytree(DOCS.parent / "examples", "examples")
    findings = follow("analyse.md")["findings"]
    assert {"lid", "handle", "price", "design"} <= {theme["name"] for theme in findings.themes}
    assert "Complaints about delivery are rising" in Path("findings/report.html").read_text("utf-8")
    follow("extraction.md")
    said = causalnlp.load("reviews_en").predict(text="Tasty burgers, soggy fries")
    assert [(r["aspect"], r["prediction"]) for r in said] == [
        ("burgers", "positive"),
        ("fries", "negative"),
    ]


def test_the_simulated_gpu(follow):
    assert follow("gpu.md")["total"] == 3


def test_every_public_function_class_and_method_has_a_docstring():
    public = [getattr(m, name) for m in (causalnlp, causalnlp.testing) for name in m.__all__]
    ours = [each for each in public if documented.is_ours(each)]
    for cls in filter(inspect.isclass, list(ours)):
        ours += filter(documented.is_ours, documented.members(cls).values())
    ours += filter(documented.is_ours, (getattr(toolkit, name) for name in toolkit.__all__))
    made_up = re.compile(r"\w+\(.*\)")  # as dataclasses and named tuples do
    assert [e for e in ours if not e.__doc__ or made_up.fullmatch(e.__doc__)] == []


def test_the_example_function_and_adviser_work():
    blocks = re.findall(
        r"^```python\n(.*?)^```", (DOCS / "hooks.md").read_text("utf-8"), re.M | re.S
    )
    Path("my_idea.py").write_text("\n".join(blocks), "utf-8")
    registry = causalnlp.Registry(["my_idea.py"])
    run = DOCS.parent / "results/laptop/diner-paper/seed-0"
    assert registry.get("function", "accuracy_of")(run) == pytest.approx(69.7, abs=0.05)
    rows = [{**row, "text": f"{row['text']} {n}"} for n, row in enumerate(tiny.sample("dev"))]
    write_rows(Path("mine.csv"), rows)
    advice = causalnlp.audit("mine.csv", registry=registry)["advice"]
    assert "To give more weight to the hard rows: causalnlp run focal data.train=mine.csv" in advice
