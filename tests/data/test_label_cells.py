"""Cells and columns of labels that must not become a new class, or be dropped, unsaid."""

import pytest

from causalnlp import UserError
from causalnlp.data.sources import Reading
from causalnlp.data.splits import read_test_set
from causalnlp.data.tasks import ASPECT_SENTIMENT
from tests.data.reading import brief, examples, inspected, read
from tests.tiny import REGISTRY

PAIRS = [("soup", "negative", (5, 9)), ("tea", "positive", (16, 19))]


def rows(*labels):
    return [{"text": "a", "aspect": "a", "label": label} for label in labels]


@pytest.mark.parametrize("written", [float, str, lambda x: str(x).replace(".", ",")])
def test_a_column_of_scores_is_refused(written):
    with pytest.raises(UserError, match=r"'label' holds 79 different numbers, .* is a score"):
        examples(rows(*(written(n / 80) for n in range(1, 80))))


def test_half_stars_and_many_class_numbers_are_labels():
    assert len(inspected(rows(*(f"{n / 2}".replace(".", ",") for n in range(11))))["labels"]) == 11
    assert len(inspected(rows(*range(79)))["labels"]) == 79


@pytest.mark.parametrize(
    "cells",
    [
        ['["insult", "threat"]', '["threat", "insult"]'],
        ["['insult' 'threat']"],
        ["[]"],
        [["insult", "threat"]],
        ["insult, threat", "threat, insult"],
        ["insult|threat", "insult", "threat"],
        ["negative; positive"],
    ],
)
def test_several_labels_of_one_example_are_refused(cells):
    with pytest.raises(UserError, match=r"row 1.*list"):
        examples(rows(*cells, "none"))


def test_a_label_may_have_a_comma_or_brackets():
    labels = ["Food, drink and tobacco", "[other]", "food"]
    assert [example.label for example in examples(rows(*labels))] == labels


@pytest.mark.parametrize("cell", ["NA", "N/A", "null", '=IF(D2>3,"good","bad")'])
def test_a_label_that_may_be_missing_is_a_class_only_if_it_is_named(cell):
    with pytest.raises(UserError, match=r"row 2: .* missing value"):
        examples(rows("good", cell))
    assert inspected(rows("good", cell), "data.skip_bad=true")["labels"] == {"good": 1}


def test_a_label_that_the_user_or_the_model_names_is_not_doubted():
    assert examples(rows("good", "N/A"), "data.labels.N/A=N/A")[1].label == "N/A"
    known = ["good", "N/A"]
    found = read_test_set(rows(*known), ASPECT_SENTIMENT, REGISTRY, Reading(), known, marked=False)
    assert [example.label for example in found] == known


def test_aspects_and_labels_with_commas_between_them_are_paired():
    table = 'text,aspect,label\n"Cold soup, fine tea","soup, tea","negative, positive"\n'
    assert read("a.csv", table) == PAIRS


@pytest.mark.parametrize(
    "header",
    [
        "aspect,label,aspect 2,label 2",
        "Aspect_1,Sentiment_1,Aspect_2,Sentiment_2",
        "aspect,label,aspect.1,label.1",
    ],
)
def test_numbered_columns_are_further_aspects(header):
    table = f'text,{header}\n"Cold soup, fine tea",soup,negative,tea,positive\nTea,Tea,good,,\n'
    assert read("a.csv", table) == [*PAIRS, ("Tea", "good", (0, 3))]
    assert [example.id for example in examples("a.csv")] == ["1_0", "1_1", "2_0"]


def test_a_numbered_aspect_needs_its_label_and_a_second_label_alone_is_any_column():
    row = {"text": "Cold soup, fine tea", "aspect": "soup", "label": "negative"}
    with pytest.raises(UserError, match="'aspect 2' has no column for its label"):
        examples([row | {"aspect 2": "tea"}])
    with pytest.raises(UserError, match="'aspect 2' is empty"):
        examples([row | {"aspect 2": "", "label 2": "positive"}])
    assert brief(examples([row | {"aspect 2": "tea"}], "data.columns.aspect=aspect")) == PAIRS[:1]
    assert examples([row | {"label 2": "neutral"}])[0].columns == {"label 2": "neutral"}
