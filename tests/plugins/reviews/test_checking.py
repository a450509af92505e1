"""The sheet for checking the model, and the reading that is kept for analysing again."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import load_workbook
from pytest import approx

import causalnlp
from causalnlp import UserError
from causalnlp.output.writers import write_rows
from causalnlp_reviews.analysis import kept_readings
from tests.plugins.reviews.test_statements import ByWords

SHEET = "findings-check.xlsx"
MODEL = Path(kept_readings.__file__).parents[1] / "reviews_en"


def reviews():
    """A quarter have cold soup, and a quarter stone soup, in which the model sees no fault."""
    rows = []
    for number in range(120):
        soup, is_late = ("cold", "stone", "tasty", "tasty")[number % 4], number % 3 == 0
        text = f"The soup is {soup}. It was {'late' if is_late else 'prompt'} for guest{number}."
        stars = 2 + 2 * (soup == "tasty") + (not is_late)
        rows.append({"text": text, "stars": stars, "shop": "ab"[number // 60]})
    return rows


@pytest.fixture(autouse=True)
def loads(monkeypatch):
    """Give the texts that each model that was loaded has read."""
    loaded = []

    def load(*_, **__):
        loaded.append(texts := [])
        model = ByWords()
        model.read = lambda part: texts.extend(part) or ByWords.read(model, part)
        return model

    monkeypatch.setattr("causalnlp_reviews.analysis.analysing.load", load)
    return loaded


def analyse(rows=None, **arguments):
    arguments = {"rating": "stars", "themes": ["food", "delivery"]} | arguments
    found = causalnlp.analyse(rows or reviews(), **arguments).to_dict()
    return found | {theme["name"]: theme for theme in found["themes"]}


def checked_sheet(size, marked):
    analyse(check=size, out="findings")
    sheet = pd.read_excel(SHEET, dtype=str)
    sheet.loc[sheet["review"].str.contains("stone"), "about food"] = "complaint"
    sheet.loc[: marked - 1, "checked"] = "yes"
    return sheet


def test_a_sheet_is_written_corrected_and_used(cli):
    write_rows(Path("r.csv"), reviews())
    Path("themes.yaml").write_text("[food, delivery]")
    command = ("analyse", "r.csv", "--rating", "stars", "--themes", "themes.yaml")
    first = cli(*command, "--check", "200", "--json")
    assert f"--checked {SHEET}" in first.err and first.json()["check"] is None
    assert "is there already" in cli(*command, "--check", "200").err
    workbook = load_workbook(SHEET)
    header, *rows = workbook.active.rows
    place = {cell.value: number for number, cell in enumerate(header)}
    assert list(place)[:4] == ["id", "row", "review", "checked"] and len(rows) == 120
    for row in rows:
        text, food = row[2].value, row[place["about food"]]
        assert text == reviews()[row[1].value - 1]["text"]
        assert food.value == {"cold": "complaint", "ston": "neutral", "tast": "praise"}[text[12:16]]
        row[3].value, food.value = "Yes", "Complaint" if "stone" in text else food.value
    workbook.save(SHEET)
    assert "has checked rows" in cli(*command, "--check", "200", "--overwrite").err
    assert cli(*command, "--checked", SHEET).code == 0
    found = json.loads(Path("findings/findings.json").read_bytes())
    (food,) = (theme for theme in found["themes"] if theme["name"] == "food")
    assert (food["negative"], food["shares"]["negative"]["percent"]) == (30, approx(50))
    assert (food["effect"]["adjusted"], food["gain"], food["effect"]["corrected"]) == approx(
        (2, 1, True)
    )
    figures = [
        own["negative"][key]["percent"]
        for own in (food["check"], found["check"])
        for key in ("precision", "recall")
    ]
    assert figures == approx([100, 50, 100, 70])


def test_only_checked_rows_count_in_any_order_and_format(caplog):
    sheet = checked_sheet(100, 60)
    expected = analyse(checked=sheet)
    stone = sheet["review"][:60].str.contains("stone").sum()
    unread = 60 - sheet["review"][:60].str.contains("cold").sum()
    assert expected["food"]["shares"]["negative"]["percent"] == approx(25 + 75 * stone / unread)
    sheet.loc[60:, "about food"] = "nonsense"
    sheet[::-1].assign(notes="mine").to_csv("saved.csv", sep=";", index=False)
    found = analyse(reviews()[::-1], checked="saved.csv")
    assert (found["check"], found["food"]["cost"]) == (expected["check"], expected["food"]["cost"])
    assert found["check"]["reviews"] == 60 and "passed over" not in caplog.text
    analyse(checked=sheet[:60:2])
    assert "29 reviews of the random sample were passed over" in caplog.text
    found = analyse(checked=sheet, themes={"food": [], "waiting": ["prompt"]})
    assert (found["waiting"]["check"], found["waiting"]["cost"]["corrected"]) == (None, False)
    assert "no longer themes" in caplog.text


def test_a_sheet_that_cannot_be_used_is_refused_before_the_model_loads(loads):
    sheet = checked_sheet(40, 40)
    loads.clear()
    others = [row | {"text": row["text"] + "!"} for row in reviews()]
    for rows, arguments, message in [
        (None, {"checked": SHEET}, "has 0 checked rows.* Write yes"),
        (None, {"checked": sheet.assign(checked="later")}, "row 1: write yes under 'checked'"),
        (None, {"checked": sheet.assign(**{"about food": "prase"})}, "Did you mean 'praise'"),
        (None, {"checked": pd.concat([sheet, sheet])}, "row 41: the review .* twice"),
        (None, {"checked": sheet.drop(columns="id")}, "row 1 has no id"),
        (others, {"checked": sheet}, "Another 40 are of other reviews"),
        (None, {"check": 5, "out": "other"}, "at least 30"),
        (None, {"check": 50}, "give `out`"),
        (None, {"hold": "Stars"}, "holds the ratings"),
    ]:
        with pytest.raises(UserError, match=message):
            analyse(rows, **arguments)
    assert not loads
    with pytest.raises(UserError, match="no column for any of these themes"):
        analyse(checked=sheet, themes=["risotto"])


@pytest.fixture
def cache(monkeypatch):
    monkeypatch.setattr("causalnlp_reviews.analysis.analysing.FEWEST_TO_KEEP", 1)
    monkeypatch.setenv("CAUSALNLP_CACHE", "cache")
    return Path("cache/readings")


def test_analysing_again_reads_nothing_and_gives_the_same(cache, loads):
    fresh = causalnlp.analyse(reviews(), rating="stars", cache=False)
    assert not cache.exists()
    for _ in range(2):
        again = causalnlp.analyse(reviews(), rating="stars")
        assert (again.to_dict(), again.mentions()) == (fresh.to_dict(), fresh.mentions())
    causalnlp.analyse(reviews()[::-1], by="shop")
    assert list(map(len, loads)) == [120, 120]
    assert analyse(themes=["risotto", "food"]) == analyse(themes=["risotto", "food"], cache=False)
    assert list(map(len, loads[2:])) == [0, 120]
    kept = b"".join(path.read_bytes() for path in cache.glob("*/*"))
    assert kept and b"soup" not in kept and b"guest" not in kept


def test_a_reading_is_not_used_for_other_texts_or_another_model_or_if_damaged(cache, loads):
    shutil.copytree(MODEL, "mine")
    expected = analyse(model="mine")
    analyse([*reviews()[1:], reviews()[0] | {"text": "The soup is tasty."}], model="mine")
    analyse(model="mine", positive="neutral")
    for path in cache.glob("*/*"):
        path.write_bytes(path.read_bytes()[:-40])
    assert analyse(model="mine") == expected
    with Path("mine/model.safetensors").open("ab") as weights:
        weights.write(b"other")
    analyse(model="mine")
    assert list(map(len, loads)) == [120] * 5


def test_few_readings_are_kept_and_a_cache_that_cannot_be_written_is_no_error(cache, caplog):
    for number in range(12):
        analyse(reviews()[number : number + 1])
    assert len(list(cache.iterdir())) == 10
    shutil.rmtree(cache)
    cache.touch()
    assert analyse()["reviews"] == 120 and caplog.text.count("is not kept") == 1


def test_the_reading_of_a_model_without_statements_is_kept_too(cache, by_rule):
    rows = [{"text": "A good soup. Love it"}, {"text": "bad waiter"}]
    first = causalnlp.analyse(rows).mentions()
    by_rule._tag = None
    assert causalnlp.analyse(rows).mentions() == first and len(first) == 3


def test_findings_without_texts_hold_none(cache):
    analyse(out="findings", check=40)
    analyse(out="findings", texts=False)
    for path in Path("findings").iterdir():
        content = pd.read_excel(path, None) if path.suffix == ".xlsx" else path.read_text("utf-8")
        assert not any(f"guest{number}" in str(content) for number in range(120))
