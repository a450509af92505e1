import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

import causalnlp
from causalnlp import UserError
from causalnlp.evaluation.scores import Outcome, full_scores
from causalnlp.output import latex
from causalnlp.output.html import Axis
from causalnlp.papers.published import published
from causalnlp.reporting import report_tables
from causalnlp.reporting.disputed_groups import marked
from causalnlp.reporting.run_search import comparisons_in
from tests import tiny

RESULTS = Path(__file__).parents[2] / "results"
SCRIPT = '</script><script>document.title = "ran"</script> <img src=x> & soup'
ROWS = [
    {"id": id, "group": id[0], "variant": variant, "text": text, "aspect": "soup", "label": label}
    for id, variant, text, label in [
        ("a1", "original", "The soup is hot", "positive"),
        ("a2", "revtgt", "The soup is not hot", "negative"),
        ("b1", "original", SCRIPT, "neutral"),
        ("c1", "original", "Thin soup", "negative"),
    ]
]


@pytest.fixture
def runs(train):
    """Two runs, whose predictions are set here: the first gets a and b right, the second c."""
    first = train("bert", {"data.test": tiny.write_rows(Path("test.jsonl"), ROWS)}, out="made")
    for name, wrong in {"<b>first": ["c1"], "second": ["a2", "b1"]}.items():
        folder = shutil.copytree(first.folder, Path("runs", name, "seed-0"))
        shutil.rmtree(folder / "model")
        said = [
            Outcome(r["id"], r["group"], r["variant"], r["label"], r["label"])
            if r["id"] not in wrong
            else Outcome(r["id"], r["group"], r["variant"], r["label"], "positive")
            for r in ROWS
        ]
        tiny.write_rows(folder / "predictions.jsonl", map(vars, said))
        (folder / "metrics.json").write_text(
            json.dumps(first.metrics | {"test": full_scores(said)})
        )
    return Path("runs")


@pytest.mark.slow
def test_in_a_browser_search_works_text_stays_text_and_a_phone_fits(runs, browser):
    def texts(selector):
        return [each.text for each in browser.find_elements(By.CSS_SELECTOR, selector)]

    browser.get(causalnlp.report(runs, texts=True).resolve().as_uri())
    assert texts(".text p") == ["The soup is hot", "The soup is not hot", SCRIPT]
    assert (texts("article .mark-1"), texts("article .mark-2")) == (["soup"] * 3, ["not"])
    assert texts(".miss") == ["✗ second: positive"] * 2
    assert browser.title == "causalnlp report: test.jsonl"
    assert not texts("img, b")
    search = browser.find_element(By.CSS_SELECTOR, "input")
    search.send_keys("SOUP <script>")
    assert (texts(".count"), texts(".text p")) == (["1 group."], [SCRIPT])
    search.clear()
    for side, name in (("right", "second"), ("wrong", "<b>first")):
        Select(browser.find_element(By.CLASS_NAME, side)).select_by_visible_text(name)
    assert texts(".text p") == ["Thin soup"]
    phone = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    assert browser.execute_script("return document.documentElement.scrollWidth") == 360
    assert browser.get_log("browser") == []


@pytest.mark.slow
def test_at_desktop_width_long_labels_do_not_cut_a_confusion_matrix(browser):
    browser.set_window_size(1200, 800)
    browser.get(causalnlp.report(RESULTS / "cad_snli").resolve().as_uri())
    boxes = browser.find_elements(By.CSS_SELECTOR, "figure .scroll")
    hidden = [box.get_property("scrollWidth") - box.get_property("clientWidth") for box in boxes]
    assert hidden == [0] * 4


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 360])
def test_a_method_is_measured_from_its_own_plain_model_or_a_chosen_one(browser, width):
    def find(selector):
        return browser.find_element(By.CSS_SELECTOR, selector)

    def diner():
        rows = browser.find_elements(By.CSS_SELECTOR, ".choice:not([hidden]) tbody tr")
        return rows[0].find_elements(By.CSS_SELECTOR, "td")

    def said(cells):
        return [cell.get_property("textContent").split()[0] for cell in cells]

    rows = ["diner_roberta-paper", "roberta-short", "roberta-paper", "senta_paper_plain-paper"]
    folders = [RESULTS / "restaurant" / row for row in rows] + [RESULTS / "cad_snli" / "nli-small"]
    size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    browser.get(page := causalnlp.report(folders).resolve().as_uri())
    change, _, *about = diner()
    assert said([change, *about]) == ["+3.30", "roberta-paper", "roberta-base"]
    assert change.rect["x"] + change.rect["width"] <= width
    Select(find(".differences select")).select_by_visible_text("senta_paper_plain-paper")
    assert said(diner())[0] == "+27.14"

    assert not find(".groups").is_displayed()
    browser.find_element(By.LINK_TEXT, "Where models differ").click()
    Select(find(".right")).select_by_visible_text("roberta-short")
    browser.get("about:blank")
    browser.back()
    assert browser.current_url.startswith(page)
    chosen = Select(find(".right")).first_selected_option.get_property("text")
    assert chosen in find(".said > div").get_property("textContent")
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_a_users_texts_go_in_only_if_asked_for_and_if_the_data_is_the_runs(runs, cli):
    def page(*words):
        assert cli(*words).code == 0
        return Path("report.html").read_text("utf-8")

    for command in (["report", runs], ["compare", *sorted(runs.iterdir()), "--out", "."]):
        assert "Thin" not in page(*command) and "give --texts" in page(*command)
        assert "Thin" not in page(*command, "--no-texts")
        assert "Thin" in page(*command, "--texts")
    tiny.write_rows(Path("test.jsonl"), ROWS[::-1])
    changed = page("report", runs, "--texts")
    assert "Thin" not in changed and "the test data has changed" in changed
    Path("test.jsonl").unlink()
    assert "test.jsonl is not where the run found it" in page("report", runs, "--texts")


def test_committed_runs_need_no_torch_data_or_network():
    code = (
        "import sys, socket, causalnlp; socket.socket.connect = socket.getaddrinfo = None; "
        "causalnlp.report(sys.argv[1:]); sys.exit('torch' in sys.modules)"
    )
    rows = ["laptop/robust-small", "laptop/bert-short", "restaurant/robust-small"]
    folders = [RESULTS / row / "seed-0" for row in rows]  # more seeds would change the order
    subprocess.run([sys.executable, "-c", code, *folders], check=True)
    page = Path("report.html").read_text("utf-8")
    assert re.findall(r"<h2>(\w+)", page) == ["laptop", "restaurant"]
    assert re.findall(r"Published: [^<]*", page) == ["Published: 49.53 (Wu et al. 2024)"]
    assert "has not been downloaded. Give --texts" in page
    assert not re.search(r'(src|href)="[^#]|url\([^#]|@import', page)


def test_compare_writes_the_report_and_latex(runs, cli):
    assert cli("compare", *sorted(runs.iterdir()), "--out", "here", "--table", "t.tex").code == 0
    assert "Where models differ" in Path("here/report.html").read_text("utf-8")
    lines = Path("t.tex").read_text("utf-8").splitlines()
    assert lines[:2] == [r"\begin{tabular}{lrrrrrrr}", r"\toprule"]
    assert lines[4].startswith(r"\textless{}b\textgreater{}first & 1 & 75.00 & ")
    assert latex.literal("[a_b] 5%\n\\input{x}") == r"{[}a\_b{]} 5\% \textbackslash{}input\{x\}"


def test_mistakes_are_named(runs):
    for arguments, message in [
        ({"folders": "nowhere"}, "no such run folder"),
        ({"folders": runs, "out": "test.jsonl"}, r"must end in \.html"),
        ({"folders": runs, "reference": "secnd"}, "Did you mean 'second'"),
    ]:
        with pytest.raises(UserError, match=message):
            causalnlp.report(**arguments)


def test_a_drop_is_from_the_originals_of_the_same_groups():
    said = [("a", "original", "y"), ("b", "original", "n"), ("a", "revtgt", "n")]
    outcomes = [Outcome("", group, variant, "y", answer) for group, variant, answer in said]
    assert report_tables.variants({"m": [outcomes]})[1] == ["m", "50.0", "0.0 (-100.0)"]


def test_the_aspect_and_the_rewrite_are_marked():
    old, new = tiny.example("Good soup.", "soup"), tiny.example("Bad soup, hot tea.", "soup")
    assert marked(new, old) == [[("Bad", 2), (" ", 0), ("soup", 1), (", hot tea", 2), (".", 0)]]
    assert marked(*[tiny.example("Fine.", "price")] * 2) == [[("Fine.", 0)], [("price", 0)]]


def test_an_axis_has_round_ticks():
    assert Axis.around([23.7, 55.8], 7).ticks == list(range(20, 61, 5))
    assert Axis.around([50, 50], 3).ticks == [50, 51]
    assert Axis([20, 40, 60]).at(30, 80, 0) == "60.00%"


def test_it_opens_on_the_fullest_test_set_and_refers_to_a_plain_model():
    rows = ["aspect_only-small", "bert-small", "bert_sent-small", "robust-small"]
    folders = [RESULTS / "cad_snli" / "nli-small", *(RESULTS / "laptop" / row for row in rows)]
    found = comparisons_in(folders, None, tiny.REGISTRY)
    assert [each.reference for each in found] == ["bert-small", "nli-small"]
    assert comparisons_in(folders, "robust-small", tiny.REGISTRY)[0].reference == "robust-small"


@pytest.mark.parametrize(
    ("row", "accuracy"),
    [
        *[("bert-paper", 70.43), ("bert-short", 70.43), ("diner-paper", 72.56)],
        *[("td_lstm-paper", 56.69), ("caps_bert-paper", 59.46)],
        *[("bert-small", None), ("graph_merge-small", None), ("robust_roberta-short", None)],
    ],
)
def test_published_figures_go_by_the_recipe_and_its_backbone(row, accuracy):
    run = causalnlp.Run.open(RESULTS / "laptop" / row / "seed-0")
    run.recipe["description"] = "Any other words."
    assert published(run, tiny.REGISTRY).get("accuracy") == accuracy
