from dataclasses import replace
from random import Random
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from causalnlp import UserError
from tests import tiny

RUDE = tiny.example("The waiter was rude all day to my friend.", "waiter", "negative")
AT_THE_BAR = tiny.example("We sat at the bar.", "bar", "neutral")


def part(name, labels=tiny.LABELS, **options):
    component = tiny.REGISTRY.get("intervention", name)
    return component(component.Options(**options), tiny.graph(labels=labels))


def fully_marked(labels=tiny.LABELS):
    """Rows in which a word that is an aspect is always marked, and a third are neutral."""
    return [tiny.example(f"Tea {n}", "Tea", labels[n % 3]) for n in range(60)]


def added(rows, seed=0, share=1, evidence=None, **options):
    bystanders = part("bystanders", share=share, **options)
    evidence = evidence or fully_marked(options.get("labels", tiny.LABELS))
    bystanders.prepare(SimpleNamespace(examples=evidence))
    epoch = bystanders.examples(rows, Random(seed))
    assert epoch[: len(rows)] == rows
    return epoch[len(rows) :]


def bracketed(row):
    text, (_, start, end) = row.fields["text"], row.span
    return f"{text[:start]}[{text[start:end]}]{text[end:]}"


def test_a_bystander_is_an_unmarked_noun_or_a_neutral_phrase_put_after_an_aspect():
    rows = [row for seed in range(30) for row in added([RUDE, AT_THE_BAR], seed)]
    assert {row.label for row in rows} == {"neutral"}
    assert set(map(bracketed, rows)) == {
        "The waiter was rude all day to my [friend].",
        "The waiter was rude all day to my [bar].",
        "The waiter at the [bar] was rude all day to my friend.",
    }


@pytest.mark.parametrize(
    "row",
    [
        tiny.example("I am in love with the soup.", "soup", "positive"),
        tiny.example("The soup was made for a winner.", "soup", "positive"),
        tiny.example("I had soup with my friend.", "soup", "neutral"),
        tiny.example("Good soup, and I was happy with the evening.", "soup", "positive"),
        tiny.example("I love the taste of the broth.", "taste", "positive"),
        tiny.example("Die Suppe war lecker.", "Suppe", "positive"),
    ],
)
def test_marked_aspects_opinion_words_and_texts_without_opinions_give_none(row, caplog):
    assert added([row] * 4) == []
    assert "it found no noun after a preposition" in caplog.text


def test_a_noun_that_is_an_aspect_elsewhere_is_not_called_neutral():
    friend = tiny.example("Lovely friend.", "friend", "positive")
    assert not any(added([RUDE, friend], seed) for seed in range(10))


def reviews(count, marked):
    """Texts that each name three aspects, of which `marked(number)` gives those with a row."""
    labels = {"soup": "positive", "tea": "negative", "bar": "neutral"}
    text = "Good soup and bad tea at the bar, for my uncle. Visit {}."
    return [
        tiny.example(text.format(number), aspect, labels[aspect])
        for number in range(count)
        for aspect in marked(number)
    ]


@pytest.mark.parametrize(
    ("rows", "complete"),
    [
        (reviews(30, lambda n: ("soup", "tea", "bar")), True),
        (reviews(90, lambda n: [("soup", "tea", "bar")[n % 3]]), False),  # one aspect of each text
        (reviews(30, lambda n: ("soup", "tea")), False),  # only those with an opinion
        (reviews(5, lambda n: ("soup", "tea", "bar")), False),  # too few to tell
    ],
)
def test_only_data_that_shows_all_aspects_to_be_marked_gets_bystanders(rows, complete, caplog):
    new = added(rows, evidence=rows)
    assert {row.fields["aspect"] for row in new} == ({"uncle"} if complete else set())
    assert ("do not show that every aspect is marked" in caplog.text) != complete


def test_a_text_gets_no_neutral_row_for_an_aspect_that_it_already_names():
    crowded = tiny.example("The bar was crowded.", "bar", "negative")
    assert not any(added([crowded, AT_THE_BAR], seed) for seed in range(10))


def test_the_share_bounds_the_new_rows_and_so_does_the_number_of_phrases():
    assert len(added([RUDE, AT_THE_BAR] * 20, share=0.2)) <= 8
    assert 5 <= len(added([RUDE] * 200 + [AT_THE_BAR])) <= 10


@given(st.integers(0, 10**6))
def test_the_seed_decides_the_rows_and_each_span_is_on_its_aspect(seed):
    rows = [RUDE, AT_THE_BAR, *tiny.examples(tiny.sample("train")[:120])]
    new = added(rows, seed)
    assert new == added(rows, seed) != []
    assert all(f"[{row.fields['aspect']}]" in bracketed(row) for row in new)


def test_the_neutral_label_can_be_named(caplog):
    stars = ("1", "3", "5")
    rows = [replace(RUDE, label="1"), replace(AT_THE_BAR, label="3")] * 5
    assert {row.label for row in added(rows, labels=stars, neutral=3)} == {"3"}
    assert added(rows, labels=stars) == []
    part("bystanders", stars).prepare(SimpleNamespace(examples=rows))
    assert "interventions.bystanders.neutral=LABEL" in caplog.text
    with pytest.raises(UserError, match="one of the labels: 1, 3, 5"):
        part("bystanders", stars, neutral="meh")


def test_two_opposite_labels_get_no_warning(caplog):
    part("bystanders", ("negative", "positive")).prepare(SimpleNamespace(examples=[RUDE]))
    assert not caplog.messages


def test_fixed_categories_get_no_bystanders_and_no_warning(caplog):
    rows = [RUDE, *[tiny.example("We sat near my friend.", "service", "neutral")] * 2]
    assert (added(rows, evidence=rows), caplog.messages) == ([], [])


def test_contrast_weighting_multiplies_the_rows_of_texts_that_disagree_even_when_rewritten():
    marked = [
        ("Good soup, bad tea", "soup", "positive"),
        ("Good soup, bad tea", "tea", "negative"),
        ("Good soup, bad tea", "noise", "unknown"),
        ("Good soup, good tea", "soup", "positive"),
        ("Good soup, good tea", "tea", "positive"),
        ("Good soup, good tea", "noise", "unknown"),
    ]
    rows = [replace(tiny.example(*row), id=str(n // 3)) for n, row in enumerate(marked)]
    weighting = part("contrast_weighting", ("negative", "positive", "unknown"), weight=4)
    weighting.prepare(SimpleNamespace(examples=rows))
    rewritten = [replace(row, fields={**row.fields, "text": "Other"}) for row in rows]
    losses = weighting.loss(torch.full((6,), 0.5), SimpleNamespace(examples=rewritten))
    assert losses.tolist() == [2, 2, 0.5, 0.5, 0.5, 0.5]
