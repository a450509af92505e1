from dataclasses import replace
from random import Random
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from causalnlp import UserError
from tests import tiny

RUDE = tiny.example("The waiter was rude to my friend.", "waiter", "negative")
AT_THE_BAR = tiny.example("We sat at the bar.", "bar", "neutral")


def part(name, labels=tiny.LABELS, **options):
    component = tiny.REGISTRY.get("intervention", name)
    return component(component.Options(**options), tiny.graph(labels=labels))


def added(rows, seed=0, share=1, **options):
    epoch = part("bystanders", share=share, **options).examples(rows, Random(seed))
    assert epoch[: len(rows)] == rows
    return epoch[len(rows) :]


def bracketed(row):
    text, (_, start, end) = row.fields["text"], row.span
    return f"{text[:start]}[{text[start:end]}]{text[end:]}"


def test_a_bystander_is_an_unmarked_noun_or_a_neutral_phrase_put_after_an_aspect():
    rows = [row for seed in range(30) for row in added([RUDE, AT_THE_BAR], seed)]
    assert {row.label for row in rows} == {"neutral"}
    assert set(map(bracketed, rows)) == {
        "The waiter was rude to my [friend].",
        "The waiter was rude to my [bar].",
        "The waiter at the [bar] was rude to my friend.",
    }


@pytest.mark.parametrize(
    "row",
    [
        tiny.example("I am in love with the soup.", "soup", "positive"),
        tiny.example("The soup was made for a winner.", "soup", "positive"),
        tiny.example("I had soup with my friend.", "soup", "neutral"),
        tiny.example("Die Suppe war lecker.", "Suppe", "positive"),
    ],
)
def test_marked_aspects_opinion_words_and_texts_without_opinions_give_none(row, caplog):
    assert added([row] * 4) == []
    part("bystanders").prepare(SimpleNamespace(examples=[row] * 40))
    assert "bystanders cannot apply" in caplog.text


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
    rows = [RUDE, AT_THE_BAR, tiny.example("Rude to my friend.", "service", "negative")]
    part("bystanders").prepare(SimpleNamespace(examples=rows))
    assert (added(rows), caplog.messages) == ([], [])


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
