"""The core works with no plugin, and gets its functions, commands and advice from those it has."""

from importlib.metadata import entry_points

import pytest

import causalnlp
from tests import tiny

ROWS = [
    {"text": f"{start} {word}", "label": label}
    for start in ("the", "a", "and the", "but a", "but the", "and a", "was", "is", "it is", "so")
    for word, label in (("soup", "food"), ("screen", "device"))
]


@pytest.fixture
def alone(monkeypatch):
    core = [point for point in entry_points(group="causalnlp") if point.name == "core"]
    monkeypatch.setattr("causalnlp.registration.registry.entry_points", lambda group: core)
    return causalnlp.Registry()


def test_it_trains_and_scores_a_plain_text_task(encoders, alone):
    assert [alone.names(kind) for kind in ("recipe", "dataset", "model", "function")] == [[]] * 4
    recipe = {
        "task": "text_classification",
        "data": {"train": ROWS[:16], "test": ROWS[16:]},
        "backbone": {"name": "transformer", "model": encoders["bert"]},
        "branches": {"text": {"inputs": ["text"]}},
        "train": {"epochs": 20, "batch_size": 8, "lr": 0.003, "precision": "fp32"},
    }
    run = causalnlp.run(recipe, registry=alone, progress=False)
    assert run.metrics["test"]["accuracy"] == 100
    assert run.load().evaluate(ROWS)["accuracy"] == 100
    assert causalnlp.compare([run], registry=alone).rows[0]["accuracy"]["mean"] == 100


def test_its_help_and_advice_name_nothing_of_a_plugins(alone, cli):
    assert "analyse" not in cli("--help").out
    advice = " ".join(causalnlp.audit(tiny.sample("train"), registry=alone)["advice"])
    assert "perturb" in advice and "causalnlp run" not in advice


def test_a_plugin_offers_a_function_and_advice(monkeypatch):
    def advise(audit):
        yield f"Try: {audit.command('mine')}"

    registry = tiny.registry_with(functions={"count": len}, advisers={"mine": advise})
    advice = causalnlp.audit("sample", registry=registry)["advice"]
    assert "Try: causalnlp run mine data=sample" in advice

    registry.names("function")
    monkeypatch.setattr(causalnlp, "Registry", causalnlp.Registry)  # to get it back afterwards
    monkeypatch.setattr("causalnlp.registration.registry.Registry", lambda: registry)
    assert {"count", "analyse", "run"} <= set(causalnlp.__all__)
    assert vars(causalnlp).get("count") is None and causalnlp.count is len
    del causalnlp.count
    with pytest.raises(AttributeError, match="no attribute 'nothing'"):
        causalnlp.nothing  # noqa: B018
