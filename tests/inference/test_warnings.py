"""Results that are in doubt say so."""

import csv
from pathlib import Path

import pytest

from causalnlp.inference.language_check import other_language
from tests.inference.by_words import ByWords

GERMAN = "Die Suppe war leider kalt, aber der tea war gut."


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Das Essen war kalt.", "de"),
        ("La soupe était froide et le service lent.", "fr"),
        ("Het eten was niet good en de bediening was traag.", "nl"),
        ("汤很冷", "zh"),
        ("Суп холодный", "ru"),
        ("Battery lasts ages, screen looks sharp, keyboard feels cheap", None),
        ("We loved the crème brûlée and the 小笼包.", None),
        ("Great pasta al dente", None),
        ("I want my money back abeg, dis app no dey work", None),
        ("tea", None),
        ("😡😡 10/10", None),
        ("a\x00\x1b\ud83d", None),
    ],
)
def test_only_a_text_that_is_clearly_not_english_has_another_language(text, language):
    assert other_language(text) == language


def test_a_few_texts_in_another_language_are_marked_and_counted(caplog):
    rows = ["The tea was very good.", f"{GERMAN} soup", "Das Essen war kalt.", *["I like tea"] * 9]
    results = ByWords(finds_mentions=True, language="en").predict(rows)
    marked = [(each["row"], each["warnings"]) for each in results if "warnings" in each]
    assert marked == [(2, ["other_language"])] * 2
    assert "texts that do not look English: 2, first in row 2." in caplog.text
    assert "warnings" not in ByWords(finds_mentions=True).predict([GERMAN])[0]


def test_a_cut_text_and_an_absent_aspect_are_marked(finished):
    rows = [
        {"text": "The soup was cold.", "aspect": "soup"},
        {"text": "We sat down. " * 300 + "The soup was cold.", "aspect": "soup"},
        {"text": "The price was awful", "aspect": "rice"},
        {"text": "steak " * 300, "aspect": "tea"},
    ]
    model = finished.load()
    assert [each.get("warnings") for each in model.predict(rows)] == [
        None,
        ["text_cut"],
        ["aspect_not_in_text"],
        ["aspect_not_in_text", "text_cut"],
    ]
    model.write(rows, out="out.csv")
    table = list(csv.DictReader(Path("out.csv").read_text("utf-8").splitlines()))
    assert [table[n]["warnings"] for n in (0, 3)] == ["", "aspect_not_in_text text_cut"]


def test_a_category_need_not_be_in_the_text():
    (given,) = ByWords(categories=["food"]).predict(text="Cold soup", aspect="food")
    (listed,) = ByWords().predict(["Cold soup"], ["data.aspects=[food]"])
    assert "warnings" not in given | listed
