"""The rewrites on reviews of several sentences, and on categories."""

import re
from contextlib import suppress
from dataclasses import replace
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings

import causalnlp
from causalnlp import Marks, Mention, Unsure, UserError
from causalnlp_robust.english.category_labels import find_categories
from causalnlp_robust.english.donors import Donors
from causalnlp_robust.english.excerpts import excerpts
from causalnlp_robust.english.reversed_rows import Reverser
from causalnlp_robust.label_roles import Opposites
from tests import tiny
from tests.plugins.robust.test_rewrites import POLARITIES, REVIEWS, mentioned, pattern, rows
from tests.plugins.robust.test_robust import part

ABSENT = "not mentioned"
FILLER = "We had been meaning to come for many years, and at last found a free evening in May."
# These make "price" a part of the reviewed thing, and "kettle" the thing itself.
CONTEXT = rows("The [+price] is fair, the price is low, and what a price. I use this kettle daily.")


def reverse(marked, seed=0):
    examples = rows(marked)
    target = next(row for row in examples if row.label != "neutral")
    return Reverser([*examples, *CONTEXT], POLARITIES).target(target, Random(seed))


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
    result = Reverser(examples, POLARITIES).others(examples[0], Random(0), only_agreeing=True)
    assert result.fields["text"].endswith("blue and crimson wool is not a joy")
    clauses = reverse("I loved the [+soup] here and the [+tea] is good").fields["text"]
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
    with pytest.raises(Unsure):
        reverse(marked)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("Boils fast. I loved the [+kettle]. Buy two!", "I <loved> the kettle."),
        ("A steal. I loved the [+price]. We saved a lot.", "I <loved> the price."),
        ("Such a price! But I loved the [+price].", "But I <loved> the price."),
        (
            "I loved the [+price]. We saved. (The [-lid] sticks.) Buy two!",
            r"I <loved> the price. \(The lid sticks.\)",
        ),
        (
            "This [-cable] is terrible. The cable broke in a day and I want a refund.",
            "This cable is <terrible>.",
        ),
        ("The [0lid] is red. I loved the [+price].", "The lid is red. I <loved> the price."),
        ("It has a [0lid]. I loved the [+price].", "I <loved> the price."),
        ("I hated the [-price]. We paid a lot. The [-tax] came on top.", "I <hated> the price."),
    ],
)
def test_other_sentences_that_may_hold_the_old_opinion_are_taken_out(marked, expected):
    for seed in range(20):
        result = reverse(marked, seed)
        assert re.fullmatch(pattern(expected), result.fields["text"])
        assert mentioned(result) == result.fields["aspect"]


def test_training_reverses_a_whole_review_as_perturb_does():
    (row,) = rows("This [-cable] is terrible. The cable broke in a day and I want a refund.")
    reversal = part("opinion_reversal", probability=1)
    trained = [reversal.examples([row, *CONTEXT], Random(seed))[0] for seed in range(40)]
    given = [{**each.fields, "label": each.label} for each in (row, *CONTEXT)]
    tested = next(each for each in causalnlp.perturb(given).rows if each["variant"] == "revtgt")
    for text, label in [
        (tested["text"], tested["label"]),
        *((each.fields["text"], each.label) for each in trained),
    ]:
        assert re.fullmatch(pattern("This cable is <terrible>."), text)
        assert label == "positive"


@pytest.mark.parametrize(("rest", "label"), [("", "negative"), (" We saved a lot.", None)])
def test_another_aspects_mark_is_swapped_only_if_nothing_else_holds_its_opinion(rest, label):
    examples = rows(f"The [+lid] is good. I loved the [+price].{rest}")
    marks = Marks(tuple(Mention(e.span.start, e.span.end, e.label) for e in examples))
    target = replace(examples[0], marks=marks)
    result = Reverser([target, *CONTEXT], POLARITIES).others(target, Random(0), only_agreeing=True)
    assert [mention.label for mention in result.marks.mentions] == ["positive", label]


def test_no_part_is_reversed_where_the_target_is_the_reviewed_thing():
    target, *_ = examples = rows("I love this [+kettle]. The [+lid] is good.")
    reverser = Reverser(examples, POLARITIES)
    assert reverser.others(examples[1], Random(0), only_agreeing=True).label == "positive"
    with pytest.raises(Unsure):
        reverser.others(target, Random(0), only_agreeing=True)


def test_opposites_are_not_guessed_among_grades():
    grades = ("very negative", "negative", "positive", "very_positive")
    assert Opposites().among(grades) == {}
    assert Opposites(positive="positive", negative="negative").among(grades) == POLARITIES
    assert Opposites().among(("negative", "mixed", "positive")) == POLARITIES


def test_mentions_go_with_the_sentences_that_are_taken_out():
    examples = rows("The [+lid] fits. I loved the [+kettle]. The [-cord] frays.")
    marks = Marks(tuple(Mention(e.span.start, e.span.end, e.label) for e in examples))
    target = replace(examples[1], marks=marks)
    result = Reverser([target], POLARITIES).target(target, Random(0))
    assert result.marks.mentions == (Mention(result.span.start, result.span.end, "negative"),)


def test_a_category_keeps_only_sentences_whose_words_occur_without_it():
    text = "I loved the food. The chef was wonderful. Our waiter was rude. We will be back."
    target, *_ = examples = [*categorised(text, food="positive", service="negative"), *DINERS]
    result = Reverser(examples, POLARITIES, ABSENT).target(target, Random(0))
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
        Reverser(examples, POLARITIES).others(target, Random(0), only_agreeing=True)


@settings(max_examples=100)
@given(REVIEWS)
def test_every_rule_keeps_the_span_on_the_aspect(examples):
    reverser = Reverser(examples, POLARITIES)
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
        given = [{**row.fields, "label": row.label.replace(ABSENT, "blank")} for row in examples]
        return [
            r["text"] for r in causalnlp.perturb(given, options).rows if r["variant"] == "adddiff"
        ]

    reviews = [*rows(f"{FILLER} The [+soup] is hot."), *rows(f"The [-tea] is cold. {FILLER}")]
    first, second = perturbed(reviews)
    assert first.lower().count("the tea is cold") == second.lower().count("the soup is hot") == 1
    assert "waiter was rude" in perturbed(DINERS, "absent=blank")[0]
    with pytest.raises(UserError, match="absent must name one of the labels: blank, negative"):
        perturbed(DINERS, "absent=gone")


def test_resampling_draws_on_long_reviews_only_if_asked(caplog):
    reviews = [*rows(f"{FILLER} The [+soup] is hot."), *rows(f"The [-tea] is cold. {FILLER}")]
    for cut in (True, False):
        resampling = part("context_resampling", probability=1, excerpts=cut)
        resampling.prepare(SimpleNamespace(examples=reviews))
        epoch = resampling.examples(reviews, Random(0))
        assert [old != new for old, new in zip(reviews, epoch, strict=True)] == [cut, cut]
        assert ("excerpts=true" in caplog.text) != cut


def joined_to(target, examples):
    """The texts that resampling, with its default options, makes of one row."""
    component = tiny.REGISTRY.get("intervention", "context_resampling")
    graph = tiny.graph(labels=tuple(sorted({row.label for row in examples})))
    resampling, place = component(component.Options(), graph), examples.index(target)
    resampling.prepare(SimpleNamespace(examples=examples))
    epochs = (resampling.examples(examples, Random(seed)) for seed in range(60))
    return {epoch[place].fields["text"].lower() for epoch in epochs} - {
        target.fields["text"].lower()
    }


@pytest.mark.parametrize("absent", [ABSENT, "Not-Mentioned", "N/A"])
def test_nothing_that_may_speak_of_a_category_is_joined_to_a_row_without_it(absent):
    examples = [replace(row, label=row.label.replace(ABSENT, absent)) for row in DINERS]
    texts = joined_to(examples[4], examples)  # food, in "We will be back."
    assert texts
    assert all("waiter was rude" in text for text in texts)
    assert not any(re.search("chef|soup|seat", text) for text in texts)


@pytest.mark.parametrize(
    "examples",
    [
        [replace(row, label=row.label.replace(ABSENT, "x")) for row in DINERS],
        [DINERS[0], DINERS[3], DINERS[7]],  # the last speaks of food too, and has no row for it
    ],
)
def test_a_missing_row_is_no_proof_of_silence_in_partly_labelled_categories(examples, caplog):
    assert joined_to(examples[0], examples) == set()
    assert "the labels do not show" in caplog.text


def test_among_terms_nothing_is_joined_that_speaks_of_the_whole_or_names_no_aspect():
    said = ("The [+soup] is hot.", "The [-lid] sticks.", "Awful [-product].", "[-Ruins] it all.")
    terms = [row for each in said for row in rows(each)]
    unnamed = [
        *categorised("Never again!", general="negative"),
        *categorised("Yum.", food="positive"),
    ]
    examples = [*terms, *unnamed]
    texts = joined_to(terms[0], examples)
    assert texts
    assert not any(re.search("awful|ruins|never|yum", text) for text in texts)
    assert joined_to(unnamed[1], examples) == set()


def test_terms_with_a_category_where_none_is_named_are_not_fixed_categories():
    terms = rows("The [+soup], [+tea] and [+bun] are good")
    assert find_categories([*terms, *categorised("Yum.", food="positive")], None) is None
    assert find_categories(DINERS, ABSENT) is not None
