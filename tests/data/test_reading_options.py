"""Options for ambiguous files, limits, holding rows out, and `inspect`."""

from collections import Counter
from pathlib import Path

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causalnlp
from causalnlp import UserError
from causalnlp.data.holding_out import hold_out
from tests import tiny


def inspect(content, *options, name="a.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return causalnlp.inspect(name, options, registry=tiny.REGISTRY)


@pytest.mark.parametrize(
    ("content", "option"),
    [
        ("text,aspect,label\nCafé,Café,good\n".encode("cp1252"), "data.encoding=cp1252"),
        ("Comment,aspect,label\nCafé,Café,good\n", "data.columns.text=Comment"),
        ("review,sentence,aspect,label\n7,Café,Café,good\n", "data.columns.text=sentence"),
        ("text,aspect,label,from\nCafé,Café,good,Ann\n", "data.columns.start=null"),
        ("text,aspect,label\nCafé,Café,good\nCafé,,bad\n", "data.skip_bad=true"),
        ('text,aspect,label,x\nCafé,Café,good,"a" b\n', "data.quotes=false"),
    ],
)
def test_the_error_names_the_option_that_reads_the_file(content, option):
    with pytest.raises(UserError, match=option.partition("=")[0]):
        inspect(content)
    (row,) = inspect(content, option)["rows"]
    assert (row["text"], row["aspect"], row["label"]) == ("Café", "Café", "good")


def test_a_mistyped_label_never_becomes_a_class():
    labels = ["positive"] * 20 + ["postive", "negative.", "negative", "\uff4eegative"]
    table = "text,aspect,label\n" + "".join(f"a,a,{label}\n" for label in labels)
    with pytest.raises(UserError, match=r"line 22: the label 'postive' looks like 'positive'"):
        inspect(table)
    assert inspect(table, "data.skip_bad=true")["labels"] == {"positive": 20, "negative": 3}
    assert inspect(table, "data.labels.postive=positive")["labels"]["positive"] == 21
    assert inspect(table, "data.labels.postive=postive")["labels"]["postive"] == 1


def test_rare_labels_that_only_resemble_others_are_kept():
    labels = ["safe", "class 1", "1"] * 20 + ["unsafe", "class 10", "-1"]
    table = "text,aspect,label\n" + "".join(f"a,a,{label}\n" for label in labels)
    assert len(inspect(table)["labels"]) == 6


@pytest.mark.parametrize(
    ("cell", "start"), [("2.0", 2), ("2.00E+00", 2), ("2E+00", 2), ("NA", 0), ("", 0)]
)
def test_offsets_as_spreadsheets_and_r_write_them(cell, start):
    assert inspect(f"text,aspect,start\na a,a,{cell}\n")["rows"][0]["span"]["start"] == start


def test_conflict_is_left_out_unless_asked_for():
    table = "text,aspect,label\na,a,5\nb,b,Conflict\n"
    found = inspect(table, "data.labels.5=good")
    assert (found["labels"], found["skipped"]) == ({"good": 1}, {"conflict": 1})
    assert inspect(table, "data.keep_conflict=true")["labels"] == {"5": 1, "Conflict": 1}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", f"text,aspect\n{'a' * 100_001},a\n", "line 2: .* limit of 100,000 characters"),
        ("a.csv", f"text,aspect\n{'a' * 900_000},a\n", "line 2: .* limit of 100,000 characters"),
        ("a.json", "[" * 102 + "]" * 102, "limit is 100 levels"),
        ("a.xml", "<a>" * 102, "limit is 100 levels"),
        (
            "a.csv",
            "text,aspect,label\n" + "".join(f"a,a,{n}\n" for n in range(1001)),
            "1000 labels",
        ),
    ],
    ids=["text", "cell", "json", "xml", "labels"],
)
def test_limits_are_named(name, content, message):
    with pytest.raises(UserError, match=message):
        inspect(content, name=name)


def test_inspect_shows_columns_rows_and_all_that_was_not_taken_as_it_is(cli):
    Path("a.csv").write_text(
        "May\nReview;Term;Polarity;shop\n[bold]Tea, \x1b[2Jtea;tea;good;1\n;;;\nb;c;conflict;2\n"
    )
    code, out, _ = cli("inspect", "a.csv")
    assert code == 0
    assert "\x1b" not in out
    for part in (
        "Format: csv",
        "text from 'Review', aspect from 'Term', label from 'Polarity'",
        "1 examples: 1 good",
        "[bold]«Tea»,",
        "keeps that label)\n  line 5",
        "above the header\n  line 1",
        "an empty row\n  line 4",
    ):
        assert part in out


@given(st.lists(st.tuples(st.integers(0, 60), st.sampled_from("ab")), min_size=1), st.integers())
def test_no_text_is_on_two_sides_and_no_row_is_lost(rows, seed):
    examples = [tiny.example(f"{'tT'[n % 2]}ea {n // 2}", "ea", label) for n, label in rows]
    splits = hold_out(examples, "text", ["dev", "test"], 0.2, seed)
    assert splits == hold_out(examples, "text", ["dev", "test"], 0.2, seed)
    assert Counter(e for split in splits.values() for e in split) == Counter(examples)
    texts = [{e.fields["text"].lower() for e in split} for split in splits.values()]
    assert sum(map(len, texts)) == len(set().union(*texts))
    assert {e.label for e in splits["train"]} == {label for _, label in rows}


def test_a_training_file_alone_gives_stratified_dev_and_test_rows(quick):
    rows = [{"text": f"{n} tea", "aspect": "tea", "label": "ab"[n % 4 == 0]} for n in range(80)]
    alone = {k: v for k, v in quick.items() if not k.startswith("data.")} | {"train.epochs": 0}
    run = causalnlp.run("bert", alone | {"data.train": pandas.DataFrame(rows)}, progress=False)
    for split in ("dev", "test"):
        assert {k: v["examples"] for k, v in run.metrics[split]["classes"].items()} == {
            "a": 6,
            "b": 2,
        }
    other = causalnlp.run("bert", alone | {"data.train": rows, "seed": 1}, progress=False)
    assert other.metrics["data_hashes"] == run.metrics["data_hashes"]
