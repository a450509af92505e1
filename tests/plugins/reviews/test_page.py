"""The page, the workbook and the quotes, on reviews whose reading is known."""

import base64
import gzip
import json
import re
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

import causalnlp
from causalnlp.output.writers import write_rows
from causalnlp_reviews.analysis import wording
from causalnlp_reviews.analysis.page import placed
from causalnlp_reviews.analysis.quotes import Opinion, typical
from tests.plugins.reviews.by_rule import SCRIPT
from tests.plugins.reviews.by_rule import reviews as soup_reviews
from tests.plugins.reviews.test_statements import ByWords

ODD = f"We ate 😀😀 here.\nThe soup was cold. We told Zelda {SCRIPT} {'x' * 90}"


def reviews():
    """Twenty a month. From July, half come late, which costs 2 stars. Cold soup costs 1.

    Five in each month have cold soup, one asks for something, and one is unhappy without a reason.
    """
    rows = []
    for number in range(240):
        month, place = 1 + number // 20, number % 20
        late, cold = month > 6 and place < 10, place % 4 == 0
        said = ["It came late."] * late + ["The soup was cold."] * cold
        said += ["Please offer delivery."] * (place == 18) + ["The soup was tasty."] * (place == 17)
        rows.append(
            {
                "text": " ".join([*said, f"We ordered {number}."]),
                "stars": 1 if place == 19 else 5 - 2 * late - cold,
                "date": date(2025, month, 1 + place),
                "shop": SCRIPT if number % 2 else "North",
            }
        )
    rows[0]["text"] = ODD
    return rows


@pytest.fixture
def analysed(monkeypatch):
    monkeypatch.setattr("causalnlp_reviews.analysis.analysing.load", lambda *_, **__: ByWords())

    def analyse(**options):
        write_rows(Path("r.csv"), reviews())
        columns = {"rating": "stars", "date": "date", "by": "shop", "themes": ["food", "delivery"]}
        return causalnlp.analyse("r.csv", **columns | options, out="findings", progress=False)

    return analyse


def source():
    return Path("findings/report.html").read_text("utf-8")


def words():
    return " ".join(re.sub(r"(?s)<(style|script).*?</\1>|<.*?>", "", source()).split())


def carried():
    return json.loads(gzip.decompress(base64.b64decode(re.search('"packed">(.*)<', source())[1])))


def sheets():
    book = openpyxl.load_workbook("findings/findings.xlsx")
    return {
        sheet.title: [dict(zip(next(sheet.values), row, strict=True)) for row in sheet.values][1:]
        for sheet in book
    }


class Page:
    """The page in a browser."""

    def __init__(self, browser):
        self.browser = browser

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [each.text for each in self.browser.find_elements(By.CSS_SELECTOR, selector)]

    def choose(self, name, text):
        self.browser.execute_script("document.querySelector('dialog').scrollTop = 0")
        if not self.find(".controls").is_displayed():
            self.find("#more-filters summary").click()
        Select(self.find(f"[name={name}]")).select_by_visible_text(text)

    def lists(self, count):
        WebDriverWait(self.browser, 20, 0.02).until(
            lambda _: self.find("#found").text == wording.counted(count, "review"), str(count)
        )

    def leave_list(self):
        self.find("#back").click()
        WebDriverWait(self.browser, 20, 0.02).until_not(lambda _: self.find("#list").is_displayed())

    def overflows(self):
        boxes = "[document.documentElement, document.querySelector('dialog')]"
        return self.browser.execute_script(
            f"return {boxes}.some(b => b.scrollWidth > b.clientWidth)"
        )


@pytest.fixture(params=[1200, 360], ids=["desktop", "phone"])
def page(request, browser, analysed):
    analysed()
    size = {"width": request.param, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    browser.get(Path("findings/report.html").resolve().as_uri())
    yield Page(browser)
    assert (browser.title, browser.get_log("browser")) == ("What customers say", [])
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


@pytest.mark.slow
def test_from_the_summary_to_a_review_by_search_and_filters(page):
    assert page.find(".advice").text.startswith("Fix delivery first")
    page.find(".summary a").click()
    page.lists(60 + 12)
    assert set(page.texts("#results mark")) == {"It came late.", "Please offer delivery."}
    page.find("#more").click()
    assert len(page.texts("#results li")) == 72 and not page.find("#more").is_displayed()
    page.choose("group", "North")
    page.lists(30 + 12)
    page.choose("rating", "2 stars")
    page.lists(18)
    page.find("[name=search]").send_keys('"ordered 22" SOUP')
    page.lists(3)
    assert page.texts("#results li:first-child .facts > *") == [
        *("2 stars", "2025-12-09", "North", "line 230")
    ]
    assert page.texts("#results li:first-child p:nth-child(2) b") == ["soup", "ordered 22"]
    page.browser.refresh()
    page.lists(3)
    page.find("#clear").click()
    page.lists(240)
    page.find("[name=search]").send_keys("(zelda")
    page.lists(0)
    page.leave_list()


@pytest.mark.slow
def test_bars_issues_periods_and_quotes_lead_to_their_reviews(page):
    for link, count in [
        ("#fix .ranked:nth-of-type(3) > a", 60),
        ("#fix .under a", 60),
        ("#talk .line:nth-of-type(3) a.praise", 12),
        ("#explained a", 12),
        ("#requests .issues a", 12),
        ("#time .over-time a:last-of-type", 20),
        ("#groups .line > a", 120),
        ("#theme-1 .over-time a:last-of-type", 11),
        ("#theme-1 blockquote a", 1),
    ]:
        page.find(link).click()
        page.lists(count)
        page.leave_list()
    assert not page.find("#theme-2 .issues").is_displayed()
    page.find("#talk a[href='#theme-2']").click()
    page.find("#theme-2 .issues a").click()
    page.lists(60)
    page.find("#back").send_keys(Keys.ESCAPE)
    WebDriverWait(page.browser, 20, 0.02).until(lambda b: b.current_url.endswith("#theme-2"))
    assert not page.overflows()


@pytest.mark.slow
def test_a_review_is_whole_stays_text_and_is_marked_after_emoji(page):
    page.browser.get(f"{page.browser.current_url}#reviews?line=2")
    page.lists(1)
    assert page.texts("#results li > p")[1:] == [ODD, "food: complaint"]
    assert page.texts("#results mark") == ["The soup was cold."]
    assert not page.overflows()


@pytest.mark.slow
def test_printing_opens_every_theme_and_then_folds_them_again(page):
    count = "document.querySelectorAll('.theme[open]').length"
    page.browser.execute_script(f"addEventListener('beforeprint', () => window.printed = {count})")
    page.browser.print_page()
    assert page.browser.execute_script(f"return [window.printed, {count}]") == [2, 1]


def test_the_page_says_what_changed_and_that_the_counts_are_the_models(analysed):
    analysed()
    said = words()
    assert said.index("nobody has checked them") < said.index("What to fix first")
    # 12 and then 72 of 120 complain. The 18 with both complaints have 2 stars, and 12 have 1.
    assert "delivery are rising: 5.0% of the reviews before 1 July 2025, and 55% since." in said
    assert "No clear change overall: 25% of the reviews before 1 July 2025, and 25% since." in said
    assert "The average rating was 4.55 before 1 July 2025, and 3.55 since." in said
    assert re.findall(r'class="bar (\w+)', source().partition("rating change?")[2])[:2] == [
        *("complaint", "faint")  # the part of food could be chance
    ]
    assert "60% of the 30 one- and two-star reviews have a complaint under these themes." in said
    assert "sample of" not in said.partition("What to fix first")[0]


def test_too_many_reviews_give_a_stated_sample_that_has_the_quoted_ones(analysed, monkeypatch):
    monkeypatch.setattr("causalnlp_reviews.analysis.page_reviews.ROOM", 2000)
    findings, lines = analysed(), carried()["lines"]
    assert 20 <= len(lines) <= 40 and f"a random sample of {len(lines)} can be read" in words()
    quoted = {q["row"] + 1 for t in findings.themes for own in t["quotes"].values() for q in own}
    assert quoted <= set(lines) and "Read the 72 complaints" in words()


def test_without_texts_no_file_has_a_reviews_words(by_rule):
    rows = [*soup_reviews(), {"Comment": "Zelda: bad soup"}]
    causalnlp.analyse(rows, rating="Stars", texts=False, out="findings")
    files = [
        each.read_text("utf-8") for each in Path("findings").iterdir() if each.suffix != ".xlsx"
    ]
    assert not re.search("Zelda|It was (good|bad)", "".join([*files, str(sheets())]))
    assert "texts are left out" in words() and not re.search('"packed">|href="#reviews', source())


def test_without_texts_an_issues_name_loses_numbers_and_rare_words(analysed):
    rows = [{"text": f"It came late for Zelda Fox in {n}"} for n in (1, 2)]
    rows += [{"text": f"We came for a week and it was prompt in {n}"} for n in range(5)]
    found = causalnlp.analyse(rows, themes=["delivery"], texts=False).themes[0]
    assert found["issues"] == [{"name": "It came … for … in …", "reviews": 2, "request": False}]


def test_the_workbook_has_themes_issues_and_statements(analysed):
    analysed()
    found = sheets()
    assert list(found) == ["Summary", "Themes", "Issues", "Statements"]
    keys = ("Theme", "Complain", "Complain %", "Praise", "Priority", "Complaints are")
    assert [[row[key] for key in keys] for row in found["Themes"]] == [
        ["delivery", 72, 30, 0, 1, "rising"],
        ["food", 60, 25, 12, 2, "could be chance"],
    ]
    assert sorted(tuple(row.values()) for row in found["Issues"]) == [
        ("delivery", "It came late", "complaint", 60, 25),
        ("delivery", "Please offer delivery", "request", 12, 5),
        ("food", "The soup was cold", "complaint", 60, 25),
    ]
    assert len(found["Statements"]) == 72 + 60 + 12
    assert list(found["Statements"][1].values()) == [
        *(6, 4, datetime(2025, 1, 5), "North"),
        *("food", "complaint", "The soup was cold", "The soup was cold."),
    ]


def quotes(*said):
    """`said` has each sentence, how often it occurs, and how sure the model is of it."""
    each = [(text, sure) for text, count, sure in said for _ in range(count)]
    opinions = [
        Opinion(n, None, None, None, "negative", sure, (0, len(text)))
        for n, (text, sure) in enumerate(each)
    ]
    return [q["after"] for q in typical(opinions, [text for text, _ in each], range(len(each)))]


def test_quotes_are_typical_and_a_rare_misreading_is_none():
    metal, plastic = "The taste is metallic and nasty.", "It leaves an awful plastic taste."
    misread = ("No complaints, the taste is pure.", 1, 0.99)
    assert quotes(misread, (plastic, 20, 0.9), (metal, 35, 0.9)) == [metal, plastic]
    assert quotes((plastic, 1, 0.9), (metal, 2, 0.9)) == [metal, plastic]
    assert (quotes(), quotes(("!", 1, 0.5))) == ([], ["!"])


def test_a_time_without_reviews_is_a_gap_in_the_charts():
    first, last = placed(["2023 Q1", "2023 Q4"]).values()
    assert (first.last, last.first) == (date(2023, 3, 31), date(2023, 10, 1))
    assert (first.x, last.x) == pytest.approx((100 * 45 / 365, 100 * 319 / 365), abs=0.01)
    labels = [placed([name])[name].label for name in ("2024", "2024-02", "2024-02-29")]
    assert labels == ["2024", "Feb 2024", "29 Feb 24"]
