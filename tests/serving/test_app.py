"""The application, called without a network."""

import asyncio
import json
import logging
import re
from pathlib import Path
from threading import Event

import pytest

import causalnlp
from causalnlp.serving.request_limits import Limits
from tests import tiny
from tests.inference.by_words import ByWords

httpx = pytest.importorskip("httpx")
create_app = pytest.importorskip("causalnlp.serving.routes").create_app
public_names = pytest.importorskip("causalnlp.serving.origin_check").public_names

EXPORT = Path(__file__).parents[1] / "releases" / "cb366ab" / "export"
TEA = {"text": "tea", "aspect": "tea"}


class Service:
    def __init__(self, model=None, key=None, hosts=(), **limits):
        model = model or ByWords(finds_mentions=True)
        app = create_app(model, "mine", Limits(**limits), key, hosts)
        self.client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://test")

    def get(self, path, **options):
        return asyncio.run(self.client.get(path, **options))

    def sending(self, body, **options):
        content = json.dumps(body) if isinstance(body, dict | list | str) else body
        return self.client.post("/predict", content=content, **options)

    def post(self, body, **options):
        return asyncio.run(self.sending(body, **options))

    def together(self, *bodies):
        async def send():
            return await asyncio.gather(*map(self.sending, bodies))

        return asyncio.run(send())

    def said(self, body):
        return [tuple(result.values())[:-1] for result in self.post(body).json()["results"]]


@pytest.fixture(scope="module")
def service():
    return Service()


@pytest.mark.parametrize("kind", ["torch", "onnx"])
def test_concurrent_requests_share_a_batch_and_get_the_answers_of_predict(finished, kind):
    if kind == "onnx":
        pytest.importorskip("onnxruntime")
    model = finished.load() if kind == "torch" else causalnlp.load(EXPORT)
    rows, service = tiny.sample("dev")[:5], Service(model)
    responses = service.together(*rows)
    for response, expected in zip(responses, model.predict(rows), strict=True):
        (result,) = response.json()["results"]
        assert result["probabilities"] == pytest.approx(expected["probabilities"], abs=1e-5)
        assert result["aspect"] == expected["aspect"]
    assert "causalnlp_batch_rows_count 1.0" in service.get("/metrics").text
    assert service.post("Fine tea").json() == {"detail": "row 1: 'aspect' is missing.", "row": 1}


@pytest.mark.parametrize(
    "body",
    [
        TEA,
        [TEA],
        {"rows": [TEA]},
        "tea",
        ["tea"],
        {"Review": "tea", "aspects": ["tea"], "label": {}, "id": []},
        TEA | {"rows": 3},
        {"text": "tea", "aspect": None},
        {"text": "tea", "aspect": [{"term": "tea", "from": 0, "to": 3}]},
    ],
)
def test_the_forms_of_a_request(service, body):
    assert service.said(body) == [(1, "tea", 0, 3, "positive")]


def test_each_row_names_its_aspects_or_leaves_them_to_be_found(service):
    rows = [
        "🙂 soup",
        {"text": "tea, tea", "aspect": "tea", "start": 5, "end": 8},
        "We sat down",
        {"text": "rice, tea", "aspect": ["tea", "['soup']"]},
        "Love it",
    ]
    assert service.said(rows) == [
        (1, "soup", 2, 6, "negative"),
        (2, "tea", 5, 8, "positive"),
        (4, "tea", 6, 9, "positive"),
        (4, "['soup']", None, None, "negative"),
        (5, None, None, None, "positive"),
    ]
    assert service.said([]) == []
    assert [each[0] for each in service.said(["tea"] * 300)] == list(range(1, 301))


def test_categories_and_other_tasks():
    assert Service(ByWords(categories=["tea"])).said("Hm") == [(1, "tea", None, None, "positive")]
    nli = Service(ByWords(tiny.REGISTRY.get("task", "nli")))
    assert nli.said({"premise": "a", "hypothesis": "rice"}) == [(1, "neutral")]
    assert nli.post({"premise": "a"}).json()["detail"] == "row 1: 'hypothesis' is missing."
    assert nli.get("/health").json()["fields"] == ["premise", "hypothesis"]
    operation = nli.get("/openapi.json").json()["paths"]["/predict"]["post"]
    assert nli.said(operation["requestBody"]["content"]["application/json"]["example"])
    assert 'name="hypothesis"' in nli.get("/").text


def test_a_string_is_never_a_path(service):
    Path("tea.csv").write_text("text\nsoup\n")
    assert service.said("tea.csv") == service.said(["tea.csv"]) == [(1, "tea", 0, 3, "positive")]
    assert service.post({"rows": "tea.csv"}).status_code == 422


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ({"comment": "tea"}, "'text' is missing"),
        ({"text": " "}, "'text' is empty"),
        ({"text": ["tea"]}, "'text' must be text, not a list"),
        ({"text": "tea", "aspect": ""}, "'aspect' is empty"),
        ({"text": "tea", "aspect": {"a": 1}}, "'aspect' must be text, not a dict"),
        (TEA | {"start": "one"}, "'start' must be a whole number, not 'one'"),
        ("\ud83d", "'text' holds half of a character, which is not valid Unicode"),
        pytest.param("a" * 100_001, "'text' is longer than the limit of 100,000 characters", id=""),
        (
            {"review": "a", "sentence": "b"},
            "both 'review' and 'sentence' could be the column 'text'",
        ),
        (7, "a row must be a text, or an object"),
    ],
)
def test_a_bad_row_gets_422_with_its_number_and_spoils_no_other_request(service, row, problem):
    before, bad, after = service.together(TEA, [TEA, row], "soup")
    assert (bad.status_code, bad.json()) == (422, {"detail": f"row 2: {problem}.", "row": 2})
    assert [each.json()["results"][0]["aspect"] for each in (before, after)] == ["tea", "soup"]


@pytest.mark.parametrize("body", [b"", b"{'text': 1}", b'"\xff"', b"[" * 9999], ids=range(4))
def test_what_is_not_json_gets_400(service, body):
    assert service.post(body).status_code == 400


def test_what_is_past_a_limit_gets_413():
    async def endless():
        while True:
            yield b" " * 30

    service = Service(max_bytes=100, max_rows=2)
    assert service.post("a" * 98).status_code == service.post(["a", "b"]).status_code == 200
    refused = {
        "100 bytes": ["a" * 99, endless()],
        "2 rows": [["a"] * 3],
        "2 aspects": [[TEA, {"text": "tea", "aspect": ["a", "b"]}]],
    }
    for limit, bodies in refused.items():
        for response in map(service.post, bodies):
            assert (response.status_code, limit in response.text) == (413, True)


def test_a_body_that_never_arrives_gets_408():
    async def stalled():
        yield b"["
        await asyncio.Event().wait()

    assert Service(seconds_to_send=0.01).post(stalled()).status_code == 408


def test_a_full_queue_gets_503_and_the_rest_are_answered():
    busy, go_on = Event(), Event()

    class Slow(ByWords):
        def logits(self, examples, progress=None):
            busy.set()
            go_on.wait(60)
            return super().logits(examples)

    async def crowd(service):
        first = asyncio.create_task(service.sending(TEA))
        await asyncio.to_thread(busy.wait, 60)
        others = [asyncio.create_task(service.sending(TEA)) for _ in range(3)]
        refused = await next(asyncio.as_completed(others))
        metrics = await service.client.get("/metrics")
        go_on.set()
        return refused, metrics, await asyncio.gather(first, *others)

    refused, metrics, responses = asyncio.run(crowd(Service(Slow(), max_queue=2)))
    assert sorted(each.status_code for each in responses) == [200, 200, 200, 503]
    assert refused.headers["Retry-After"] == "1"
    assert "causalnlp_queue_requests 2.0" in metrics.text


class Held(ByWords):
    """Notes each batch's first words, and holds the first batch until it may go on."""

    def __init__(self):
        super().__init__()
        self.busy, self.go_on, self.batches = Event(), Event(), []

    def logits(self, examples, progress=None):
        self.batches.append([example.fields["text"].split()[0] for example in examples])
        self.busy.set()
        self.go_on.wait(60)
        return super().logits(examples)


LONG = [{"text": f"{n} tea{' and so on' * 900}", "aspect": "tea"} for n in range(5)]


def test_a_large_request_takes_turns_with_a_small_one():
    model = Held()

    async def both(service):
        large = asyncio.create_task(service.sending(LONG))
        await asyncio.to_thread(model.busy.wait, 60)
        small = asyncio.create_task(service.sending({"text": "small tea", "aspect": "tea"}))
        while "causalnlp_queue_requests 1.0" not in (await service.client.get("/metrics")).text:
            await asyncio.sleep(0)
        model.go_on.set()
        return await asyncio.gather(large, small)

    large, _ = asyncio.run(both(Service(model)))
    assert model.batches == [["0", "1"], ["small", "2", "3"], ["4"]]
    assert [result["row"] for result in large.json()["results"]] == [1, 2, 3, 4, 5]


def test_the_work_of_a_client_that_has_gone_is_dropped():
    model, sent = Held(), []
    app, body = create_app(model, "m", Limits(), None), [json.dumps(LONG).encode()]
    scope = {"type": "http", "method": "POST", "path": "/predict", "query_string": b""}

    async def receive():
        if body:
            return {"type": "http.request", "body": body.pop()}
        await asyncio.to_thread(model.busy.wait, 60)
        return {"type": "http.disconnect"}

    async def send(message):
        sent.append(message.get("status"))

    async def hang_up():
        await app(scope | {"headers": [(b"host", b"localhost")]}, receive, send)
        model.go_on.set()
        await asyncio.wait(asyncio.all_tasks() - {asyncio.current_task()})

    asyncio.run(hang_up())
    assert (sent[0], model.batches) == (499, [["0", "1"]])


def test_a_failure_of_the_model_spoils_one_request_and_no_text_is_logged_or_counted(caplog):
    class Fragile(ByWords):
        def logits(self, examples, progress=None):
            if any(example.fields["aspect"] == "secret" for example in examples):
                raise KeyError("secret")
            return super().logits(examples)

    caplog.set_level(logging.DEBUG)
    service = Service(Fragile())
    responses = service.together(
        {"text": "secret", "aspect": "tea"},
        {"text": "secret", "aspect": "secret"},
        {"text": "secret", "aspect": "tea", "start": "secret"},
        b"secret",
    )
    assert [each.status_code for each in responses] == [200, 500, 422, 400]
    assert "a request failed with KeyError" in caplog.text
    metrics = service.get("/metrics").text
    assert "secret" not in caplog.text + metrics
    assert 'causalnlp_requests_total{status="500"} 1.0' in metrics
    assert 'causalnlp_predictions_total{label="positive"} 1.0' in metrics


def test_an_api_key_guards_predictions_and_metrics():
    service, right = Service(key="open sesame"), {"Authorization": "Bearer open sesame"}
    for wrong in ({}, {"Authorization": "Bearer open"}, {"Authorization": "Bearer é".encode()}):
        assert service.post(TEA, headers=wrong).status_code == 401
        assert service.get("/metrics", headers=wrong).status_code == 401
    assert service.post(TEA, headers=right).status_code == 200
    assert 'status="401"} 3.0' in service.get("/metrics", headers=right).text
    for response in map(service.get, ("/", "/health", "/openapi.json")):
        assert (response.status_code, "sesame" in response.text) == (200, False)


def warnings_of(response):
    return [(each["row"], each["code"]) for each in response.json()["warnings"]]


def test_the_client_is_told_of_another_language_even_where_nothing_is_found():
    service = Service(ByWords(finds_mentions=True, language="en"))
    english, mixed = service.together("The tea was good.", ["tea", "Das Essen war kalt."])
    assert (warnings_of(english), warnings_of(mixed)) == ([], [(2, "other_language")])
    assert [result["row"] for result in mixed.json()["results"]] == [1]
    assert 'causalnlp_warnings_total{code="other_language"} 1.0' in service.get("/metrics").text


@pytest.mark.parametrize("kind", ["torch", "onnx"])
def test_the_client_is_told_of_a_cut_text_and_an_absent_aspect_each_time(finished, kind):
    model = finished.load() if kind == "torch" else causalnlp.load(EXPORT)
    long = {"text": "We sat down. " * 300 + "Cold soup, good tea.", "aspect": ["soup", "tea"]}
    absent, service = {"text": "The price was awful", "aspect": "rice"}, Service(model)
    for _ in range(3):
        short, mixed = service.together(TEA, [TEA, long, absent])
        assert warnings_of(short) == []
        assert warnings_of(mixed) == [(2, "text_cut"), (3, "aspect_not_in_text")]
    assert mixed.json()["results"][-1]["start"] is None


LOCAL, PUBLIC, OTHER = "127.0.0.1:8000", "models.example.com", "other.example"


@pytest.mark.parametrize(
    ("host", "origin", "site", "status"),
    [
        (LOCAL, None, None, 200),  # curl
        ("localhost:8000", "http://localhost:8000", "same-origin", 200),  # our page
        ("[::1]:8000", None, None, 200),
        ("10.0.0.7:8000", "http://10.0.0.7:8000", None, 200),  # from another machine
        ("gpu-box:8000", None, None, 200),
        ("model.default.svc.cluster.local.", None, None, 200),
        (PUBLIC.upper(), f"https://{PUBLIC}", "same-origin", 200),  # a proxy that keeps Host
        (LOCAL, "https://unlisted.example.com", "same-origin", 200),  # one that rewrites it
        (LOCAL, f"http://{PUBLIC}", None, 200),  # the same, without TLS
        (f"{OTHER}:8000", f"http://{OTHER}:8000", None, 403),  # a name that points at us
        (f"localhost.{OTHER}", None, None, 403),
        (f"127.0.0.1.{OTHER}", None, None, 403),
        ("[", None, None, 403),
        (LOCAL, f"https://{OTHER}", "cross-site", 403),
        (LOCAL, f"http://{OTHER}", None, 403),
        (LOCAL, "http://127.0.0.1:3000", "same-site", 403),
        (LOCAL, "null", None, 403),
    ],
)
def test_only_its_own_names_and_pages_are_answered(host, origin, site, status):
    service = Service(hosts=public_names("127.0.0.1", [f"https://{PUBLIC}:443"]))
    given = {"Host": host, "Origin": origin, "Sec-Fetch-Site": site}
    headers = {name: value for name, value in given.items() if value}
    for response in (service.post(TEA, headers=headers), service.get("/health", headers=headers)):
        assert (response.status_code, "--allow-host" in response.text) == (status, status == 403)


def test_with_an_api_key_any_host_name_is_answered():
    service, right = Service(key="key"), {"Host": PUBLIC, "Authorization": "Bearer key"}
    assert service.post(TEA, headers=right).status_code == 200
    assert service.post(TEA, headers={"Host": PUBLIC}).status_code == 401
    assert service.post(TEA, headers=right | {"Origin": f"http://{OTHER}"}).status_code == 403


def test_the_api_page_has_all_its_files_from_the_server(service):
    addresses = re.findall(r'(?:src|href)="(.*?)"', service.get("/docs").text)
    assert len(addresses) == 3
    for address in addresses:
        assert re.match(r"/\w", address)
        assert service.get(address).status_code == 200
