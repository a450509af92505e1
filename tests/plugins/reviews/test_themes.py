from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from causalnlp import UserError
from causalnlp_reviews.analysis.quotes import Opinion, quote, typical
from causalnlp_reviews.analysis.reading_statements import Statement
from causalnlp_reviews.analysis.theme_names import product_names
from causalnlp_reviews.analysis.themes import (
    GENERAL,
    GivenThemes,
    complete_themes,
    find_themes,
    read_themes,
    term_key,
    themes_text,
)

ANGLES = {"food": 0, "bite": 30, "snack": 52, "wine": 80, "server": 170, "staff": 260}
ANGLES = {term_key(term): angle for term, angle in ANGLES.items()}


def embed(terms):
    """The known terms lie on a circle, and each other one has a direction of its own."""
    vectors = np.zeros((len(terms), 200))
    for row, key in enumerate(map(term_key, terms)):
        if key in ANGLES:
            vectors[row, :2] = np.cos(np.radians(ANGLES[key])), np.sin(np.radians(ANGLES[key]))
        else:
            vectors[row, 2 + sum(key.encode()) % 198] = 1
    return vectors


@pytest.mark.parametrize(
    "forms",
    [
        "portion|The Portions",
        "battery|batteries",
        "cookie|cookies",
        "dish|dishes",
        "glass|glasses",
        "price|prices",
        "knife|knives",
        "shelf|shelves",
        "lens|lenses",
        "bus|buses",
        "child|children",
        "smoothie|smoothies",
        "quiche|quiches",
        "tomato|tomatoes",
        "menu|menus",
        "USB port|usb ports",
        "wine  list|my wine lists",
    ],
)
def test_forms_of_a_term_are_one(forms):
    assert len(set(map(term_key, forms.split("|")))) == 1


def test_other_words_stay_apart():
    words = [
        "glass",
        "glaze",
        "ship",
        "shipping",
        "bass",
        "base",
        "it",
        "its",
        "",
        "1",
        "咖啡",
        "a-",
    ]
    assert len(set(map(term_key, words))) == len(words)


def test_terms_join_the_nearest_theme_which_the_commonest_names():
    terms = Counter({"food": 9, "wine": 5, "bites": 4, "Bite": 1, "snack": 2, "product": 20})
    terms |= {"waiter": 3, "staff": 6, "waitress": 1, "server": 1}
    assert find_themes(terms, embed) == {
        "food": ["food", "bites", "bite"],
        "staff": ["staff", "waiter", "server", "waitress"],
        "wine": ["wine", "snack"],
        GENERAL: ["product"],
    }
    assert list(find_themes(Counter(["staff", "server"]), embed)) == ["server", "staff", GENERAL]
    assert find_themes(Counter(), embed) == {GENERAL: []}


def test_a_users_themes_take_their_terms_and_near_ones(caplog):
    caplog.set_level("INFO")
    terms = Counter({"bites": 4, "snack": 2, "wine": 1, "waiter": 3, "parking": 1, "view": 1})
    given = {"food": [], "service": [], "outside": ["Views"], "unsaid": [], GENERAL: ["bite"]}
    assert complete_themes(GivenThemes(given), terms, embed) == {
        "food": ["snack"],
        "service": ["waiter"],
        "outside": ["view"],
        "unsaid": [],
        GENERAL: ["bites"],
    }
    assert "joined a theme: 2, such as waiter (service), snack (food)" in caplog.text


@pytest.mark.parametrize("comments", [True, False])
def test_the_terms_of_a_deleted_line_join_no_other_theme(comments):
    terms = Counter({"food": 9, "wine": 5, "bites": 4, "snack": 2, "staff": 6, "waiter": 1})
    lines = themes_text(GivenThemes(find_themes(terms, embed), were_found=True)).splitlines(
        keepends=True
    )
    lines.remove("wine: [wine, snack]\n")  # "snack" is near to "bites"
    Path("t.yaml").write_text("".join(each for each in lines if comments or each[0] != "#"))
    assert complete_themes(read_themes("t.yaml"), terms + Counter(["waitress"]), embed) == {
        "food": ["food", "bites"],
        "staff": ["staff", "waiter", "waitress"],
        GENERAL: [],
    }


def test_a_singular_and_its_plural_can_be_listed_apart():
    given = read_themes({"window": ["glass"], "eyewear": ["glasses"]})
    themes = complete_themes(given, Counter(["glass", "The glasses"]), embed)
    assert themes == {"window": ["glass"], "eyewear": ["glasses"], GENERAL: []}


def test_the_themes_that_a_release_wrote_give_themselves_back():
    given = read_themes(Path(__file__).parents[2] / "releases/cedbda1/findings/themes.yaml")
    terms = Counter(term for own in given.themes.values() for term in own)
    completed = complete_themes(given, terms, embed)
    assert given.were_found and len(terms) > 10
    assert {k: set(v) for k, v in completed.items()} == {k: set(v) for k, v in given.themes.items()}


def test_written_themes_read_back_and_mistakes_are_named():
    themes = {"no": ["no", "007", "a: b", "1e3", "null"], "#1": ["é"], GENERAL: []}
    Path("t.yaml").write_text(themes_text(GivenThemes(themes, were_found=True)), "utf-8")
    assert read_themes("t.yaml") == GivenThemes(themes, were_found=True)
    Path("t.yaml").write_text("food: meal, dish\nnoise:\n")
    assert read_themes("t.yaml") == GivenThemes({"food": ["meal", "dish"], "noise": []})
    for text, message in [
        ("a: [dish]\nb: [The Dish]", "'The Dish' is in both 'a' and 'b'"),
        ("a: {b: c}", "must have a list of terms"),
        ("", "give each theme with its terms"),
    ]:
        Path("t.yaml").write_text(text)
        with pytest.raises(UserError, match=message):
            read_themes("t.yaml")


def test_a_quote_is_the_aspects_sentence_and_repeats_are_left_out():
    assert quote("Hi there. Cold soup, 2.5 stars! Bye.", 15, 19) == {
        "before": "Cold ",
        "aspect": "soup",
        "after": ", 2.5 stars!",
    }
    cut = quote("long " * 50 + "soup" + " long" * 50, 250, 254)
    assert cut["before"].startswith("… long") and cut["after"].endswith("long …")
    texts = ["Cold soup.", "cold soup!", "Thin soup, sad soup."]
    places = [(0, 5, 0.7), (1, 5, 0.9), (2, 5, 0.8), (2, 15, 0.6)]
    opinions = [Opinion(review, "soup", at, at + 4, "bad", sure) for review, at, sure in places]
    assert [each["row"] for each in typical(opinions, texts, [1, 2, 5])] == [5, 2]


def test_the_product_and_its_maker_name_no_theme():
    texts = ["The lid of this blender leaks", "I like this blender and the USB port"] * 2
    texts += ["the people at Acme lost the app and the lid", "Lid is bad, and so is the Acme X2"]
    statements = [Statement(text, None, []) for text in texts]
    names = ["lid", "blender", "acme", "acme x2", "usb port", "app", "price"]
    assert product_names(names, statements) == ["blender", "acme", "acme x2", "app"]
    german = [Statement("Leider war die Suppe kalt und die Suppe dünn", None, [])]
    assert product_names(["suppe"], german) == []
