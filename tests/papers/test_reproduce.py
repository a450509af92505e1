import csv
from pathlib import Path

import pytest

import causalnlp
from causalnlp.papers.paper_file import read_paper
from causalnlp.papers.published import figures_by_recipe
from tests import tiny

RESULTS = Path(__file__).parents[2] / "results"
PAPER = """
description: A stranger's paper.
source: Doe 2020
tables:
  1:
    title: Two models.
    columns:
      - {title: Acc., data: sample, score: accuracy}
      - {title: drop, data: sample, score: original, less: accuracy}
    rows:
      - {name: Plain, recipe: bert, published: [50, 1.5]}
      - {name: Edited, recipe: robust_edits, published: [60, null]}
      - {name: Theirs & more, published: [70, 2]}
  2:
    title: Nothing of ours.
    columns: [{title: ARS, score: ars}]
    rows: [{name: Theirs, data: sample, published: [1]}]
"""


def with_paper(text=PAPER):
    Path("doe.yaml").write_text(text)
    return tiny.registry_with(papers={"doe": Path("doe.yaml").resolve()})


def test_a_strangers_paper_is_trained_once_and_then_read_from_its_folder(quick, capsys):
    options = {"registry": with_paper(), "overrides": quick}
    found = causalnlp.reproduce("doe", seeds=2, out="mine", **options)
    said = capsys.readouterr().err
    assert 0 < said.index("2 of 2 runs are still to be trained, in a minute") < said.index("epoch")
    tests = [causalnlp.Run.open(p).metrics["test"] for p in Path("mine/sample").glob("*/seed-*")]
    first, second = (test["accuracy"] for test in tests)
    original = sum(test["variants"]["original"]["accuracy"] for test in tests) / 2
    accuracy, drop = found.to_dict()["cells"][:2]
    assert accuracy["mean"] == pytest.approx((first + second) / 2)
    assert accuracy["sd"] == pytest.approx(abs(first - second) / 2**0.5)
    assert drop["mean"] == pytest.approx(original - accuracy["mean"])
    ((header, plain, *others),) = found.tables()
    assert header == ["Table 1", "seeds", "Acc.", "drop"]
    assert plain[:2] == ["Plain", "2"] and plain[2].endswith(" (50.00)")
    assert others == [
        ["Edited", "not run", "- (60.00)", "-"],
        ["Theirs & more", "not run", "- (70.00)", "- (2.00)"],
    ]
    notes = " ".join(found.footnotes())
    assert "robust_edits on sample was not run" in notes and "Table 2 has no run" in notes
    assert "train.epochs=2" in notes and r"Theirs \& more" in found.to_latex()

    Path("mine").rename("moved")
    assert causalnlp.reproduce("doe", 1, results="moved", **options).tables() == found.tables()
    with pytest.raises(causalnlp.UserError, match="has no run of these tables"):
        other = options | {"overrides": quick | {"train.lr": 0.1}}
        causalnlp.reproduce("doe", results="moved", **other)


def test_the_committed_runs_fill_diners_tables(cli):
    cells = cli("reproduce", "diner", 2, "--from", RESULTS, "--json", "--table", "t.md").json()
    runs = [causalnlp.Run.open(p) for p in (RESULTS / "laptop/roberta-paper").iterdir()]
    ours = sum(run.metrics["test"]["variants"]["revtgt"]["accuracy"] for run in runs) / len(runs)
    first = cells["cells"][0]
    assert (first["mean"], first["published"]) == (pytest.approx(ours), 62.45)
    assert Path("t.md").read_text().startswith("| Table 2 | seeds | RevTgt | RevNon |")
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["dinner"], "unknown paper 'dinner'. Did you mean 'diner'"),
        (["diner", 9], "no table '9'"),
        (["diner", "data=cebab"], "no run on 'cebab'"),
        (["diner", 2, "--from", "nowhere"], "nowhere"),
        (["diner", 2, "--from", RESULTS, "--seeds", 3], "trains nothing"),
    ],
)
def test_mistakes_get_a_message(cli, words, message):
    result = cli("reproduce", *words)
    assert result.code == 2 and message in result.err


def test_a_row_with_too_few_figures_names_its_file():
    with pytest.raises(causalnlp.UserError, match=r"doe\.yaml.*'Plain' needs a figure"):
        read_paper("doe", with_paper(PAPER.replace("[50, 1.5]", "[50]")))


def test_shipped_papers_name_shipped_recipes():
    papers = [read_paper(name, tiny.REGISTRY) for name in tiny.REGISTRY.names("paper")]
    rows = [row for paper in papers for table in paper.tables.values() for row in table.rows]
    named = {name for row in rows for name in (row.recipe, *row.also) if name}
    assert {"diner", "senta"} <= named <= set(tiny.REGISTRY.names("recipe"))


def test_declared_figures_agree_with_a_separate_transcription(shared):
    names = {"DINER-BERT": "diner", "RoBERTa": "roberta", "BERT-SENTA": "senta", "GCN": "gcn"}
    with (shared / "published.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["system"] in names]
    assert len(rows) == 8
    for row in rows:
        row["original"] = row["original_accuracy"]
        wanted = {k: float(row[k]) for k in ("accuracy", "macro_f1", "ars", "original") if row[k]}
        found = figures_by_recipe(row["domain"], tiny.REGISTRY)[names[row["system"]]]
        assert wanted.items() <= found.items()
