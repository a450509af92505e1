"""Every format gives back what was written in it, and no file gives a traceback."""

import contextlib
import csv
import json
import socket
from pathlib import Path
from xml.etree import ElementTree

import datasets
import openpyxl
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causalnlp
from causalnlp import UserError
from causalnlp.data.cell_values import is_empty
from causalnlp.data.parser import read_examples
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.output.writers import write_rows
from causalnlp.recipes.layers import reading_options
from tests import tiny

ROWS = [
    {"text": "Café menu, menu", "aspect": "menu", "label": "negative", "start": 11, "end": 15},
    {"text": "=NA is 007", "aspect": "NA", "label": "positive", "start": 1, "end": 3},
]


def read(source, *options, split=None):
    found = read_examples(source, ASPECT_SENTIMENT, tiny.REGISTRY, reading_options(options), split)
    return [{**e.fields, "label": e.label, "start": e.span.start, "end": e.span.end} for e in found]


def delimited(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=",\t"[path.suffix == ".tsv"])
        writer.writeheader()
        writer.writerows(rows)


def semeval(path, rows):
    root = ElementTree.Element("sentences")
    for row in rows:
        sentence = ElementTree.SubElement(root, "sentence")
        ElementTree.SubElement(sentence, "text").text = row["text"]
        given = {"term": row["aspect"], "polarity": row["label"]}
        given |= {"from": str(row["start"]), "to": str(row["end"])}
        ElementTree.SubElement(sentence, "aspectTerm", given)
    ElementTree.ElementTree(root).write(path, "utf-8")


def three_lines(path, rows):
    records = (
        f"{r['text'][: r['start']]}$T${r['text'][r['end'] :]}\n{r['aspect']}\n{r['label']}\n"
        for r in rows
    )
    path.write_text("".join(records), "utf-8")


WRITERS = {
    "a.csv": delimited,
    "a.tsv": delimited,
    "a.jsonl": write_rows,
    "a.xlsx": write_rows,
    "a.parquet": write_rows,
    "list.json": lambda path, rows: path.write_text(json.dumps(rows, indent=1)),
    "arts.json": lambda path, rows: path.write_text(json.dumps(dict(enumerate(rows)))),
    "columns.json": lambda path, rows: pandas.DataFrame(rows).to_json(path),
    "a.xml": semeval,
    "a.seg": three_lines,
    "a.txt": three_lines,
}


@st.composite
def rows_of(draw, name):
    """XML holds no control codes, and a three-line record no line breaks or outer spaces."""
    plain = name.endswith((".xml", ".seg", ".txt"))
    letters = st.characters(codec="utf-8", exclude_categories=["Cc", "Cn"] if plain else [])
    text = st.text(letters | st.sampled_from(" ,;\"'=<&_"), max_size=12)
    word = text.map(str.strip).filter(lambda word: not is_empty(word))
    parts = st.tuples(text, word, text, st.sampled_from(["good", "bad"]))
    return [
        {
            "text": a + term + b,
            "aspect": term,
            "label": label,
            "start": len(a),
            "end": len(a + term),
        }
        for left, term, right, label in draw(st.lists(parts, min_size=1, max_size=3))
        for a, b in [(left.lstrip(), right.rstrip()) if plain else (left, right)]
    ]


@pytest.mark.parametrize("name", WRITERS)
@given(data=st.data())
def test_examples_read_back_the_same(tmp_path_factory, name, data):
    rows, path = data.draw(rows_of(name)), tmp_path_factory.getbasetemp() / name
    WRITERS[name](path, rows)
    assert read(path) == rows


@pytest.mark.parametrize("name", WRITERS)
@given(
    noise=st.binary(max_size=60), place=st.floats(0, 1), lost=st.integers(0, 9), only=st.booleans()
)
def test_any_bytes_give_examples_or_our_error(tmp_path_factory, name, noise, place, lost, only):
    path = tmp_path_factory.getbasetemp() / name
    WRITERS[name](path, ROWS)
    whole = path.read_bytes()
    cut = int(place * len(whole))
    path.write_bytes(noise if only else whole[:cut] + noise + whole[cut + lost :])
    with contextlib.suppress(UserError):
        assert causalnlp.inspect(path, registry=tiny.REGISTRY)["examples"] > 0


def test_python_objects_are_read_and_class_numbers_get_their_names():
    dataset = datasets.Dataset.from_list(ROWS).class_encode_column("label")
    dataset.to_parquet("classes.parquet")
    for source in (ROWS, iter(ROWS), pandas.DataFrame(ROWS), dataset, "classes.parquet"):
        assert read(source) == ROWS


def test_a_dataset_folder_gives_the_split_that_fits(monkeypatch, tmp_path):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("used the network"))
    splits = {"train": ROWS[:1], "validation": ROWS[1:]}
    saved = {name: datasets.Dataset.from_list(rows) for name, rows in splits.items()}
    datasets.DatasetDict(saved).save_to_disk("saved")
    for name, rows in splits.items():
        write_rows(Path(f"files/{name}.parquet"), rows)
    for folder in ("saved", "files"):
        assert (read(folder, split="train"), read(folder, split="dev")) == (ROWS[:1], ROWS[1:])
        assert read(folder, "data.split=validation", split="train") == ROWS[1:]
        with pytest.raises(UserError, match=r"train, validation\. Choose with data\.split"):
            read(folder, split="test")


def test_a_name_is_asked_of_the_hub_and_a_missing_file_is_not(monkeypatch):
    known = {("shop/reviews", "laptops"): {"train": datasets.Dataset.from_list(ROWS)}}
    monkeypatch.setattr(datasets, "load_dataset", lambda *name: known[name])
    monkeypatch.setattr("huggingface_hub.HfApi.dataset_info", lambda *_, **__: None)
    assert read("shop/reviews", "data.subset=laptops") == ROWS
    with pytest.raises(UserError, match="no such file"):
        read("shop/reviews.csv")


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line)
    book.save("a.xlsx")
    return "a.xlsx"


def test_a_workbook_is_read_from_the_sheet_with_the_rows():
    header = [None, "Review", "Aspect Term", "Sentiment", "From", "To"]
    lines = [["May"], [], header, *([None, *row.values()] for row in ROWS), [], []]
    assert read(workbook(Notes=[["by", "Ann"]], May=lines)) == ROWS
    with pytest.raises(UserError, match=r"May, June\. Choose with data\.sheet"):
        read(workbook(May=lines, June=lines[:4]))
    assert read("a.xlsx", "data.sheet=June") == ROWS[:1]
    with pytest.raises(UserError, match="Did you mean 'June'"):
        read("a.xlsx", "data.sheet=Jun")


def test_the_fields_real_files_have_their_known_counts(shared, cli):
    with (shared / "formats" / "COUNTS.tsv").open(encoding="utf-8") as table:
        files = list(csv.DictReader(table, delimiter="\t"))
    assert len(files) == 14
    for row in files:
        path = shared / "formats" / row["file"]
        counts = {label: int(row[label]) for label in ("positive", "negative", "neutral")}
        if path.name.startswith("old01"):
            code, _, err = cli("inspect", path)
            assert (code, "Give a mapping" in err, "'aspect' is empty" in err) == (2, True, True)
            options = ["data.labels={0: negative, 1: positive}", "data.skip_bad=true"]
            assert cli("inspect", path, *options, "--json").json()["examples"] == 578
            continue
        found = cli("inspect", path, "--json").json()
        assert {k.lower(): n for k, n in found["labels"].items()} == {
            label: count for label, count in counts.items() if count
        }
        assert found["examples"] == (sum(counts.values()) or 654)
        assert found["skipped"].get("conflict", 0) == int(row["conflict"])
