"""The pages at `/` and `/docs`, in a browser."""

from threading import Thread

import pytest

from causalnlp.serving.request_limits import Limits
from causalnlp.serving.server import bound_socket
from tests.inference.by_words import ByWords

uvicorn = pytest.importorskip("uvicorn")
create_app = pytest.importorskip("causalnlp.serving.routes").create_app

SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
TEXT = f"🙂🙂 {SCRIPT} Hot tea,\n👍🏽 cold soup &amp; {'long' * 30}"


@pytest.fixture
def address():
    app = create_app(ByWords(finds_mentions=True), SCRIPT, Limits(), "key")
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with bound_socket("127.0.0.1", 0) as listener:
        listener.listen()
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.mark.slow
def test_a_review_is_coloured_and_stays_text_on_a_phone(browser, address):
    from selenium.webdriver.support.wait import WebDriverWait

    def found(selector):
        return browser.find_elements("css selector", selector)

    def texts(selector):
        return [each.get_attribute("textContent") for each in found(selector)]

    def submit(text, aspects="", key="key"):
        for selector, value in {"textarea": text, "#aspects": aspects, "#key": key}.items():
            browser.execute_script("arguments[0].value = arguments[1]", *found(selector), value)
        found("button")[0].click()
        WebDriverWait(browser, 60, 0.05).until(lambda _: found("button")[0].is_enabled())

    phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    browser.get(address)
    assert texts("h1") == [SCRIPT]

    submit(TEXT)
    assert texts("#marked") == [TEXT]
    marks = found("#marked mark")
    assert [(each.text, each.get_attribute("title")) for each in marks] == [
        ("tea", "positive"),
        ("soup", "negative"),
    ]
    assert len({each.value_of_css_property("background-color") for each in marks}) == 2
    assert browser.execute_script("return document.documentElement.scrollWidth") == 360

    submit(TEXT, f"cold soup, soup, {SCRIPT}, rice")
    assert texts("#marked") == [TEXT]
    assert texts("#marked mark") == [SCRIPT, "cold soup"]
    assert texts("#results strong") == ["cold soup", "soup", SCRIPT, "rice"]
    assert [text.partition(",")[0] for text in texts("#warnings p")] == [
        "An aspect is not in the text"
    ]
    assert (len(found("script")), found("img")) == (1, [])
    assert browser.execute_script("return window.ran") is None
    fetched = browser.execute_script("return performance.getEntriesByType('resource')")
    assert {each["name"] for each in fetched} <= {f"{address}/predict"}

    submit("We sat down")
    assert (texts("#status"), texts("#results li")) == (["No aspect was found."], [])
    assert texts("#warnings p") == []
    submit(TEXT, key="wrong")
    assert (texts("#status"), texts("#marked")) == (["The API key is wrong."], [""])

    assert texts("pre")[0].split() == [
        *("curl", f"{address}/predict", "\\", "--header", '"Authorization:', "Bearer", '$KEY"'),
        *("\\", "--json", """'{"text":""", '"The', """text"}'"""),
    ]
    browser.execute_script("window.fetch = async () => new Response('<h1>', {status: 502})")
    submit(TEXT)
    assert texts("#status") == ["The server failed, with status 502."]
    browser.execute_script("window.fetch = () => new Promise((_, fail) => window.fail = fail)")
    found("button")[0].click()
    assert found("progress")[0].is_displayed() and texts("#status") == ["Reading…"]
    browser.execute_script("fail(new TypeError('Failed to fetch'))")
    WebDriverWait(browser, 60, 0.05).until(lambda _: not found("progress")[0].is_displayed())
    assert texts("#status")[0].startswith("The server did not answer.")


@pytest.mark.slow
def test_the_api_page_shows_the_routes_and_loads_nothing_from_elsewhere(browser, address):
    from selenium.webdriver.support.wait import WebDriverWait

    browser.get(f"{address}/docs")
    routes = WebDriverWait(browser, 60, 0.05).until(
        lambda _: browser.find_elements("css selector", ".opblock-summary-path")
    )
    assert [route.text for route in routes] == ["/predict", "/health", "/metrics"]
    fetched = browser.execute_script("return performance.getEntriesByType('resource')")
    assert all(each["name"].startswith(f"{address}/") for each in fetched)
