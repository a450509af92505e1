from random import Random

import pytest
from pytest import approx

from causalnlp import Example
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.diagnosis import shapley
from causalnlp.diagnosis.removable_words import parts, removable_words, with_space_before, without
from causalnlp.diagnosis.word_effects import WordEffects
from tests import tiny


def game(worth):
    return lambda coalitions: [float(worth(each)) for each in coalitions]


@pytest.fixture(scope="module")
def classifier(finished):
    return finished.load()


def test_exact_values_are_those_of_the_glove_game():
    # One left glove and two right ones. The fourth player has none.
    shares = shapley.exact(4, game(lambda team: 5 + (0 in team and bool(team & {1, 2}))))
    assert shares == (5, approx([2 / 3, 1 / 6, 1 / 6, 0]), [0] * 4)
    assert shapley.exact(0, game(lambda team: 5)) == (5, [], [])


def test_sampled_values_credit_repeated_cues_within_their_errors_and_add_up():
    any_of_three = game(lambda team: bool(team & {0, 1, 2}))
    shares = shapley.sampled(12, any_of_three, 200, Random(0))
    # A cue gains 1/2 in a pair of orders, unless it is the middle one: a third of the time.
    error = 0.5 * (2 / 9 / 200) ** 0.5
    assert shares.errors == approx([error] * 3 + [0] * 9, rel=0.1)
    assert shares.values[:3] == approx([1 / 3] * 3, abs=3 * error)
    assert shares.values[3:] == [0] * 9 and sum(shares.values) == approx(1)
    both = shapley.sampled(9, game(lambda team: {3, 7} <= team), 2, Random(0))
    assert both.values == [0, 0, 0, 0.5, 0, 0, 0, 0.5, 0]


def test_a_short_texts_values_follow_from_its_predictions(classifier):
    found = classifier.explain(text="Cold soup again", aspect="soup")
    texts = ["soup", "Cold soup", "soup again", "Cold soup again"]
    none, cold, again, both = (
        row["probabilities"][found["prediction"]]
        for row in classifier.predict(text=texts, aspect="soup")
    )
    first, second = found["shapley"]["parts"]
    assert (found["shapley"]["exact"], first["word"], second["word"]) == (True, "Cold", "again")
    assert found["shapley"]["baseline"] == approx(none, abs=1e-6)
    assert first["value"] == approx((cold - none + both - again) / 2, abs=1e-6)
    assert second["value"] == approx((again - none + both - cold) / 2, abs=1e-6)
    assert abs(first["value"] - second["value"]) > 1e-5


def test_a_long_text_is_explained_in_few_parts_the_same_way_each_time(classifier, monkeypatch):
    example = tiny.example("good " * 100 + "soup" + " was bad" * 25, "soup")
    model, words, sizes = classifier.model, removable_words(example, ASPECT_SENTIMENT), []
    predict = model.predict
    monkeypatch.setattr(model, "predict", lambda batch: sizes.append(len(batch)) or predict(batch))
    effects = WordEffects(classifier.logits, ASPECT_SENTIMENT, classifier.labels, model.temperature)
    found = effects.shapley(example, words, 0)
    assert not found["exact"] and len(found["parts"]) == 20 + 15 + 7 and sum(sizes) <= 256
    assert found == effects.shapley(example, words, 0)
    (whole,) = classifier.predict(**example.fields)
    total = found["baseline"] + sum(part["value"] for part in found["parts"])
    assert total == approx(whole["probabilities"][classifier.labels[0]], abs=1e-5)


@pytest.mark.parametrize("before", [0, 3, 70, 2000])
def test_parts_cover_every_word_once_and_those_near_the_aspect_stay_single(before):
    example = tiny.example("a " * before + "soup" + " b" * 60, "soup")
    found = parts(removable_words(example, ASPECT_SENTIMENT), example.span)
    said = [example.fields["text"][part.start : part.end] for part in found]
    assert " ".join(said) == "a " * before + " ".join("b" * 60) and len(said) <= 48
    assert said.count("b") >= 10 and said.count("a") >= min(before, 10)
    rest = without(example, [with_space_before(example, part) for part in found])
    assert rest.fields["text"].strip() == rest.fields["text"][slice(*rest.span[1:])] == "soup"


def test_a_long_text_without_a_mention_is_cut_evenly():
    example = Example(fields={"text": "a " * 240, "aspect": "noise"})
    found = parts(removable_words(example, ASPECT_SENTIMENT), None)
    assert [(part.start, part.end) for part in found] == [(n, n + 19) for n in range(0, 480, 20)]


def test_the_command_names_branches_by_what_they_read(cli, finished):
    out = cli("explain", finished.folder, "--text", "Cold soup", "--aspect", "soup").out
    for line in ("from the text and aspect", "from the aspect alone", "points it adds to"):
        assert line in out
    assert "branch" not in out and "fused" not in out
    assert cli("explain", finished.folder, "--text", "soup", "--aspect", "soup").code == 0
