from collections import Counter
from pathlib import Path

import pytest

from causalnlp import UserError
from causalnlp.data.parser import read_examples
from causalnlp.data.spans import locate, mentions
from causalnlp.data.splits import load_splits
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.recipes.layers import override_layer
from causalnlp.recipes.resolving import load_recipe
from tests.tiny import REGISTRY, write_rows

CLEAN = (
    'text,aspect,label\n"Tasty burgers, soggy fries",fries,negative\nCafé is fine,Café,neutral\n'
)


def read(content, name="rows.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_examples(name, ASPECT_SENTIMENT, REGISTRY)


def splits(**overrides):
    layer = override_layer({key.replace("_", "."): value for key, value in overrides.items()})
    recipe = load_recipe("bert", layer, None, REGISTRY)
    return load_splits(recipe.data, recipe.task, REGISTRY)


def labelled(name, *labels):
    rows = [{"text": f"{name} {n} tea", "aspect": "tea", "label": x} for n, x in enumerate(labels)]
    return write_rows(Path(f"{name}.jsonl"), rows)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\n,,\n\n"),
        "Reviews of May\n\n" + CLEAN,
        CLEAN.replace("text,aspect,label", "Sentence, Aspect Term ,POLARITY"),
        CLEAN.replace(",", ";").replace("; ", ", "),
        CLEAN.replace(",", "\t").replace("\t ", ", "),
        CLEAN.replace("\n", ",\n"),
    ],
)
def test_a_table_as_users_save_it_reads_as_the_clean_one(saved):
    clean = read(CLEAN)
    assert [(e.fields["aspect"], e.label, e.span[1:]) for e in clean] == [
        ("fries", "negative", (21, 26)),
        ("Café", "neutral", (0, 4)),
    ]
    assert read(saved) == clean


def test_cells_stay_what_was_typed_and_other_columns_are_kept():
    first, second = read("id,text,aspect,label,shop\n007,1e5,NA,1,=1+1\n8,null None,None,0,b\n")
    assert (first.id, first.fields, first.label) == ("007", {"text": "1e5", "aspect": "NA"}, "1")
    assert (first.columns, second.fields["aspect"]) == ({"shop": "=1+1"}, "None")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CLEAN + "Fine,,neutral\n", "a.csv, line 4: 'aspect' is empty"),
        ("a.csv", CLEAN + "Fine, really,it,neutral\n", "line 4: 4 cells under a header of 3"),
        ("a.csv", CLEAN + '"Fine,it,neutral\n', "a.csv, line 4"),
        ("a.csv", "text,aspect\nFine,it\n", "the column 'label' is missing"),
        ("a.csv", "text,aspect,label,start\nFine,it,a,x\n", "'start' must be a whole number"),
        ("a.csv", "sentence,review,aspect,label\na,b,c,d\n", "both 'sentence' and 'review'"),
        ("a.csv", CLEAN.encode("cp1252"), "not UTF-8"),
        ("a.csv", "text\nCafé".encode("cp1252"), "not UTF-8"),
        ("a.csv", "", "there are no rows"),
        ("a.jsonl", '\n{"text": "a",\n', "a.jsonl, line 2: not valid JSON"),
        ("a.jsonl", "[1]\n", "line 1: a row must be a JSON object"),
        ("a.jsonl", '{"text": ["a"], "aspect": "a", "label": "b"}', "must be text, not a list"),
        ("a.jsonl", '{"text": "\\ud83d", "aspect": "a", "label": "b"}', "not valid Unicode"),
        pytest.param("a.jsonl", "[" * 100_000, "nested too deeply", id="deep"),
        ("a.doc", "x", "no reader takes this kind of file"),
    ],
)
def test_bad_input_is_named_with_its_place(name, content, message):
    with pytest.raises(UserError, match=message):
        read(content, name)


@pytest.mark.parametrize(
    ("text", "term", "offsets", "expected"),
    [
        ("The lunch menu is dull but the dinner menu", "menu", (38, 42), ((38, 42), None)),
        ("The lunch menu is dull but the dinner menu", "menu", (), ((10, 14), "several")),
        ("The lunch menu is dull but the dinner menu", "menu", (36, 40), ((38, 42), "moved")),
        ("Lovely staff but slowservice.", "service", (21, 28), ((21, 28), None)),
        ("Steamy Tea", "tea", (), ((7, 10), None)),
        ("İİ the wine\u00a0list", "wine list", (), ((7, 16), None)),
        ("C++ (sic)", "c++", (), ((0, 3), None)),
        ("Lovely", "FOOD#QUALITY", (), (None, "absent")),
    ],
)
def test_finding_the_aspect(text, term, offsets, expected):
    assert locate(text, term, *offsets) == expected


def test_doubtful_rows_are_kept_and_counted_in_one_warning(caplog):
    assert len(read("text,aspect,label\na,b,x\nc,d,x\ne e,e,x\n")) == 3
    (warning,) = caplog.messages
    assert "not in the text in 2 rows, first in line 2" in warning
    assert "more than once in line 4" in warning


def test_labels_that_differ_in_case_or_spacing_are_one():
    train = labelled("train", "Positive", "positive ", "POSITIVE", "Bad")
    found = splits(data_train=train, data_test=labelled("test", "BAD"))
    assert (found.labels, found.test[0].label) == (["Bad", "positive"], "Bad")


def test_labels_that_cannot_be_learnt_are_refused():
    with pytest.raises(UserError, match="at least two labels"):
        splits(data_train=labelled("train", "a", "a"))
    with pytest.raises(UserError, match=r"test\.jsonl: the label 'c'"):
        splits(data_train=labelled("train", "a", "b"), data_test=labelled("test", "c"))


def test_texts_shared_with_the_training_data_are_counted(caplog):
    train = labelled("train", "a", "b")
    splits(data_train=train, data_test=train)
    assert caplog.messages == ["test rows whose text is in the training data too: 2 of 2."]


def test_the_sample_has_groups_and_no_leak(caplog):
    sample = splits(data="sample")
    assert (len(sample.train), len(sample.dev), len(sample.test)) == (300, 45, 149)
    assert {e.variant for e in sample.test} == {"original", "revtgt", "revnon", "adddiff"}
    assert not caplog.messages


@pytest.mark.parametrize(
    ("name", "sizes", "variants"),
    [
        ("laptop", (2163, 150, 1877), (638, 466, 135, 638)),
        ("restaurant", (3452, 150, 3530), (1120, 846, 444, 1120)),
    ],
)
def test_the_benchmarks_have_their_known_counts(shared, monkeypatch, name, sizes, variants):
    monkeypatch.setenv("CAUSALNLP_DATA", str(shared / "data"))
    found = splits(data=name)
    assert (len(found.train), len(found.dev), len(found.test)) == sizes
    counts = Counter(e.variant for e in found.test)
    assert tuple(counts[v] for v in ("original", "revtgt", "revnon", "adddiff")) == variants
    assert len({e.group for e in found.test}) == variants[0]


@pytest.mark.parametrize(
    ("text", "term", "places"),
    [
        ("Tea, steak, teapot and TEA", "tea", [(0, 3), (23, 26)]),
        ("mahi mahi mahi", "mahi mahi", [(0, 9)]),
        ("umahi mahi  mahi", "mahi mahi", [(6, 16)]),
        ("c++17 and objc++", "c++", [(0, 3)]),
        ("这个CPU很快", "cpu", [(2, 5)]),
        ("usb电池ok", "电池", [(3, 5)]),
    ],
)
def test_mentions_are_whole_words_that_do_not_overlap(text, term, places):
    assert mentions(text, term) == places
