import csv
import io
import json
import subprocess
import sys
from itertools import count, islice
from pathlib import Path

import openpyxl
import pandas
import pytest

from causalnlp import UserError
from tests import tiny

AWKWARD = ["=1+1", "@sum", "- tea", "</s> [SEP] <script>", "50% & _x0041_", "#N/A", "屏 幕\u00a0🙂"]


@pytest.fixture(scope="module")
def model(finished):
    return finished.load()


def test_rows_are_read_only_as_far_as_results_are_wanted(model):
    numbers = count()
    endless = ({"text": "tea", "aspect": "tea", "n": n} for n in numbers)
    assert [row["n"] for row in islice(model.stream(endless), 300)] == list(range(300))
    assert next(numbers) == 512


def test_a_users_column_is_never_overwritten(model):
    (row,) = model.predict({"text": "a", "aspect": "a", "label": "", "prediction": "mine"})
    assert (row["input_prediction"], row["label"]) == ("mine", "")
    assert row["prediction"] in tiny.LABELS


def test_an_aspect_inside_a_word_and_a_list_of_aspects_get_predictions(model):
    text = "Lovely staff but slowservice."
    one, *two = model.predict(
        [
            {"text": text, "aspect": "service", "start": 21, "end": 28},
            {"text": text, "aspect": ["staff", "service"]},
        ]
    )
    assert [row["aspect"] for row in two] == ["staff", "service"]
    assert one["probabilities"] == pytest.approx(two[1]["probabilities"])


def test_a_list_of_aspects_gives_a_result_for_each_mention(cli, finished, model):
    Path("new.csv").write_text('Review,shop\n"Menu, wine list, menu",1\nSteam,2\ntea,3\n')
    _, out, err = cli("predict", finished.folder, "new.csv", "--aspect", "wine list", "menu", "tea")
    rows = list(map(json.loads, out.splitlines()))
    assert [(row["shop"], row["aspect"], row["start"]) for row in rows] == [
        ("1", "menu", 0),
        ("1", "wine list", 6),
        ("1", "menu", 17),
        ("3", "tea", 0),
    ]
    assert "no aspect of the list is mentioned in line 3" in err
    assert model.predict(rows[2])[0]["probabilities"] == pytest.approx(rows[2]["probabilities"])


def test_a_bad_row_stops_with_its_number_or_gets_an_entry(cli, finished):
    Path("new.csv").write_text("text,aspect\na,a\nb,\nc,c\n")
    code, out, err = cli("predict", finished.folder, "new.csv")
    assert (code, len(out.splitlines())) == (2, 1)
    assert "new.csv, line 3: 'aspect' is empty. To give bad rows an error entry" in err
    Path("out.csv").write_text("earlier")
    assert cli("predict", finished.folder, "new.csv", "--out", "out.csv").code == 2
    assert Path("out.csv").read_text() == "earlier"
    code, out, _ = cli("predict", finished.folder, "new.csv", "--keep-going")
    rows = list(map(json.loads, out.splitlines()))
    assert [(row["text"], bool(row["prediction"]), row["error"]) for row in rows] == [
        ("a", True, None),
        ("b", False, "line 3: 'aspect' is empty."),
        ("c", True, None),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["new.csv", "--out", "new.csv"], "is the input"),
        (["new.csv", "--out", "a.pdf"], "must end in"),
        (["new.csv", "data.encodng=x"], "Did you mean 'encoding'"),
        (["absent.csv"], "no such file"),
        (["new.csv", "other.csv"], "either one file"),
        (["new.csv", "--keep-goin"], "not a flag"),
    ],
)
def test_mistakes_are_found_before_the_model_loads(cli, arguments, message):
    Path("new.csv").write_text("text,aspect\na,a\n")
    code, _, err = cli("predict", "no-model", *arguments)
    assert (code, message in err) == (2, True)


def test_a_file_in_which_no_row_can_be_read_is_an_error(model):
    with pytest.raises(UserError, match=r"'aspect' is missing.*No row could be read"):
        model.predict([{"text": "a"}], keep_going=True)


@pytest.mark.parametrize("content", ["text,aspect\né,é\n", '{"text": "é", "aspect": "é"}\n'])
def test_standard_input_is_read(cli, finished, monkeypatch, content):
    stream = io.TextIOWrapper(io.BufferedReader(io.BytesIO(content.encode())), "ascii")
    monkeypatch.setattr(sys, "stdin", stream)
    assert cli("predict", finished.folder, "-").json()["text"] == "é"


def test_no_text_becomes_a_formula_in_a_table(model):
    rows = [{"text": text, "aspect": text, "=n": n} for n, text in enumerate(AWKWARD)]
    for suffix in ("csv", "xlsx", "parquet", "jsonl"):
        model.write(rows, out=f"out.{suffix}")
    expected = model.predict(rows)
    assert tiny.read_rows(Path("out.jsonl")) == expected
    table = pandas.read_parquet("out.parquet")
    assert (list(table["text"]), list(table["=n"])) == (AWKWARD, list(range(len(rows))))
    assert list(table["probability_neutral"]) == [r["probabilities"]["neutral"] for r in expected]
    with Path("out.csv").open(encoding="utf-8", newline="") as file:
        header, *lines = csv.reader(file)
    assert header[2] == "'=n"
    assert [line[0] for line in lines] == ["'=1+1", "'@sum", "'- tea", *AWKWARD[3:]]
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert {cell.data_type for line in sheet for cell in line} == {"s", "n"}
    assert [row["text"] for row in model.predict("out.xlsx")] == AWKWARD


@pytest.mark.slow
def test_a_moved_model_predicts_offline_in_an_ascii_locale(train, monkeypatch):
    run, rows = train("robust"), [{"text": text, "aspect": text} for text in AWKWARD]
    expected = run.load().predict(rows)
    moved = (run.folder / "model").rename("moved")
    settings = {"HF_HUB_OFFLINE": "1", "HF_HOME": "empty", "LC_ALL": "C", "PYTHONUTF8": "0"}
    for name, value in (settings | {"PYTHONCOERCECLOCALE": "0"}).items():
        monkeypatch.setenv(name, value)
    lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()
    command = [sys.executable, "-m", "causalnlp_cli", "predict", moved, "--device", "cpu"]
    done = subprocess.run(command, input=lines, capture_output=True, check=True)
    assert list(map(json.loads, done.stdout.splitlines())) == expected


@pytest.mark.parametrize("labels", ["ab", "abcde"])
def test_the_head_is_sized_from_the_data(train, labels):
    rows = [{"text": f"{n} tea", "aspect": "tea", "label": x} for n, x in enumerate(labels)]
    run = train("diner", {"data.train": rows, "data.dev": None, "data.test": None})
    assert list(run.load().predict(rows)[0]["probabilities"]) == list(labels)
    assert "not calibrated" in (run.folder / "model/README.md").read_text("utf-8")


def test_run_says_that_labels_are_missing(train):
    with pytest.raises(UserError, match="labels are missing"):
        train("bert", {"data.train": [{"text": "a", "aspect": "a"}]})


def test_the_card_has_the_recipe_data_labels_and_scores(finished):
    card = (finished.folder / "model/README.md").read_text("utf-8")
    assert f"| ARS | - | {finished.metrics['test']['ars']:.1f} (" in card
    for part in ("name: context_tde", "| train.jsonl |", "| rows | 33 | 9 | 25 |", "label neutral"):
        assert part in card
