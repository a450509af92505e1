from pathlib import Path

import numpy as np
import pytest

from causalnlp import Example, Run, Task
from causalnlp.data.tasks import ASPECT_SENTIMENT, TEXT_CLASSIFICATION
from causalnlp.evaluation.predictions import Evaluation
from causalnlp.runs.dependence import field_dependence
from causalnlp.runs.sanity_checks import ignored_fields
from tests import tiny

ROWS = [
    tiny.example(f"The {word} dish{n} came.", f"dish{n}", "yes")
    for n, word in enumerate(["good", "bad"] * 15)
]


def measured(rule, rows=ROWS, task=ASPECT_SENTIMENT):
    def classify(examples):
        return Evaluation(examples, ["no", "yes"], np.eye(2)[[int(rule(e)) for e in examples]])

    return field_dependence(classify(rows), task, classify)


def word_before_the_aspect(example):
    text, span = example.fields["text"], example.span
    assert text[span.start : span.end] == example.fields["aspect"]
    return text[: span.start].endswith("good ")


@pytest.mark.parametrize(
    ("rule", "text", "aspect", "ignored"),
    [
        (word_before_the_aspect, 100, 100, []),
        (lambda e: e.fields["text"].startswith("The good"), 100, 0, ["aspect"]),
        (lambda e: int(e.fields["aspect"][4:]) % 2, 0, 100, ["text"]),
    ],
)
def test_a_field_that_a_model_does_not_read_changes_no_answer(rule, text, aspect, ignored):
    found = measured(rule)
    assert found == {
        "text": {"changed": text, "swaps": 100},
        "aspect": {"changed": aspect, "swaps": 100},
    }
    assert [said.split(":")[0] for said in ignored_fields(found)] == [
        f"the model ignores the {field}" for field in ignored
    ]


def test_fields_without_a_mention_are_swapped_whole():
    task = Task(description="", fields=("claim", "evidence"))
    rows = [
        Example(fields={"claim": "ab"[n % 2], "evidence": str(n)}, label="no") for n in range(6)
    ]
    found = measured(lambda e: e.fields["claim"] == "a", rows, task)
    assert found == {"claim": {"changed": 100, "swaps": 9}, "evidence": {"changed": 0, "swaps": 9}}
    assert not list(ignored_fields(found))  # nine swaps cannot show it


def test_one_field_or_one_answer_gives_no_measure():
    assert measured(word_before_the_aspect, task=TEXT_CLASSIFICATION) == measured(bool) == {}


def test_bert_sent_says_that_it_ignores_the_aspect(cli, words):
    dev = tiny.write_rows(Path("dev.jsonl"), tiny.sample("train")[:33])
    settings = [*words, f"data.dev={dev}", "train.epochs=12"]
    result = cli("run", "bert_sent", *settings, "--out", "run")
    assert "warning: the model ignores the aspect" in result.err
    assert "ignores the text" not in result.err and "dependence on" in result.out
    assert Run.open("run").metrics["dependence"]["aspect"] == {"changed": 0, "swaps": 100}
    assert "ignores the aspect" in cli("compare", "run").out
