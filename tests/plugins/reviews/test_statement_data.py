"""The format of statements, the data in it, and the loss that learns from it."""

import math
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
import torch
from pytest import approx

from causalnlp import Encoded, Example, Graph, Marks, Mention, StatementTags, Tokens, UserError
from causalnlp.data.data_options import Data
from causalnlp.data.splits import load_splits
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.model.graph import Node
from causalnlp_reviews.statements import datasets
from causalnlp_reviews.statements.head import StatementHead
from causalnlp_reviews.statements.labelled_lines import Tagged, line_of, split_statements
from causalnlp_reviews.statements.stated_texts import Statement, by_field, field_of, stated
from causalnlp_reviews.tagger import AspectTagger
from tests import tiny

GRAPH = Graph(ASPECT_SENTIMENT, tiny.LABELS, {"review": Node(("text",), 2, 1)})
LINES = """\
Hotel :: We came at six. [=] Cold, tiny room [rooms-][Size-] please add a lift! [access?]
~ hotel :: We came at six. [=] Warm room [rooms+] please add a lift! [access?]

cafe :: I had tea. [drinks0]
"""


def splits(text, **data):
    Path("mine.txt").write_text(text, "utf-8")
    given = Data(train="mine.txt", **{"hold_out": 0} | data)
    return load_splits(given, "aspect_sentiment", tiny.REGISTRY, marked=True)


def tagger(**options):
    return AspectTagger(AspectTagger.Options(**{"statements": True} | options), GRAPH)


def test_each_statement_is_a_row_with_its_place_label_request_and_themes():
    rows = splits(LINES).train
    assert rows[0].fields["text"] == "We came at six. Cold, tiny room please add a lift!"
    assert [
        (*r.span[1:], r.label, r.columns["request"], r.columns["themes"]) for r in rows[:3]
    ] == [
        (0, 15, "neutral", False, ""),
        (16, 31, "negative", False, "rooms; size"),
        (32, 50, "negative", True, "access"),
    ]
    assert [(r.group, field_of(r)) for r in rows] == [("mine-1", "hotel")] * 6 + [
        ("mine-4", "cafe")
    ]


def test_in_a_file_without_requests_a_complaint_may_be_one():
    praise, complaint = splits("shop :: Good. [a+] Wish it were red. [b-]").train
    assert (praise.columns["request"], complaint.columns["request"]) == (False, None)


def test_an_edit_stays_with_its_original():
    text = "".join(f"a :: Good {n}. [b+]\n~ a :: Bad {n}. [b-]\n" for n in range(40))
    held = splits(text, hold_out=0.2)
    numbers = [row.fields["text"].split()[1] for row in held.test]
    assert len(numbers) == 16 and len(set(numbers)) == 8


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("Fine. [a+]", "must open with its field"),
        ("shop :: Fine. [a+] Or not.", "must end with a tag"),
        ("shop :: Fine. [price] Bad. [a-]", r"'\[price\]' is not a tag"),
        ("shop :: [a+] Fine. [a+]", "cannot open the line"),
        ("shop :: Fine. [a+, b+]", "Give each its own tag"),
    ],
)
def test_a_bad_line_is_named(line, problem):
    with pytest.raises(UserError, match=f"(?s)mine.txt.*line 5.*{problem}"):
        splits(f"{LINES}{line}\n")


def test_a_line_that_is_written_reads_back():
    statements = [Tagged("A [big]\nbox", ("size", "box"), "?"), Tagged("Hm.", (), "0")]
    line = line_of("shop", statements)
    assert line == "shop :: A (big) box [size?][box?] Hm. [=]"
    assert split_statements(line[8:]) == [statements[0]._replace(text="A (big) box"), statements[1]]


def test_joined_and_unpunctuated_texts_keep_each_label_on_its_words():
    text = "".join(f"f{n % 3} :: Good, {n}! [a+] Bad {n}. [b-]\n" for n in range(200))
    examples, seen = tagger().examples(splits(text).train, Random(0)), []
    for example in examples:
        text, own = example.fields["text"], stated(example)
        assert own.is_whole and example.span is example.label is None
        for start, end, label, _, themes in own.statements:
            word, number = text[start:end].lower().replace(",", "").rstrip("!.").split()
            assert (word, label, themes) in (
                ("good", "positive", ("a",)),
                ("bad", "negative", ("b",)),
            )
            assert field_of(example) == f"f{int(number) % 3}"
            seen.append((word, number))
    assert len(seen) == len(set(seen)) == 400 and 150 < len(examples) < 190
    assert 10 < sum("." not in example.fields["text"] for example in examples) < 40
    batches = by_field([examples[start : start + 4] for start in range(0, 100, 4)], Random(0))
    assert sorted(id(e) for batch in batches for e in batch) == sorted(map(id, examples[:100]))
    assert max(len(set(map(field_of, batch))) for batch in batches) <= 3


def test_a_sheets_statement_is_never_learned_as_an_aspect():
    text = "Nice tea. It leaks."
    rows = [
        {"text": text, "aspect": "tea", "label": "positive", "is_statement": "FALSE"},
        {"text": text, "aspect": "It leaks.", "label": "negative", "is_statement": "TRUE"},
    ]
    data = Data(train="-", hold_out=0)
    train = load_splits(data, "aspect_sentiment", tiny.REGISTRY, {"train": rows}, marked=True).train
    aspect, statement = tagger().examples(train, Random(0))
    assert aspect.marks.mentions == (Mention(5, 8, "positive"),)
    assert stated(statement) == ((Statement(10, 19, "negative", None, None),), False)
    assert tagger(statements=False).examples(train, Random(0)) == [aspect]
    with pytest.raises(UserError, match="every row is a statement"):
        tagger(statements=False).check(train[1:])


def softplus(x):
    return math.log(1 + math.exp(x))


def loss_of(example, rows):
    """The text is "ab cd", and the themes `x` and `y` lie along the two axes."""
    head = StatementHead(GRAPH, "review", 0.5)
    head.learn_themes(rows)

    def tokens(states):
        segment = torch.zeros(states.shape[:2], dtype=torch.long)
        offsets = torch.tensor([[[0, 2], [3, 5]]])
        own = Tokens(states=states, mask=segment >= 0, segment=segment, offsets=offsets, span=None)
        return SimpleNamespace(encoded={"review": Encoded(None, own)})

    def run(names):
        return tokens(torch.eye(2)[["xy".index(each.fields["text"]) for each in names]][:, None])

    vectors = torch.tensor([[[3.0, 4.0], [0.0, 2.0]]])
    step = SimpleNamespace(
        examples=[example], outputs=tokens(vectors), run=run, log=lambda *_: None
    )
    tags = StatementTags(torch.tensor([[9.0, 2.0]]), torch.tensor([[[-1.0], [3.0]]]), vectors)
    return head.loss(step, tags, torch.tensor([[[1.0, 1, 2], [3, 1, 1]]]).log()).item()


def test_the_loss_of_labelled_statements():
    rows = splits("f :: ab [x+] cd [y?]").train
    (example,) = tagger().examples(rows, Random(0))
    starts, labels = softplus(-2), math.log(4 / 2) + math.log(5 / 3)
    requests = softplus(-1) + softplus(-3)
    themes = softplus(5 - 12 * 0.6) + softplus(12 * 0.8 - 5) + softplus(-5) + softplus(5 - 12)
    assert loss_of(example, rows) == approx(starts + labels + requests + themes, rel=1e-5)


def test_a_term_teaches_its_statement_its_label_and_theme():
    rows = [
        {"text": term, "aspect": term, "label": label, "field": "f", "themes": theme}
        for term, label, theme in (("ab", "positive", "x"), ("ef", "negative", "y"))
    ]
    data = Data(train="-", hold_out=0)
    train = load_splits(data, "aspect_sentiment", tiny.REGISTRY, {"train": rows}, marked=True).train
    marks = Marks((Mention(0, 2, "positive"), Mention(3, 5, "neutral")))
    example = Example(fields={"text": "ab cd", "aspect": "ab"}, columns={"field": "f"}, marks=marks)
    own = math.log(4 / 2) + softplus(5 - 12 * 0.6) + softplus(12 * 0.8 - 5)
    assert loss_of(example, train) == approx(0.5 * own, rel=1e-5)


def test_every_written_review_can_be_read():
    rows = list(datasets.Written().split("train"))
    assert len({row["text"] for row in rows}) > 0.99 * len(rows)


def test_the_amazon_labels_cover_their_reviews_and_a_term_has_its_theme(shared, monkeypatch):
    monkeypatch.setenv("CAUSALNLP_DATA", str(shared / "data"))
    texts = {name: datasets.amazon_reviews(name) for name in datasets.DEPARTMENTS}
    rows = list(datasets.AmazonStatements().split("train"))
    assert len(rows) == 1500
    for row in rows:
        department, number = row["id"].split("-")
        assert row["text"].replace(" ", "") == texts[department][int(number)].replace(" ", "")
    themes = {row["aspect"]: row["themes"] for row in datasets.MamsThemes().split("train")}
    assert [themes[term] for term in ("sushi", "waitress", "bar")] == ["food", "service", None]
