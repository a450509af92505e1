"""The rewrites on reviews of several sentences, and on categories."""

import re
from contextlib import suppress
from dataclasses import replace
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causalnlp
from causalnlp import Marks, Mention, Unsure, UserError
from causalnlp_robust.categories import find_categories
from causalnlp_robust.donors import Donors
from causalnlp_robust.excerpts import excerpts
from causalnlp_robust.reversing import Reverser
from tests import tiny
from tests.plugins.test_rewrites import POLARITIES, REVIEWS, mentioned, pattern, rows
from tests.plugins.test_robust import part

ABSENT = "not mentioned"
FILLER = "We had been meaning to come for many years, and at last found a free evening in May."
# These make "price" a part of the reviewed thing, and "kettle" the thing itself.
CONTEXT = rows("The [+price] is fair, the price is low, and what a price. I use this kettle daily.")


def reverse(marked, rules, seed=0):
    target, *_ = examples = rows(marked)
    return Reverser([*examples, *CONTEXT], POLARITIES, rules).target(target, Random(seed))


def categorised(text, **labels):
    return [tiny.example(text, category, label) for category, label in labels.items()]


DINERS = [
    *categorised("The chef was wonderful.", food="positive", service=ABSENT),
    *categorised("Our waiter was rude.", food=ABSENT, service="negative"),
    *categorised("We will be back.", food=ABSENT, service=ABSENT),
    *categorised("Slow to bring cold soup.", food="negative", service="negative"),
    *categorised("Quick to seat us.", service="positive"),
]


def test_and_between_two_words_of_a_phrase_stays():
    examples = rows("I love the [+scarf] in blue and crimson [+wool] is a joy")
    for rules, link in (("plain", "but"), ("strict", "and")):
        result = Reverser(examples, POLARITIES, rules).target(examples[1], Random(0))
        assert result.fields["text"].endswith(f"blue {link} crimson wool is not a joy")
    clauses = reverse("I loved the [+soup] here and the [+tea] is good", "strict").fields["text"]
    assert clauses.endswith("here but the tea is good")


@pytest.mark.parametrize(
    "marked",
    [
        "The [-service] was very poor and rushed through the [0dessert]",
        "We had slow and rude [-service]",
        "The [-soup] and [-tea] were mediocre at best",
        "The [+soup] is good, but the other soups here are a joy",
        "Great [+value], much cheaper when we came in May",
    ],
)
def test_a_row_is_left_alone_if_only_part_of_its_opinion_would_be_reversed(marked):
    assert reverse(marked, "plain").label != rows(marked)[0].label
    with pytest.raises(Unsure):
        reverse(marked, "strict")


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("Boils fast. I loved the [+kettle]. Buy two!", "I <loved> the kettle."),
        ("Boils fast. I loved the [+price]. We saved a lot.", "Boils fast. I <loved> the price."),
        ("Such a price! But I loved the [+price].", "But I <loved> the price."),
        (
            "I loved the [+price]. We saved. (The [-lid] sticks.) Buy two!",
            r"I <loved> the price. \(The lid sticks.\)",
        ),
        ("I hated the [-price]. We paid a lot. The [-tax] came on top.", "I <hated> the price."),
    ],
)
def test_other_sentences_that_may_hold_the_old_opinion_are_taken_out(marked, expected):
    result = reverse(marked, "strict")
    assert re.fullmatch(pattern(expected), result.fields["text"])
    assert mentioned(result) == result.fields["aspect"]


def test_mentions_go_with_the_sentences_that_are_taken_out():
    examples = rows("The [+lid] fits. I loved the [+kettle]. The [-cord] frays.")
    marks = Marks(tuple(Mention(e.span.start, e.span.end, e.label) for e in examples))
    target = replace(examples[1], marks=marks)
    result = Reverser([target], POLARITIES, "strict").target(target, Random(0))
    assert result.marks.mentions == (Mention(result.span.start, result.span.end, "negative"),)


def test_a_category_keeps_only_sentences_whose_words_occur_without_it():
    text = "I loved the food. The chef was wonderful. Our waiter was rude. We will be back."
    target, *_ = examples = [*categorised(text, food="positive", service="negative"), *DINERS]
    result = Reverser(examples, POLARITIES, "strict", ABSENT).target(target, Random(0))
    expected = "I <loved> the food. Our waiter was rude. We will be back."
    assert re.fullmatch(pattern(expected), result.fields["text"])


@pytest.mark.parametrize(
    "marked",
    [
        "Quick and attentive [+staff]. I loved the staff's [+tea]",
        "I loved the [+tea], quick and attentive [+staff]",
        "I loved the [+tea], as was the [+staff]",
    ],
)
def test_another_aspect_is_not_reversed_if_the_target_shares_its_opinion(marked):
    examples = rows(marked)
    target = next(row for row in examples if row.fields["aspect"] == "staff")
    with pytest.raises(Unsure):
        Reverser(examples, POLARITIES, "strict").others(target, Random(0), only_agreeing=True)


@settings(max_examples=100)
@given(REVIEWS, st.sampled_from(["plain", "strict"]))
def test_every_rule_keeps_the_span_on_the_aspect(examples, rules):
    reverser = Reverser(examples, POLARITIES, rules)
    for example in examples:
        with suppress(Unsure):
            assert mentioned(reverser.target(example, Random(0))) == example.fields["aspect"]
        with suppress(Unsure):
            result = reverser.others(example, Random(0), only_agreeing=False)
            assert mentioned(result) == example.fields["aspect"]
    for row in excerpts(examples, 4) if examples else ():
        assert mentioned(row).casefold() == row.fields["aspect"].casefold()


def test_an_excerpt_is_the_aspects_sentence_or_else_its_clause():
    long = "the [-tea] was stale, although we had asked twice about [0cups] and been told to wait."
    cut = list(excerpts(rows(f"{FILLER} The [+soup] came first. Then, {long}"), 8))
    assert [(row.fields["text"].strip(), mentioned(row), row.label) for row in cut] == [
        ("The soup came first.", "soup", "positive"),
        ("The tea was stale", "tea", "negative"),
    ]


def test_no_excerpt_is_about_the_reviewed_thing_as_a_whole():
    said = "The [-lid] sticks. Poor [-kettle]. My [-hand] hurts from it. The product [-leaks]."
    donors = Donors([*rows(f"{FILLER} {said}"), *CONTEXT], 14, cut=True)
    target, random = tiny.example("Fine cord.", "cord"), Random(0)
    drawn = {donors.draw(target, ["negative"], random).fields["text"] for _ in range(40)}
    assert {text.strip() for text in drawn} == {"The lid sticks."}


@pytest.mark.parametrize(
    ("absent", "expected"),
    [(ABSENT, {"Our waiter was rude."}), (None, {"Our waiter was rude.", "Quick to seat us."})],
)
def test_the_labels_show_which_sentences_say_nothing_of_a_category(absent, expected):
    examples = [row for row in DINERS if absent or row.label != ABSENT]
    donors = Donors(examples, 14, categories=find_categories(examples, absent))
    target, random = tiny.example("Stale bread.", "food"), Random(0)
    assert {
        donors.draw(target, donors.labels, random).fields["text"] for _ in range(40)
    } == expected


def test_perturb_adds_to_long_reviews_and_takes_a_name_for_not_mentioned():
    def perturbed(examples, *options):
        given = [{**row.fields, "label": row.label.replace(ABSENT, "n/a")} for row in examples]
        return [
            r["text"] for r in causalnlp.perturb(given, options).rows if r["variant"] == "adddiff"
        ]

    reviews = [*rows(f"{FILLER} The [+soup] is hot."), *rows(f"The [-tea] is cold. {FILLER}")]
    first, second = perturbed(reviews)
    assert first.lower().count("the tea is cold") == second.lower().count("the soup is hot") == 1
    assert "waiter was rude" in perturbed(DINERS, "absent=n/a")[0]
    with pytest.raises(UserError, match="absent must name one of the labels: n/a, negative"):
        perturbed(DINERS, "absent=gone")


def test_resampling_draws_on_long_reviews_only_if_asked(caplog):
    reviews = [*rows(f"{FILLER} The [+soup] is hot."), *rows(f"The [-tea] is cold. {FILLER}")]
    for cut in (True, False):
        resampling = part("context_resampling", probability=1, excerpts=cut)
        resampling.prepare(SimpleNamespace(examples=reviews))
        epoch = resampling.examples(reviews, Random(0))
        assert [old != new for old, new in zip(reviews, epoch, strict=True)] == [cut, cut]
        assert ("excerpts=true" in caplog.text) != cut


def test_resampling_uses_the_labels_of_categories_only_if_asked():
    def joined_to_food(**options):
        component = tiny.REGISTRY.get("intervention", "context_resampling")
        graph = tiny.graph(labels=("negative", ABSENT, "positive"))
        resampling = component(component.Options(probability=1, **options), graph)
        resampling.prepare(SimpleNamespace(examples=DINERS))
        return " ".join(resampling.examples(DINERS, Random(n))[0].fields["text"] for n in range(20))

    assert "cold soup" in joined_to_food()
    careful = joined_to_food(categories=True)
    assert "waiter" in careful
    assert "cold soup" not in careful
