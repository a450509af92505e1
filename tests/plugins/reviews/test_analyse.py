"""The whole command, on a model whose answers are known: it goes by a few words."""

import csv
import json
import re
from pathlib import Path

import pandas as pd
import pytest

import causalnlp
from causalnlp import UserError
from causalnlp.output.writers import write_rows
from tests import tiny
from tests.plugins.reviews.by_rule import reviews

pytestmark = pytest.mark.usefixtures("by_rule")


@pytest.mark.parametrize("name", ["reviews.csv", "reviews.xlsx"])
def test_the_command_finds_the_planted_effects_and_writes_five_files(cli, name):
    write_rows(Path(name), reviews())
    code, out, err = cli("analyse", name, "--rating", "stars", "--date", "when", "--by", "shop")
    assert (code, "rows without a text, which are left out: 1" in err) == (0, True)
    assert sorted(p.name for p in Path("findings").iterdir()) == [
        "findings.json",
        "findings.xlsx",
        "mentions.csv",
        "report.html",
        "themes.yaml",
    ]
    found = json.loads(Path("findings/findings.json").read_bytes())
    soup, waiter = found["themes"]
    complaints = sum("bad s" in row["Comment"].lower() for row in reviews())
    assert (soup["name"], soup["terms"], soup["reviews"]) == ("soups", ["soups", "soup"], 201)
    assert (soup["positive"], soup["negative"]) == (201 - complaints, complaints)
    assert [t["effect"]["adjusted"] for t in (soup, waiter)] == pytest.approx([2, 1])
    assert soup["gain"] == pytest.approx(2 * complaints / 200)
    assert (found["fix_first"], found["general"]["positive"]) == (["soups", "waiter"], 1)
    assert {(c["of"], c["group"]) for c in soup["changes"]} == {
        ("negative", "b"),
        ("positive", "a"),
    }
    assert (waiter["changes"], len(waiter["trend"])) == ([], 12)
    assert "Fix soups first" in out and "Complaints about soups are commoner for b: 100%" in out
    *_, named, unnamed = csv.DictReader(
        Path("findings/mentions.csv").read_text("utf-8").splitlines()
    )
    assert (named["row"], named["theme"], named["quote"][:11]) == ("202", "soups", "'=good soup")
    assert (unnamed["theme"], unnamed["aspect"]) == ("(general)", "")


def test_a_frame_and_a_sheet_with_only_texts_are_enough(cli):
    findings = causalnlp.analyse(pd.DataFrame(reviews()), rating="Stars", progress=False)
    assert findings.themes[0]["effect"]["adjusted"] == pytest.approx(2)
    assert len(findings.mentions()) == 402 and not Path("findings").exists()
    assert len(str(findings).splitlines()) == 3
    Path("one.csv").write_text("Was sagen Sie?\nThe bad soup\n")
    (theme,) = cli("analyse", "one.csv", "--json").json()["themes"]
    assert (theme["name"], theme["negative"], theme["effect"]) == ("soup", 1, None)
    assert causalnlp.analyse([{"text": "Hm."}], out="none").summary == [
        "No theme was found in 1 review."
    ]


def figures(rows, **arguments):
    """Return the findings without what depends on where a review stands in the file."""
    arguments = {"rating": "Stars", "date": "When", "by": "Shop", "progress": False} | arguments
    found = causalnlp.analyse(rows, **arguments).to_dict()
    for theme in found["themes"]:
        for quote in (*theme["quotes"]["positive"], *theme["quotes"]["negative"]):
            del quote["row"]
    return found


def rated(change):
    """Return the rated reviews, each with `change(stars, id)` for its 1 to 4 stars."""
    return [row | {"Stars": change(int(row["Stars"][0]), row["Id"])} for row in reviews()[:200]]


def test_the_order_of_the_rows_changes_nothing():
    rows = [*reviews(), {"Comment": "good soup, good soups", "Shop": "c"}]
    assert figures(rows) == figures(rows[::-1])
    tied = [{"text": "bad waiter"}, {"text": "good soups"}, {"text": "bad soup, bad waiter"}]
    for each in (tied, tied[::-1]):
        assert [theme["name"] for theme in causalnlp.analyse(each).themes] == ["soup", "waiter"]


def test_repeated_rows_give_the_figures_of_the_file_without_them(cli):
    assert figures(reviews() * 3) == figures(reviews()) | {"repeats": 402}
    write_rows(Path("r.csv"), reviews() * 2)
    assert "repeated reviews, which are left out: 201." in cli("analyse", "r.csv").err
    assert "which are left out: 201." in Path("findings/report.html").read_text("utf-8")
    assert cli("analyse", "r.csv", "--keep-repeats", "--json").json()["reviews"] == 402


def test_the_column_that_was_read_is_named_everywhere(cli):
    Path("r.csv").write_text("stars,verified_reviews,feedback\n5,It was a good soup.,1\n")
    said = cli("analyse", "r.csv", "--json")
    assert (said.json()["text_column"], said.json()["themes"][0]["name"]) == (
        "verified_reviews",
        "soup",
    )
    assert "the column 'verified_reviews'" in said.err
    assert "“verified_reviews”" in Path("findings/report.html").read_text("utf-8")


def test_scraped_text_is_read_and_quoted_as_the_clean_text():
    scraped = [{"text": "Hm.<br /><br />It wasn&#39;t <b>good</b>&nbsp;soup, cafÃ©."}]
    (mention,) = causalnlp.analyse(scraped).mentions()
    assert (mention["prediction"], mention["quote"]) == (
        "positive",
        "It wasn't good\xa0soup, café.",
    )


def test_a_complaint_about_an_aspect_is_no_verdict_on_the_whole():
    texts = ["A bad soup.", "A bad soup. We came at six.", "A bad soup. I sent it back.", "So bad"]
    findings = causalnlp.analyse([*texts, "A bad waiter! Love it anyway."])
    assert findings.to_dict()["general"] == {"positive": 1, "negative": 2}
    assert [each["row"] for each in findings.mentions() if not each["aspect"]] == [3, 4, 5]


@pytest.mark.parametrize(
    ("stars", "sentence"), [(5, "Every rating is 5, so"), ("", "No review has a rating, so")]
)
def test_ratings_that_do_not_vary_give_a_page_without_effects(cli, stars, sentence):
    write_rows(Path("r.csv"), rated(lambda *_: stars))
    code, out, _ = cli("analyse", "r.csv", "--rating", "stars")
    page = Path("findings/report.html").read_text("utf-8")
    assert code == 0 and sentence in out and sentence in page and "too few" not in out


@pytest.mark.parametrize(
    ("change", "cost"),
    [
        (lambda stars, _: 10 * stars, "20.0 points"),
        (lambda stars, _: 3 * stars - 3, "6.0 points"),
        (lambda stars, _: stars + 1, "2.0 stars"),
        (lambda stars, _: [0, 1, 3, 5][stars - 1], "3.\\d stars"),
    ],
)
def test_only_stars_are_called_stars(change, cost):
    findings = causalnlp.analyse(rated(change), rating="Stars", out="findings")
    assert re.search(f"costs about {cost}", findings.summary[2])
    assert ("stars" in Path("findings/report.html").read_text("utf-8")) == ("stars" in cost)


def test_a_reversed_scale_is_named_and_can_be_declared():
    grades, usual = rated(lambda stars, _: 6 - stars), figures(rated(lambda stars, _: stars))
    found = figures(grades)
    assert found["fix_first"] == [] and "probably reversed" in found["summary"][2]
    assert "--scale 5-1" in found["summary"][2]
    found = figures(grades, scale="5-1")
    assert found["fix_first"] == ["soups", "waiter"] and found["summary"][2].endswith("lower.")
    assert found["themes"][0]["gain"] == pytest.approx(usual["themes"][0]["gain"])
    assert found["rating"]["mean"] == pytest.approx(6 - usual["rating"]["mean"])


@pytest.mark.parametrize("factor", [1, 2])
def test_zeros_that_read_like_the_rest_get_a_question(factor):
    rows = rated(lambda stars, number: factor * (stars + 1) if number % 3 else 0)
    with pytest.raises(UserError, match=f"row 1: .* Does 0 mean unrated.*--scale 1-{5 * factor}"):
        figures(rows)
    found = figures(rows, scale=f"1-{5 * factor}")
    assert (found["reviews"], found["rating"]["reviews"]) == (200, 133)
    assert found["themes"][0]["effect"]["adjusted"] == pytest.approx(2 * factor)
    assert figures(rows, scale=f"0-{5 * factor}")["rating"]["reviews"] == 200


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rating": "star"}, "has no column 'star'. Did you mean 'Stars'"),
        ({"rating": "Shop"}, "row 1: 'a' is not a rating"),
        ({"text": "Body"}, "has no column 'Body'"),
        ({"date": "When", "date_order": "ydm"}, "dmy, mdy or ymd"),
        ({"rating": "Stars", "scale": "5"}, "from its worst rating to its best"),
        ({"scale": "1-5"}, "Name their column with --rating"),
        ({"text": "Id"}, "the column 'Id' holds no reviews"),
        ({"positive": "fine"}, "give --positive as one of"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(UserError, match=message):
        causalnlp.analyse(reviews(), **arguments)


@pytest.mark.parametrize(
    "text", ["Die Suppe war leider kalt und der Kellner unfreundlich.", "汤很冷"]
)
def test_reviews_that_are_not_english_get_a_warning(text, caplog):
    causalnlp.analyse(reviews())
    assert "English" not in caplog.text
    causalnlp.analyse([{"text": text}], out="findings")
    assert "do not look English" in caplog.text
    assert "do not look English" in Path("findings/report.html").read_text("utf-8")


def test_a_model_of_categories_gives_its_categories_as_themes(train, monkeypatch):
    monkeypatch.setattr("causalnlp_reviews.analysis.analysing.load", causalnlp.load)
    labels = ["positive", "negative", "not mentioned"]
    rows = [
        {"text": row["text"], "food": labels[n % 3], "noise": labels[n % 2]}
        for n, row in enumerate(tiny.sample("train")[:20])
    ]
    data = {
        "data.train": rows,
        "data.dev": None,
        "data.test": None,
        "data.aspects": ["food", "noise"],
    }
    run, texts = train("bert", data), [{"text": row["text"]} for row in rows]
    said = run.load().predict(texts)
    assert [(row["row"], row["aspect"]) for row in said[:3]] == [
        (1, "food"),
        (1, "noise"),
        (2, "food"),
    ]
    given = run.load().predict([{"text": row["text"], "aspect": row["aspect"]} for row in said])
    assert [row["probabilities"] for row in said] == [row["probabilities"] for row in given]
    findings = causalnlp.analyse(texts, model=run.folder, keep_repeats=True)
    themes = {theme["name"]: theme["reviews"] for theme in findings.themes}
    mentioned = [row["aspect"] for row in said if row["prediction"] != "not mentioned"]
    assert themes == {name: mentioned.count(name) for name in ("food", "noise")}
    with pytest.raises(UserError, match="needs its aspects marked"):
        causalnlp.analyse(texts, model=train(out="terms").folder)
