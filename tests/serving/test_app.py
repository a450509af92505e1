"""The application, called without a network."""

import asyncio
import json
import logging
from pathlib import Path
from threading import Event

import pytest

import causalnlp
from causalnlp.serving.limits import Limits
from tests import tiny
from tests.inference.by_words import ByWords

httpx = pytest.importorskip("httpx")
create_app = pytest.importorskip("causalnlp.serving.app").create_app

EXPORT = Path(__file__).parents[1] / "releases" / "cb366ab" / "export"
TEA = {"text": "tea", "aspect": "tea"}


class Service:
    def __init__(self, model=None, key=None, **limits):
        app = create_app(model or ByWords(finds_mentions=True), "mine", Limits(**limits), key)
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
    assert nli.get("/docs").status_code == 200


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
