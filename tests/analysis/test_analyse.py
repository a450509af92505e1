"""The whole command, on a model whose answers are known: it goes by a few words."""

import csv
import json
import re
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver.common.by import By

import causalnlp
from causalnlp import Classifier, UserError
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.evaluation.finding import Tagged
from causalnlp.output.writers import write_rows
from tests import tiny

SCRIPT = '<script>document.title = "ran"</script>'


class ByRule(Classifier):
    """Finds soup and waiters, and takes the word before as the opinion."""

    def _tag(self, texts):
        tagged = []
        for text in texts:
            words = list(re.finditer(r"\w+", text.lower()))
            is_aspect = np.array([w[0] in ("soup", "soups", "waiter") for w in words], bool)
            good = np.array([False, *(w[0] == "good" for w in words)])[:-1]
            offsets = np.array([word.span() for word in words], int).reshape(-1, 2)
            unnamed = 9.0 * np.eye(4)[3 if "love it" in text.lower() else 0]
            tagged.append(
                Tagged(offsets, 9 * np.eye(3)[1 * is_aspect], 9 * np.eye(3)[2 * good], unnamed)
            )
        return tagged

    explain = logits = None

    def _warn_of_cut_inputs(self):
        pass


@pytest.fixture(autouse=True)
def by_rule(monkeypatch):
    model = ByRule(ASPECT_SENTIMENT, tiny.LABELS, 1.0, (), tiny.REGISTRY, True, (), "en")
    monkeypatch.setattr("causalnlp.analysis.analysing.load", lambda *_, **__: model)
    monkeypatch.setattr(
        "causalnlp.analysis.embedding.TermEncoder",
        lambda name: lambda terms: np.eye(2)[[int("soup" in term) for term in terms]],
    )
    return model


def reviews():
    """The soup is worth 2 stars and the waiter 1. Shop b's soup is always bad."""
    random, rows = Random(0), []
    for number in range(200):
        shop = "ab"[number % 2]
        soup, waiter = shop == "a" and random.random() < 0.8, random.random() < 0.5
        words = ["good" if each else "bad" for each in (soup, waiter)]
        text = f"It was {words[0]} {'Soups' if number % 5 else 'soup'}, and a {words[1]} waiter."
        stars = f"{1 + 2 * soup + waiter},0 out of 5"
        rows.append(
            {
                "Comment": text,
                "Stars": stars,
                "When": f"{1 + number % 28}.{1 + number % 12}.2025",
                "Shop": shop,
            }
        )
    return [
        *rows,
        {"Comment": "", "Stars": "1"},
        {"Comment": f"Love it. =good soup {SCRIPT}", "Shop": SCRIPT},
    ]


@pytest.mark.parametrize("name", ["reviews.csv", "reviews.xlsx"])
def test_the_command_finds_the_planted_effects_and_writes_four_files(cli, name):
    write_rows(Path(name), reviews())
    code, out, err = cli("analyse", name, "--rating", "stars", "--date", "when", "--by", "shop")
    assert (code, "rows without a text, which are left out: 1" in err) == (0, True)
    assert sorted(p.name for p in Path("findings").iterdir()) == [
        "findings.json",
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


def test_edited_themes_are_used_and_never_lost(cli):
    write_rows(Path("r.csv"), reviews())
    assert cli("analyse", "r.csv").code == cli("analyse", "r.csv").code == 0
    Path("findings/themes.yaml").write_text(edit := "all: [soup, waiter]  # mine\n")
    assert "has been edited" in cli("analyse", "r.csv").err
    found = cli("analyse", "r.csv", "--themes", "findings/themes.yaml", "--json").json()
    assert [(theme["name"], theme["reviews"]) for theme in found["themes"]] == [("all", 201)]
    assert "has been edited" in cli("analyse", "r.csv").err
    assert Path("findings/themes.yaml").read_text() == edit
    Path("report.html").write_text("mine")
    assert "is in the way" in cli("analyse", "r.csv", "--out", ".").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rating": "star"}, "has no column 'star'. Did you mean 'Stars'"),
        ({"rating": "Shop"}, "row 1: 'a' is not a rating"),
        ({"text": "Body"}, "has no column 'Body'"),
        ({"options": {"data.columns.text": None}}, "Name one with --text"),
        ({"date": "When", "date_order": "ymd"}, "dmy or mdy"),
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


def test_a_model_of_categories_gives_its_categories_as_themes(train, monkeypatch, caplog):
    monkeypatch.setattr("causalnlp.analysis.analysing.load", causalnlp.load)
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
    run.load().predict(texts, aspect="food")
    assert "this model has fixed categories (food, noise)" in caplog.text
    themes = {t["name"]: t["reviews"] for t in causalnlp.analyse(texts, model=run.folder).themes}
    mentioned = [row["aspect"] for row in said if row["prediction"] != "not mentioned"]
    assert themes == {name: mentioned.count(name) for name in ("food", "noise")}
    with pytest.raises(UserError, match="needs its aspects marked"):
        causalnlp.analyse(texts, model=train(out="terms").folder)


@pytest.mark.slow
def test_in_a_browser_themes_open_text_stays_text_and_a_phone_fits(browser):
    rows = [{"Comment": f"good soup {SCRIPT} {'x' * 90}", "Shop": SCRIPT}, *reviews()]
    causalnlp.analyse(rows, rating="Stars", date="When", by="Shop", out="findings")
    browser.get(Path("findings/report.html").resolve().as_uri())
    marks = browser.find_elements(By.CSS_SELECTOR, "details mark")
    assert not marks[0].is_displayed()
    browser.find_element(By.CSS_SELECTOR, "summary").click()
    assert marks[0].text.lower().startswith("soup")
    assert SCRIPT in browser.find_element(By.CSS_SELECTOR, "details").text
    assert (browser.title, browser.find_elements(By.CSS_SELECTOR, "script")) == (
        "What customers say",
        [],
    )
    phone = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    assert browser.execute_script("return document.documentElement.scrollWidth") == 360
    assert browser.get_log("browser") == []
