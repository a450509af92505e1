import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
import safetensors.torch
import torch
import transformers
from pytest import approx

import causalnlp
from causalnlp import UserError, testing
from causalnlp_baselines.endpoint import named_label
from causalnlp_baselines.language_model import LanguageModel
from tests import tiny

KEY = "sk-not-a-real-key"
UNTRAINED = dict.fromkeys(["training", "gradients"], "nothing to train")
ENDPOINT = {"backbone": {"name": "endpoint", "model": "mine", "retries": 1}}


@pytest.fixture
def server(monkeypatch):
    """A chat endpoint on loopback. `reply` gives a text, an HTTP status, or a 400's error."""
    state = SimpleNamespace(asked=[], reply=lambda prompt: tiny.LABELS[len(prompt) % 3])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.asked.append((self.path, self.headers["Authorization"], request))
            reply = state.reply(request["messages"][0]["content"])
            error, reply = (reply, 400) if isinstance(reply, dict) else ({}, reply)
            failed = isinstance(reply, int)
            body = {"choices": [{"message": {"role": "assistant", "content": reply}}]}
            content = json.dumps(
                {"error": {"message": f"bad key {KEY}"} | error} if failed else body
            ).encode()
            self.send_response(reply if failed else 200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{http.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield state
        http.shutdown()


@pytest.mark.parametrize("family", ["t5", "gpt2", "endpoint"])
def test_the_recipe_conforms(family, stand_ins, server):
    overrides = ENDPOINT if family == "endpoint" else {"backbone.model": getattr(stand_ins, family)}
    report = testing.check("recipe", "prompted", overrides=overrides, waive=UNTRAINED)
    assert [name for name, result in report.items() if result != "passed"] == list(UNTRAINED)


@pytest.mark.parametrize("family", ["t5", "gpt2", "chat"])
def test_a_logit_is_the_log_probability_of_the_labels_name(family, stand_ins):
    folder = shutil.copytree(stand_ins.t5 if family == "t5" else stand_ins.gpt2, "model")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    if family == "chat":
        tokenizer.chat_template = "[CLS] the {{ messages[0].content }} [SEP] was"
        tokenizer.save_pretrained(folder)
    options = LanguageModel.Options(model=folder, template="is {text} {labels} ?", shots=0)
    backbone, labels = LanguageModel(options, ["text"]), ["good", "not good at all"]
    backbone.load_pretrained()
    backbone.prepare([], labels)
    texts = ["the soup that we had", "it"]
    logits = backbone([tiny.example(text, "x") for text in texts]).feature

    def by_transformers(text, label):
        prompt = f"is {text} good or not good at all ?"
        start = tokenizer(prompt).input_ids
        if family == "chat":
            start = tokenizer(f"[CLS] the {prompt} [SEP] was", add_special_tokens=False).input_ids
        name = tokenizer(label, add_special_tokens=family == "t5").input_ids
        ids, targets = (
            (start, name) if family == "t5" else (start + name, [-100] * len(start) + name)
        )
        loss = backbone.network(torch.tensor([ids]), labels=torch.tensor([targets])).loss
        return -loss.item() * len(name)

    for row, text in zip(logits.tolist(), texts, strict=True):
        assert row == approx([by_transformers(text, label) for label in labels], abs=1e-4)


def test_the_prompt_has_one_training_example_of_each_label_and_keeps_text_as_text(train, server):
    rows = [{"text": f"It is {label}.", "aspect": "It", "label": label} for label in tiny.LABELS]
    test = [{"text": "{aspect} {0} \\1", "aspect": "x", "label": "neutral"}]
    data = {"data.train": rows, "data.dev": None, "data.test": test}
    train("prompted", ENDPOINT | data | {"backbone.template": "{text}|{aspect}|{labels}:"})
    ((path, authorization, request),) = server.asked
    assert (path, authorization) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (request["model"], request["temperature"]) == ("mine", 0)
    _, *shots, question = request["messages"][0]["content"].split("\n\n")
    names = "negative, neutral or positive"
    assert sorted(shots) == [f"It is {label}.|It|{names}: {label}" for label in tiny.LABELS]
    assert question == f"{{aspect}} {{0}} \\1|x|{names}:"
    with pytest.raises(UserError, match=r"differs in \{aspect\}"):
        train("prompted", ENDPOINT | {"backbone.template": "{text}"}, out="other")


@pytest.mark.parametrize(
    ("reply", "place"),
    [
        ("Good", 0),
        (' The label is **"good"**.\n', 0),
        ("not good", 1),
        ("C++", 2),
        ("good or not good", None),
        ("goodness", None),
        ("no-good", None),
        ("", None),
        ("<think>Is it not good? No.</think>\nGood", 0),
        ("It may be good.</think>C++", 2),
        ("<think>It may be good, but", None),
    ],
)
def test_a_reply_must_name_one_label(reply, place):
    assert named_label(reply, ["good", "Not good", "c++"]) == place


def test_an_unparsable_reply_is_wrong_and_no_class(train, server):
    said = {"a": "negative", "b": "I cannot tell", "c": "Positive.", "d": None}
    labels = ["negative", "negative", "positive", "positive"]
    rows = [{"text": t, "aspect": t, "label": y} for t, y in zip(said, labels, strict=True)]
    server.reply = lambda prompt: said[prompt[-1]]
    data = {"data.dev": rows, "data.test": rows, "backbone.template": "{text} {aspect}"}
    run = train("prompted", ENDPOINT | data)
    for scores in (run.metrics["test"], causalnlp.score(run.folder)):
        assert (scores["accuracy"], scores["macro_f1"]) == approx((50, 200 / 3))
        assert list(scores["classes"]) == ["negative", "positive"]
    first, second = run.load().predict(rows[:2])
    assert first["probabilities"]["negative"] == approx(3 / 5, abs=1e-3)  # (n + 1) / (n + labels)
    assert second["prediction"] == "(no answer)"


def test_it_retries_keeps_replies_and_never_shows_the_key(train, server):
    replies = iter([503, *["neutral"] * 5])
    server.reply = lambda prompt: next(replies, 401)
    settings = ENDPOINT | {"backbone.parallel": 1}
    with pytest.raises(UserError, match=r"127\.0\.0\.1 gave no reply: .*401.*bad key \.\.\."):
        train("prompted", settings)
    answered = [request for *_, request in server.asked[1:6]]
    server.asked.clear()
    server.reply = lambda prompt: "positive"
    first = train("prompted", settings)
    assert server.asked and not [r for *_, r in server.asked if r in answered]
    server.asked.clear()
    assert train("prompted", settings, out="again").metrics["test"] == first.metrics["test"]
    assert not server.asked
    assert not [p for p in Path().rglob("*") if p.is_file() and KEY.encode() in p.read_bytes()]


@pytest.mark.parametrize("address", [None, "", " ", "localhost:8000/v1"])
def test_no_row_is_sent_until_the_user_names_the_service(train, server, monkeypatch, address):
    run = train("prompted", ENDPOINT | {"data.dev": None, "data.test": None})
    monkeypatch.setattr("openai.OpenAI", lambda **_: pytest.fail("a client was made"))
    monkeypatch.delenv("OPENAI_BASE_URL")
    if address is not None:
        monkeypatch.setenv("OPENAI_BASE_URL", address)
    with pytest.raises(UserError, match="set OPENAI_BASE_URL to the service"):
        train("prompted", ENDPOINT, out="other")
    model = run.load()
    assert model.labels == tiny.LABELS
    with pytest.raises(UserError, match="set OPENAI_BASE_URL to the service"):
        model.predict(text="Cold soup", aspect="soup")


@pytest.mark.parametrize(
    ("content", "prediction"),
    [
        ([{"type": "text", "text": "It is "}, {"type": "text", "text": "neutral"}], "neutral"),
        (
            [{"type": "thinking", "text": "negative?"}, {"type": "text", "text": "neutral"}],
            "neutral",
        ),
        (["positive"], "positive"),
        ([{"type": "refusal", "refusal": "Nothing negative, please."}], "(no answer)"),
        ([], "(no answer)"),
    ],
)
def test_a_reply_may_be_a_list_of_parts(train, server, content, prediction):
    server.reply = lambda prompt: content
    model = train("prompted", ENDPOINT | {"data.dev": None, "data.test": None}).load()
    assert model.predict(text="tea", aspect="tea")[0]["prediction"] == prediction
    server.reply = lambda prompt: [{"type": "text", "text": 7}]
    with pytest.raises(UserError, match="gave no chat completion"):
        model.predict(text="soup", aspect="soup")


def test_a_prompt_has_the_whole_text_with_its_emoji_apart(train, server):
    model = train("prompted", ENDPOINT | {"data.dev": None, "data.test": None}).load()
    start = "We sat down. " * 200
    model.predict(text=[f"{start}A dirty😡 room", f"{start}A dirty 😡 room"], aspect="room")
    ((*_, request),) = server.asked
    assert f"{start}A dirty 😡 room" in request["messages"][0]["content"]


def test_a_language_model_that_lacks_weights_is_refused(stand_ins):
    folder = Path(shutil.copytree(stand_ins.gpt2, "model"))
    weights = safetensors.torch.load_file(folder / "model.safetensors")
    del weights["transformer.ln_f.weight"]
    safetensors.torch.save_file(weights, folder / "model.safetensors")
    backbone = LanguageModel(LanguageModel.Options(model="model"), ["text"])
    with pytest.raises(UserError, match=r"lacks 1 of its weights, such as transformer\.ln_f"):
        backbone.load_pretrained()


def test_an_encoder_cannot_be_prompted(train):
    with pytest.raises(UserError, match="is an encoder, and cannot answer a prompt"):
        train("prompted")


def test_a_model_that_refuses_a_temperature_is_asked_without(train, server):
    refusal = {"message": "Unsupported value: 'temperature'", "code": "unsupported_value"}
    server.reply = lambda prompt: refusal if "temperature" in server.asked[-1][2] else "neutral"
    run = train("prompted", ENDPOINT | {"backbone.parallel": 1})
    assert {outcome.prediction for outcome in run.outcomes} == {"neutral"}
    assert sum("temperature" in request for *_, request in server.asked) == 1


@pytest.mark.parametrize("reply", ["", {"code": "content_filter"}])
def test_an_empty_or_filtered_reply_is_no_answer_and_is_asked_again(train, server, reply, caplog):
    rows = [{"text": text, "aspect": text, "label": "neutral"} for text in "ab"]
    data = {"data.dev": None, "data.test": rows, "backbone.template": "{text} {aspect}"}
    server.reply = lambda prompt: reply if prompt.endswith("a") else "neutral"
    run = train("prompted", ENDPOINT | data)
    assert [outcome.prediction for outcome in run.outcomes] == ["(no answer)", "neutral"]
    assert ("content filter" in caplog.text) == bool(reply)
    server.reply = lambda prompt: "positive"
    assert [row["prediction"] for row in run.load().predict(rows)] == ["positive", "neutral"]


def test_any_other_bad_request_ends_the_run(train, server):
    server.reply = lambda prompt: {"message": "no such model", "code": "model_not_found"}
    with pytest.raises(UserError, match="no such model"):
        train("prompted", ENDPOINT)
