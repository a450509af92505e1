"""Pushing and loading by name, against a stand-in for the Hub on localhost."""

import shutil
from pathlib import Path

import pytest
from huggingface_hub import constants

import causalnlp
from causalnlp import Registry, UserError, hookimpl, push
from causalnlp.recipes.model_names import named_folder
from tests import tiny

pytestmark = pytest.mark.usefixtures("hub")

EXPORT = Path(__file__).parents[1] / "releases" / "cb366ab" / "export"


def switch_off(hub):
    hub.shutdown()
    hub.server_close()


def test_only_the_model_is_pushed_in_private_and_it_loads_by_name(cli, finished, hub):
    shutil.copytree(finished.folder, "run")
    Path("run/model/customers.csv").write_text("secret")
    code, out, err = cli("push", "run", "acme/food")
    assert (code, hub.private) == (0, {"acme/food": True}), err
    assert f"acme/food@{list(hub.history['acme/food'])[-1]}" in out
    files = hub.files("acme/food")
    assert {name.partition("/")[0] for name in files} == {
        *(".gitattributes", "README.md", "model.json", "model.safetensors"),
        *("backbone-0", "backbone-1", "backbone-2"),
    }
    assert b'causalnlp.load("acme/food")' in files["README.md"]
    row = {"text": "Fine tea", "aspect": "tea"}
    said = cli("predict", "acme/food", "--text", row["text"], "--aspect", "tea").json()
    assert [said] == finished.load().predict(row)


def test_without_the_hub_only_a_pinned_model_loads_unless_the_user_is_offline(hub, monkeypatch):
    pinned = f"acme/food@{push(EXPORT, 'acme/food')}"
    folder = named_folder("acme/food", tiny.REGISTRY)
    hub.asked.clear()
    assert (named_folder(pinned, tiny.REGISTRY), hub.asked) == (folder, [])
    switch_off(hub)
    with pytest.raises(UserError, match=r"download from the Hub failed.*HF_HUB_OFFLINE=1"):
        causalnlp.load("acme/food")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert named_folder("acme/food", tiny.REGISTRY) == folder


def test_an_interrupted_download_of_a_pinned_model_is_finished(hub):
    pinned = f"acme/food@{push(EXPORT, 'acme/food')}"
    folder = named_folder(pinned, tiny.REGISTRY)
    for name in ("model.onnx", "tokenizer.json"):
        (folder / name).unlink()
    assert causalnlp.load(pinned).predict(text="tea", aspect="tea")


def test_a_model_is_replaced_only_when_asked_and_earlier_ones_stay_loadable(finished, hub):
    first = push(EXPORT, "acme/food", public=True)
    assert hub.private == {"acme/food": False}
    hub.commit("acme/food", hub.files("acme/food") | {"LICENSE": b"MIT"})
    with pytest.raises(UserError, match=r"it exists\. Give --overwrite"):
        push(finished.folder, "acme/food")
    push(finished.folder, "acme/food", overwrite=True, public=True)
    files = hub.files("acme/food")
    assert {"LICENSE", "model.json"} <= files.keys()
    assert not {"export.json", "model.onnx"} & files.keys()
    earlier = named_folder(f"acme/food@{first}", tiny.REGISTRY)
    assert (earlier / "model.onnx").read_bytes() == (EXPORT / "model.onnx").read_bytes()
    with pytest.raises(UserError, match="has no revision 'v9'"):
        causalnlp.load("acme/food@v9")


@pytest.mark.parametrize("name", ["runs/foo", "mine/foo", "./acme/food", "a/b/c", "../x", "food"])
def test_a_mistyped_path_is_not_looked_for_on_the_hub(hub, name):
    Path("mine").mkdir()
    with pytest.raises(UserError, match=r": no such run folder\.$"):
        causalnlp.load(name)
    assert hub.asked == []


def test_a_users_folder_wins_unless_the_name_says_hub(hub):
    hub.commit("acme/food", {"model.json": b"{}", "notes.bin": b"large"})
    Path("acme/food").mkdir(parents=True)
    assert named_folder("acme/food", tiny.REGISTRY) == Path("acme/food")
    for name in ("hf://acme/food", Path("hf://acme/food")):  # a command gets a path
        assert [file.name for file in named_folder(name, tiny.REGISTRY).iterdir()] == ["model.json"]


def test_what_the_hub_lacks_or_cannot_say(hub):
    hub.commit("acme/encoder", {"config.json": b"{}", "model.safetensors": b"large"})
    with pytest.raises(UserError, match="neither a causalnlp model nor"):
        causalnlp.load("acme/encoder")
    assert not any("safetensors" in path for path in hub.asked)
    with pytest.raises(UserError, match="no such folder, and no such model on the Hub"):
        causalnlp.load("out/foo")
    switch_off(hub)
    with pytest.raises(UserError, match="no such folder, and the download from the Hub failed"):
        causalnlp.load("out/foo")


def test_pushes_that_fail(cli, hub, monkeypatch):
    assert "Give it as owner/name" in cli("push", EXPORT, "food").err
    assert "no such run folder" in cli("push", "nowhere", "acme/food").err
    assert hub.asked == []
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    assert "a token that may write" in cli("push", EXPORT, "acme/food").err
    switch_off(hub)
    code, _, err = cli("push", EXPORT, "acme/food")
    assert (code, err.startswith("error: cannot push to acme/food: ConnectError")) == (2, True)


def test_init_takes_a_name_on_the_hub_and_keeps_to_one_commit(finished, hub, train):
    commit = push(finished.folder, "acme/food")
    hub.asked.clear()
    run = train("diner", {"init": "acme/food", "train.epochs": 0, "backbone": {}})
    assert run.recipe["init"] == f"acme/food@{commit}"
    assert run.metrics["baselines"]["init"]["accuracy"] == finished.metrics["test"]["accuracy"]
    switch_off(hub)
    again = train(
        "diner", {"init": run.recipe["init"], "train.epochs": 0, "backbone": {}}, out="again"
    )
    assert again.metrics["data_hashes"] == run.metrics["data_hashes"]


def test_init_refuses_an_export(train):
    push(EXPORT, "acme/food")
    with pytest.raises(UserError, match=r"init: 'acme/food' is an export"):
        train("bert", {"init": "acme/food"})


def test_a_row_of_compare_may_be_a_model_on_the_hub_or_a_shipped_one(finished, hub):
    class Shipping:
        @hookimpl
        def register_models(self, register):
            register("mine", finished.folder / "model")

    push(finished.folder, "acme/food-1.5")
    rows = tiny.sample("dev")
    keys = {"registry": Registry([Shipping()]), "progress": False}
    given = {"data.test": rows, "data.tests.few": rows[:9]}
    run = shutil.copytree(finished.folder, "run")
    table = causalnlp.compare(["acme/food-1.5", "mine", run], given, **keys)
    right = [each["prediction"] == each["label"] for each in finished.load().predict(rows)]
    assert [row["name"] for row in table.rows] == ["acme/food-1.5", "mine", "run"]
    for row in table.rows[:2]:
        assert row["accuracy"]["mean"] == pytest.approx(100 * sum(right) / len(right))
        assert row["tests"]["few"]["accuracy"]["mean"] == pytest.approx(100 * sum(right[:9]) / 9)
        assert row["difference"]["mean"] == 0
    assert [note.partition(" is a stored model")[0] for note in table.notes] == [
        "acme/food-1.5",
        "mine",
    ]
    with pytest.raises(UserError, match=r"mine is a model without a run\. Give data\.test=FILE"):
        causalnlp.compare(["mine", run], **keys)


def test_models_alone_are_scored_on_the_dataset_that_data_names(finished):
    model = finished.folder / "model"
    (row,) = causalnlp.compare([model], ["data=sample"], progress=False).rows
    right = [
        each["prediction"] == each["label"] for each in finished.load().predict(tiny.sample("test"))
    ]
    assert row["accuracy"]["mean"] == pytest.approx(100 * sum(right) / len(right))
    with pytest.raises(UserError, match="every row is a finished run"):
        causalnlp.compare([model, finished], ["data=sample"], progress=False)


@pytest.mark.parametrize("with_a_run", [False, True])
def test_the_command_reports_on_a_model_that_is_the_reference(cli, finished, with_a_run):
    push(finished.folder, "acme/food")
    other = finished.folder if with_a_run else finished.folder / "model"
    tiny.write_rows(Path("dev.jsonl"), tiny.sample("dev"))
    code, out, err = cli("compare", other, "acme/food", "data.test=dev.jsonl", "--texts")
    assert (code, "acme/food" in out) == (0, True), err
    assert "acme/food" in next(Path("runs").rglob("report.html")).read_text("utf-8")
