import re
from contextlib import suppress
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from causalnlp import Unsure
from causalnlp_robust.english import word_lists
from causalnlp_robust.english.donors import Donors
from causalnlp_robust.english.joining import join
from causalnlp_robust.english.reversed_rows import Reverser
from tests import tiny

POLARITIES = {"positive": 1, "negative": -1}
LABELS = {"+": "positive", "-": "negative", "0": "neutral"}
OPPOSITE = {"positive": "negative", "negative": "positive"}
DONORS = tiny.examples(tiny.sample("train"))


def rows(marked):
    """A row for each aspect that is marked as in "The [+soup] is good"."""
    mark = re.compile(r"\[([+0-])(.*?)\]")
    text = mark.sub(r"\2", marked)
    return [
        tiny.example(text, found[2], LABELS[found[1]], found.start() - 3 * number)
        for number, found in enumerate(mark.finditer(marked))
    ]


def pattern(expected):
    """In `expected`, <good> stands for any antonym of good."""
    parts = re.split(r"<(.*?)>", expected)
    return "".join(
        f"(?i:{'|'.join(word_lists.ANTONYMS[part])})" if number % 2 else part
        for number, part in enumerate(parts)
    )


def mentioned(example):
    return example.fields["text"][example.span.start : example.span.end]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("The [-soup] is not very good", "The soup is very good"),
        ("The [+soup] wasn’t bad", "The soup was bad"),  # noqa: RUF001
        ("I don't like the [-soup]", "I do like the soup"),
        ("The [+soup] is never bland", "The soup is always bland"),
        ("Low [+price]", "High price"),
        ("I loved the [+soup]", "I <loved> the soup"),
        ("I recommend the [+soup]", "I do not recommend the soup"),
        ("The [+soup] is a joy", "The soup is not a joy"),
        ("The [+fan] works well", "The fan works <well>"),
        ("We had a good [+tea]", "We had (a (?![aeiou])|an (?=[aeiou]))<good> tea"),
        (
            "The [+soup] is fresh and tasty",
            "The soup is (not fresh|<fresh>) and (not tasty|<tasty>)",
        ),
        ("Slow, rude [-staff]", "<slow>, <rude> staff"),
        (
            "I loved the [+soup], and our [+cook] is good",
            "I <loved> the soup, but our cook is good",
        ),
        ("I loved the [+soup] but the [-tea] is bad", "I <loved> the soup and the tea is bad"),
        ("The [+soup] is perfect", "The soup is <perfect>"),
        ("The [-soup] is terrible", "The soup is (?!fine|decent)<terrible>"),
        ("The [+soup] is good", "The soup is (not good|(?!mediocre)<good>)"),
        ("I loved the [+good earth tea]", "I <loved> the good earth tea"),
    ],
)
def test_the_targets_opinion_is_reversed(marked, expected):
    target, *_ = examples = rows(marked)
    for seed in range(12):
        result = Reverser(examples, POLARITIES).target(target, Random(seed))
        assert re.fullmatch(pattern(expected), result.fields["text"])
        assert result.label == OPPOSITE[target.label]


@pytest.mark.parametrize(
    "marked",
    [
        "The [0soup] is good",
        "The [-soup] is good",
        "The [+soup] is to die for",
        "The [+screen] is large",
        "I love the [+screen] because the room is sunny",
        "The [+soup] is good and velvety",
        "The [+soup] is good but cold and bland",
        "The [-soup] could be good",
        "If the [-soup] is bad, leave",
        "Is the [+soup] any good?",
        "No wonder the [+soup] is good",
        "The [+soup] is good, I can't get enough of it",
        "We adored the [+soup] and the [+tea] is good",
        "The [+soup] came with a good [+roll]",
        "We were ignored by the [-waiter]",
        "The [-waiter] was abusive",
        "Thankfully the [+soup] came",
        "We ordered the love [+cake]",
        "Generous [+portions] hit the spot",
        "The [+show] was great they dance on the tables",
        "We keep dreaming of meeting the great [+staff]",
        "We came back because of the good [+soup]",
        "Try the great [+soup]",
        "The [+darts] are sturdy, but small",
        "I didn't like the [-soup] at all",
        "The [+app] is great, it takes sharp [+pictures]",
        "The [+price] is fair (a [0soup] is two dollars)",
        "Die [-Suppe] kam kalt",
    ],
)
def test_a_doubtful_row_is_left_alone(marked):
    target, *_ = examples = rows(marked)
    with pytest.raises(Unsure):
        Reverser(examples, POLARITIES).target(target, Random(0))


def test_other_aspects_are_reversed_only_where_the_target_keeps_its_opinion():
    target, *_ = examples = rows("The [+soup] is good, and I loved the [+tea]. I hated the [-bun]")
    reverser = Reverser(examples, POLARITIES)
    for only_agreeing, last in ((True, "hated"), (False, "<hated>")):
        result = reverser.others(target, Random(0), only_agreeing=only_agreeing)
        expected = f"The soup is good, but I <loved> the tea. I {last} the bun"
        assert re.fullmatch(pattern(expected), result.fields["text"])
    for marked in ("The [+soup] and [+tea] are good", "[+Soup], too, and the [+tea] is good"):
        target, *_ = examples = rows(marked)
        with pytest.raises(Unsure):
            Reverser(examples, POLARITIES).others(target, Random(0), only_agreeing=True)


PIECES = [
    *"the a an is was isn't not never very and but , . ! ( I it with".split(),  # noqa: SIM905
    *"good GREAT Bad rude love loved like well long joy İ ß 屏幕 🙂 \n".split(" "),  # noqa: SIM905
    *["[+soup]", "[-Wine list]", "[0tea]", "[+U.S.]", "[-good cake]", "x[+fan]y"],
    *["the [+soup] is good", "I hated the [-tea]", "not a good [-bun]", ", and", ", but"],
]
REVIEWS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=14).map(" ".join).map(rows)


@settings(max_examples=400)
@given(REVIEWS, st.integers(0, 99))
def test_a_reversal_keeps_the_span_follows_its_rule_and_is_seeded(examples, seed):
    reverser = Reverser(examples, POLARITIES)
    for example in examples:
        for rewrite, options, label in (
            (reverser.target, {}, OPPOSITE.get(example.label)),
            (reverser.others, {"only_agreeing": False}, example.label),
        ):
            with suppress(Unsure):
                result = rewrite(example, Random(seed), **options)
                assert mentioned(result) == result.fields["aspect"] == example.fields["aspect"]
                assert result.fields["text"] != example.fields["text"]
                assert result.label == label
                assert result == rewrite(example, Random(seed), **options)


@settings(max_examples=200)
@given(REVIEWS, st.integers(0, 99), st.booleans())
def test_joining_keeps_the_span_the_label_and_the_words(examples, seed, before):
    for example in examples:
        result = join(
            example, tiny.example("The view is fine.", "view"), Random(seed), before=before
        )
        assert (mentioned(result), result.label) == (example.fields["aspect"], example.label)
        parts = [
            re.findall(r"\w+", t.lower()) for t in (example.fields["text"], "the view is fine")
        ]
        first, second = reversed(parts) if before else parts
        joined = re.findall(r"\w+", result.fields["text"].lower())
        assert joined in ([*first, *link, *second] for link in ([], ["and"], ["but"]))


@pytest.mark.parametrize("aspect", ["Burger", "fries", "red wine", "price", "batteries"])
def test_a_joined_sentence_never_mentions_the_target(aspect):
    donors, random = Donors(DONORS, 14), Random(0)
    target = tiny.example(f"Fine {aspect}.", aspect)
    drawn = {donors.draw(target, tiny.LABELS, random).fields["text"] for _ in range(500)}
    stem = aspect.lower().split()[-1][:5]
    assert any(stem in donor.fields["text"] for donor in DONORS)
    assert len(drawn) > 20
    assert not any(stem in sentence.lower() or len(sentence.split()) > 14 for sentence in drawn)
