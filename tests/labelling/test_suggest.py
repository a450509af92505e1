import math
import re
import shutil
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from openpyxl import load_workbook

import causalnlp
from causalnlp import Task, UserError
from causalnlp.data.parser import read_examples
from causalnlp.data.sources import read_rows
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.evaluation.mention_decoding import Tagged
from causalnlp.inference.classifier import Classifier
from causalnlp.labelling import suggesting
from causalnlp.output.writers import write_rows
from tests import tiny

LABELS = ("bad", "good, really")


class Stated(Classifier):
    """A text's number, as in `p55`, is its percent for the second label. It finds `tea`."""

    explain = None

    def __init__(self, task=ASPECT_SENTIMENT, **abilities):
        super().__init__(task, LABELS, 1.0, (), tiny.REGISTRY, **abilities)

    def logits(self, examples, progress=None):
        return np.array([self._said(e.fields[self.task.document]) for e in examples])

    def _said(self, text):
        percent = int(stated[1]) if (stated := re.search(r"p(\d\d)", text)) else 60
        return [math.log(100 - percent), math.log(percent)]

    def _tag(self, texts):
        tagged = []
        for text in texts:
            words = list(re.finditer(r"\w+", text))
            places = np.array([[0, 9 if word[0] == "tea" else -9, -9] for word in words])
            labels = np.array([self._said(text)] * len(words))
            offsets = np.array([word.span() for word in words])
            tagged.append(Tagged(offsets, places, labels, np.array([0, 1, 1])))  # one unnamed
        return tagged


def suggest(rows, options=None, model=None, **settings):
    model = model or Stated()
    return suggesting.suggest(model, rows, options, registry=tiny.REGISTRY, **settings)


def asking(*texts):
    return [{"text": text, "aspect": text.split()[0]} for text in texts]


def texts(rows):
    return [row["text"] for row in rows]


def read(path):
    return read_examples(path, ASPECT_SENTIMENT, tiny.REGISTRY)


def test_the_unsure_come_first_and_a_repeat_is_offered_once():
    sure, unsure, other = "bill came late p99", "tea was sort of warm p50", "soup tasted odd p30"
    rows = [row | {"label": "mine"} for row in asking(sure, other, unsure, unsure.upper())]
    chosen = suggest(rows, n=9)
    assert texts(chosen) == [unsure, other, sure]
    assert chosen[1] == Stated().predict(rows)[1]
    assert chosen[1]["label"] == "mine"


def test_the_seed_settles_ties():
    rows = asking(*(f"a{n} b{n}" for n in range(60)), "last p50")
    first = suggest(iter(rows), n=3)
    assert first[0]["text"] == "last p50"
    assert first == suggest(rows, n=3) != suggest(rows, n=3, seed=1)


def test_texts_alone_give_found_aspects_or_categories():
    rows = [{"Comment": "tea, more tea p45", "start": "May"}, {"Comment": "nothing", "start": ""}]
    options, finder = ["data.columns.text=Comment"], Stated(finds_mentions=True)
    found = suggest(rows, options, finder, out="a.jsonl")
    assert sorted((r["row"], r["start"]) for r in found) == [(1, 0), (1, 10)]
    assert min(tiny.read_rows(Path("a.jsonl")), key=lambda row: row["start"]) == {
        **{"text": "tea, more tea p45", "aspect": "tea", "label": "bad", "prediction": "bad"},
        **{"probability": 0.55, "start": 0, "end": 3, "input_start": "May", "row": 1},
    }
    suggest(rows, options, Stated(categories=["food", "tea"]), out="b.xlsx")
    assert sorted(e.fields["aspect"] for e in read("b.xlsx")) == ["food", "food", "tea", "tea"]
    with pytest.raises(UserError, match="no aspect was found"):
        suggest(["nothing"], model=finder)
    with pytest.raises(UserError, match="the column 'aspect' is missing"):
        suggest(["tea"])


def test_a_model_with_several_labels_in_a_row_is_refused():
    with pytest.raises(UserError, match="one label, and not several"):
        suggest(["tea"], model=Stated(Task(description="", fields=("text",), multi_label=True)))


def test_another_tasks_rows_have_no_place():
    model = Stated(Task(description="", fields=("premise", "hypothesis")))
    rows = [{"hypothesis": h, "premise": "!"} for h in ("?", "?", "??")]
    assert len(suggest(rows, model=model, out="a.csv")) == 2
    header = Path("a.csv").read_text("utf-8").splitlines()[0].replace('"', "")
    assert header == "premise,hypothesis,label,prediction,probability"
    assert len(suggest(rows, model=model, exclude=rows[:1])) == 1


@pytest.mark.parametrize("suffix", [".xlsx", ".jsonl", ".parquet"])
def test_awkward_texts_and_columns_are_read_back_as_they_were(suffix):
    given = [("=1+1 tea", "=1+1", 0), (" a\x07\r\n_x0041_ b ", "x00", 6), ("007", "007", 0)]
    given += [("😀 tea or tea", "tea", 9), ("好茶", "茶", 1)]
    others = {"Label": "old", "variant": "large", "when": date(2024, 5, 1), "prediction": "#N/A"}
    rows = [
        {"Review": text, "term": aspect, "from": start, "to": start + len(aspect), **others}
        for text, aspect, start in given
    ]
    suggest(rows, out=f"a{suffix}")
    back = read(f"a{suffix}")
    assert sorted((*e.fields.values(), e.span.start) for e in back) == sorted(given)
    assert {(e.label, e.variant) for e in back} == {("good, really", None)}
    kept = {"input_Label": "old", "input_variant": "large", "input_prediction": "#N/A"}
    assert back[0].columns.items() >= kept.items() and "Review" not in back[0].columns


def test_a_csv_file_never_changes_a_text_or_holds_a_formula():
    with pytest.raises(UserError, match="for a formula"):
        suggest(asking("=1+1 tea"), out="a.csv")
    assert not list(Path().iterdir())
    suggest([{"text": 'tea, "hot"\n', "aspect": "tea", "note": "=1+1"}], out="a.csv")
    (back,) = read("a.csv")
    assert (back.fields["text"], back.columns["note"]) == ('tea, "hot"\n', "'=1+1")


def test_the_workbook_has_a_drop_down_and_shows_which_mention_is_meant():
    text = "tea " + "and so on " * 20 + "tea p40"
    suggest([{"text": text, "aspect": "tea", "start": 204, "end": 207}], out="a.xlsx")
    book = load_workbook("a.xlsx", rich_text=True)
    sheet = book.active
    assert [cell.value for cell in sheet[2]][1:] == ["tea", "bad", "bad", 0.6, 204, 207]
    before, marked, after = sheet["A2"].value
    assert (before, marked.text, marked.font.b, after) == (text[:204], "tea", True, " p40")
    (rule,) = sheet.data_validations.dataValidation
    assert (rule.type, str(rule.sqref), rule.formula1) == ("list", "C2", "labels!$A$1:$A$2")
    assert [label for (label,) in book["labels"].values] == list(LABELS)
    assert [sheet.column_dimensions[letter].width for letter in "ABC"] == [80, 9, 15]
    assert sheet["A2"].alignment.wrap_text and sheet.freeze_panes == "A2"


def test_run_reads_the_workbook_after_corrections(cli, finished, train):
    tiny.write_rows(Path("pool.jsonl"), tiny.sample("dev"))
    said = cli("suggest", finished.folder, "pool.jsonl", "-n", 12, "--json").json()
    assert (said["file"], said["rows"]) == ("label_me.xlsx", 12)
    book = load_workbook("label_me.xlsx")
    sheet = book.active
    for number in range(2, 14):
        sheet.cell(number, 3).value = tiny.LABELS[number % 3]
    text, start = sheet["A2"].value, sheet["F2"].value
    longer = " ".join(text[start:].split()[: len(sheet["B2"].value.split()) + 1])
    sheet["B2"] = longer
    sheet.delete_rows(4)
    for cell in sheet[6]:
        cell.value = None
    book.save("label_me.xlsx")

    back = read("label_me.xlsx")
    assert [e.label for e in back] == [tiny.LABELS[n % 3] for n in range(2, 14) if n not in (4, 7)]
    assert back[0].span[1:] == (start, start + len(longer))
    run = train("bert", {"data.train": "label_me.xlsx", "train.epochs": 1})
    assert sorted(run.load().labels) == sorted(tiny.LABELS)
    more = ["--exclude", "label_me.xlsx", "--out", "more.csv"]
    code, out, err = cli("suggest", finished.folder, "pool.jsonl", *more)
    assert code == 0 and "already labelled: 10." in err and "data.train=more.csv" in out
    assert not {(e.fields["text"], e.span.start) for e in back} & {
        (e.fields["text"], e.span.start) for e in read("more.csv")
    }


def test_excluding_goes_by_text_and_place_and_a_text_alone_excludes_it_all():
    text = "green tea, soup and tea"
    places = [("tea", 6), ("soup", 11), ("tea", 20), ("noise", None)]
    rows = [{"text": text, "aspect": aspect, "start": start} for aspect, start in places]
    done = [{"text": "  Green  tea, soup and tea", "aspect": a} for a in ("Green  tea", "Noise")]
    assert sorted(row["start"] for row in suggest(rows, exclude=done)) == [11, 20]
    whole = tiny.write_rows(Path("whole.jsonl"), [{"review": text}])
    with pytest.raises(UserError, match="every row is excluded"):
        suggest(rows, exclude=whole)
    with pytest.raises(UserError, match=r"'text' is missing.*do not apply to rows to exclude"):
        suggest(rows, exclude=[{"a": "tea", "b": 1}])


def test_no_file_is_replaced_unasked_and_that_is_said_before_a_model_loads(cli, finished):
    mine = tiny.write_rows(Path("mine.jsonl"), asking("tea is fine"))
    before = mine.read_bytes()
    assert "may hold labels" in cli("suggest", "no-model", "a.csv", "--out", mine).err
    for words in ([mine], ["a.csv", "--exclude", mine]):
        assert (
            "is the input" in cli("suggest", "no-model", *words, "--out", mine, "--overwrite").err
        )
    assert "must end in" in cli("suggest", "no-model", mine, "--out", "a.xls").err
    assert "1 or more" in cli("suggest", "no-model", mine, "-n", 0).err
    with pytest.raises(UserError, match="a run's own file"):
        suggest(mine, out=finished.folder / "predictions.jsonl", overwrite=True)

    def slowly():
        yield from asking("soup is fine")
        Path("late.csv").write_text("labels")

    with pytest.raises(UserError, match="may hold labels"):
        suggest(slowly(), out="late.csv")
    assert (mine.read_bytes(), Path("late.csv").read_text()) == (before, "labels")
    suggest(asking("soup is fine"), out=mine, overwrite=True)
    assert texts(tiny.read_rows(mine)) == ["soup is fine"]


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv", "a.jsonl", "a.parquet"])
def test_a_corrected_sheet_is_never_replaced(name):
    rows, path = asking("tea is fine", "soup is not p10"), Path(name)
    suggest(rows, out=path)
    suggest(rows, out=path, overwrite=True)
    write_rows(path, [row.values | {"label": "bad"} for row in read_rows(path, tiny.REGISTRY)])
    corrected = path.read_bytes()
    with pytest.raises(UserError, match="holds corrected labels"):
        suggest(rows, out=path, overwrite=True)
    with pytest.raises(UserError, match="is a sheet from `suggest`"):
        Stated().write(rows, out=path)
    assert path.read_bytes() == corrected
    for _ in range(2):  # predictions for a sheet are no sheet
        Stated().write(path, out=f"predicted{path.suffix}")


def test_the_sheet_that_a_release_wrote_is_read_excluded_and_guarded():
    sheet = shutil.copy(Path(__file__).parents[1] / "releases/cedbda1/sheet.xlsx", "sheet.xlsx")
    assert len(read(sheet)) == 20
    with pytest.raises(UserError, match="every row is excluded"):
        suggest(sheet, exclude=sheet)
    with pytest.raises(UserError, match="is a sheet from `suggest`"):
        Stated().write(asking("tea is fine"), out=sheet)


def test_a_bad_row_stops_it_unless_told_to_keep_going(caplog):
    rows = [*asking("tea is fine"), {"text": "", "aspect": "tea"}]
    with pytest.raises(UserError, match="'text' is empty"):
        suggest(rows)
    assert texts(suggest(rows, keep_going=True)) == ["tea is fine"]
    assert "bad rows" in caplog.text and "only 1 distinct rows" in caplog.text


@pytest.mark.slow
def test_an_export_suggests_what_its_run_does(finished):
    causalnlp.export(finished.folder, out="onnx")
    ours, theirs = (suggest(tiny.sample("dev"), model=m, n=5) for m in (finished.folder, "onnx"))
    assert texts(ours) == texts(theirs) and len(ours) == 5
