"""The field's line formats, gzip, and the real files with several aspects in a row."""

import contextlib
import csv
import gzip
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from causalnlp import UserError
from tests.data.reading import brief, documents, examples, inspected, read, saved

SOUP = [("soup", "negative", (4, 8))]
FILES = {
    "aste.txt": "The soup was cold .####[([1], [3], 'NEG')]\n",
    "dmaste.txt": "The soup was cold .####[([1], [2, 3], 'NEG')]####Grocery\n",
    "asqp.txt": "The soup was cold .####[['soup', 'food quality', 'negative', 'cold']]\n",
    "mabsa.txt": "The soup was cold .####[['soup', 'food quality', 'negative']]\n",
    "acos.tsv": "the soup was cold .\t1,2 FOOD#QUALITY 0 3,4\n",
    "tags.txt": "The soup was cold.####The=O soup=T-NEG was=O cold=O .=O\n",
    "bio.txt": "The O\nsoup B-NEG\n\n",
    "bio.conll": "-DOCSTART- -X- O\n\n# id = 1\nThe\tDT\tO\nsoup\tNN\tS-negative\n",
    "a.atepc": "The O -100\nsoup B-ASP negative\nand O -100\ntea B-ASP -100\n",
    "a.csv": "text,aspect,label\nThe soup,soup,negative\n",
    "a.jsonl": '{"text": "The soup", "label": [[4, 8, "negative"]]}\n',
    "a.json": '[{"text": "The soup", "aspect": "soup", "label": "negative"}]',
    "a.seg": "The $T$\nsoup\nnegative\n",
    "a.xml": '<sentence><text>The soup</text><aspectTerm term="soup" polarity="negative"/>'
    "</sentence>",
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_plain_gzipped_and_saved_on_windows(name):
    content = FILES[name]
    assert read(name, content) == SOUP
    assert read(f"{name}.gz", gzip.compress(content.encode())) == SOUP
    assert read(name.upper(), "\ufeff" + content.replace("\n", "\r\n")) == SOUP
    for damaged in (content.encode(), gzip.compress(content.encode())[:-9]):
        with pytest.raises(UserError, match="cannot be unpacked as gzip"):
            read(f"{name}.gz", damaged)


@pytest.mark.parametrize("name", list(FILES)[:9])
@given(
    noise=st.text("#[](),'\"=-019 \t\nOBT", max_size=6), place=st.floats(0, 1), lost=st.booleans()
)
def test_a_damaged_line_gives_examples_or_our_error(tmp_path_factory, name, noise, place, lost):
    whole = FILES[name]
    cut = int(place * len(whole))
    path = saved(tmp_path_factory.getbasetemp() / name, whole[:cut] + noise + whole[cut + lost :])
    with contextlib.suppress(UserError):
        assert inspected(path)["examples"] > 0


@pytest.mark.parametrize("words", ["1, 2, 3", "1, 3"])
def test_a_span_lists_all_its_words_or_the_first_and_last(words):
    line = f"Fine  red wine list in C#####[([{words}], [0], 'POS')]"
    assert read("a.txt", line) == [("red wine list", "positive", (6, 19))]
    assert examples("a.txt")[0].fields["text"].endswith("C#")


@pytest.mark.parametrize(
    "line",
    [
        "hot fine soup , odd tea####[([2], [0], 'POS'), ([2], [1], 'POS'), "
        "([5], [4], 'POS'), ([5], [4], 'NEG')]",
        "hot fine soup , odd tea####[['soup', 'a', 'positive', 'hot'], "
        "['soup', 'b', 'positive', 'fine'], ['tea', 'a', 'positive'], ['tea', 'a', 'negative']]",
        "hot fine soup , odd tea\t2,3 A 2 0,1\t2,3 B 2 1,2\t5,6 A 2 4,5\t5,6 A 0 -1,-1",
    ],
)
def test_two_opinions_are_one_example_or_a_conflict(line):
    assert read("a.txt", line) == [("soup", "positive", (9, 13))]
    assert examples("a.txt")[0].columns["opinion"] == "hot; fine"
    assert inspected("a.txt")["skipped"] == {"conflict": 1}
    assert [term.label for term in documents("a.txt")[0].terms] == ["positive", "conflict"]


def test_unnamed_aspects_and_texts_without_any_are_counted_and_kept_for_extraction():
    saved("a.txt", "We came .####[]\nWorks great####[([-1], [0, 1], 'POS')]\n" + FILES["aste.txt"])
    found = inspected("a.txt")
    assert (found["records"], found["examples"]) == (3, 1)
    assert found["skipped"] == {"the aspect is not named": 1}
    assert found["ignored"] == {"a sentence without aspects": 1}
    assert [(d.text, brief(d.terms), brief(d.unnamed)) for d in documents("a.txt")] == [
        ("We came .", [], []),
        ("Works great", [], [("", "positive", None)]),
        ("The soup was cold .", SOUP, []),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "So cold####[['NULL', 'FOOD', 'neutral', 'cold']]"),
        ("a.tsv", "So cold\t-1,-1 FOOD 1 1,2"),
        ("a.xml", '<sentence><text>So cold</text><Opinion target="NULL" category="FOOD" '
                  'polarity="neutral"/></sentence>'),
    ],
)  # fmt: skip
def test_without_a_term_the_category_is_the_aspect(name, content):
    assert read(name, content) == [("FOOD", "neutral", None)]
    (document,) = documents(name)
    assert (document.terms, len(document.categories)) == ([], 1)


def test_categories_in_place_of_terms():
    assert read("a.txt", FILES["asqp.txt"], "data.categories=true")[0][0] == "food quality"


def test_xml_keeps_its_sentences_without_aspects():
    saved("a.xml", f"<a><sentence><text>We came.</text></sentence>{FILES['a.xml']}</a>")
    assert [(d.text, len(d.terms)) for d in documents("a.xml")] == [
        ("We came.", 0),
        ("The soup", 1),
    ]
    assert inspected("a.xml")["ignored"] == {"a sentence without aspects": 1}


def test_tagged_words_are_found_in_the_original_text():
    line = "Wine list (wine list!), a=b####Wine=O list=O wine=T-POS list=T-POS a=b=T-NEG"
    assert read("a.txt", line) == [
        ("wine list", "positive", (11, 20)),
        ("a=b", "negative", (24, 27)),
    ]
    (found,) = examples(saved("a.txt", "Café!####Cafe=T-POS !=O"))
    assert (found.fields["text"], found.span[1:]) == ("Cafe !", (0, 4))


def test_b_begins_an_aspect_and_a_repeated_sentence_is_one_document():
    block = "wine B-ASP {0}\nlist I-ASP {0}\ntea B-ASP {1}\n# O -999\n\n"
    both = [("wine list", "Positive", (0, 9)), ("tea", "Negative", (10, 13))]
    assert read("a.atepc", block.format("Positive", -999) + block.format(-999, "Negative")) == both
    assert [(d.text, brief(d.terms)) for d in documents("a.atepc")] == [("wine list tea #", both)]
    assert inspected(saved("a.bio", "tea B-ASP\n"))["labels"] == {}


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("aste.txt", "Cold tea####[([7], [0], 'NEG')]", "words 7 to 7 are not in the text"),
        ("aste.txt", "Cold tea####[([1], [0], 'NEG'", "not a valid JSON or Python list"),
        ("aste.txt", "Cold tea####[('tea',)]", "neither a triplet"),
        ("aste.txt", "Cold tea", "no list after ####"),
        ("aste.txt", "Tea####[]Soup####[]", "a line break may be missing"),
        ("acos.tsv", "cold tea\t1,2 DRINK 5 0,1", "not a quadruple"),
        ("tags.txt", "Cold tea####Cold=O tea", "'tea' is not a word with a tag"),
        pytest.param("tags.txt", "a####" + "a=B-NEG " * 60_000, "limit of 100,000", id="long"),
        ("a.atepc", "\ntea", "not a word and a tag"),
    ],
)
def test_a_bad_line_is_named_and_can_be_skipped(name, line, message):
    with pytest.raises(UserError, match=rf"{name}, line \d: .*{message}"):
        read(name, FILES[name] + line)
    assert brief(examples(name, "data.skip_bad=true")) == SOUP


@pytest.mark.parametrize(
    "content",
    ["__label__good Fine, hot soup\n__label__bad Cold tea\n", "Fine soup.\nCold tea.\n"],
)
def test_a_file_that_no_reader_knows_is_called_that(content):
    with pytest.raises(UserError, match="no reader knows this format") as error:
        read("a.txt", content)
    assert "quote" not in str(error.value)


def test_the_line_of_each_format_in_the_docs_is_read():
    page = (Path(__file__).parents[3] / "docs/data.md").read_text("utf-8")
    samples = re.findall(r'^```\w+ title="(.+)"\n((?s:.*?))^```', page, re.M)
    assert len(samples) >= 12
    for name, content in samples:
        options = ["data.aspects=[food,service]"] if "categories" in name else []
        assert read(name, content, *options)[0][:2] in [("soup", "negative"), ("food", "negative")]


def test_the_real_files_have_their_true_counts(shared):
    folder = shared / "formats" / "several"
    with (folder / "COUNTS.tsv").open(encoding="utf-8") as table:
        files = list(csv.DictReader(table, delimiter="\t"))
    assert len(files) == 8
    for row in files:
        wide = ["data.aspects=[fuel,machine,others,part,price,service]"]
        found = inspected(folder / row["file"], *wide * row["file"].startswith("casa"))
        counts = {label.lower(): n for label, n in found["labels"].items()}
        counts |= {"conflict": found["skipped"].get("conflict", 0), "texts": found["records"]}
        for name in ("texts", "positive", "negative", "neutral", "conflict"):
            assert counts.get(name, 0) == int(row[name]), (row["file"], name)


@pytest.mark.slow
def test_every_review_of_dmaste_is_read(shared):
    files = list((shared / "data" / "dmaste").glob("*/*.txt"))
    assert len(files) == 16
    for file in files:
        lines = file.read_text("utf-8").splitlines()
        found = documents(file)
        assert {d.text for d in found} == {line.partition("####")[0] for line in lines}
        assert all(term.span for document in found for term in document.terms)
        unnamed = {line.partition("####")[0] for line in lines if "([-1]," in line}
        assert {d.text for d in found if d.unnamed} == unnamed


def test_columns_that_a_spreadsheet_saved(caplog):
    assert read("a.tsv", '"soup , ""cold"""\t0,1 FOOD 0 2,3') == [("soup", "negative", (0, 4))]
    (found,) = examples(saved("a.bio", '","\tO\tseen\nsoup\tB-NEG\tchecked\n'))
    assert (found.fields["text"], found.label, caplog.text) == (", soup", "negative", "")
    assert len(read("a.bio", "wine\tB-NEG\n\t\nlist\tI-NEG\n")) == 2
    assert "a sentence opens inside an aspect in line 3" in caplog.text
