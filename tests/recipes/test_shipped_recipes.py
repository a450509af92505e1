import re
import shutil
from pathlib import Path

import pytest

import causalnlp
from benchmarks.results import SMALL_ENCODER
from causalnlp.recipes.resolving import load_recipe
from tests import tiny

CASES = [(name, {}) for name in tiny.REGISTRY.names("recipe")] + [
    ("senta", {"interventions.senta": {"alpha": "confounder", "prototypes": "predicted"}})
]


@pytest.mark.parametrize(("name", "overrides"), CASES)
def test_trains_saves_loads_and_predicts_the_same(
    name, overrides, train, quick, encoders, stand_ins
):
    parts = stand_ins.overrides(name)
    if name.startswith(("diner_", "rob", "nads")):
        parts["backbone"] = {"model": encoders["roberta"]}
    owner, key = (
        (parts, "init") if "init" in parts else (parts["backbone"], next(iter(parts["backbone"])))
    )
    source = owner[key]
    copy = shutil.copytree if Path(source).is_dir() else shutil.copy
    Path("source").mkdir()
    owner[key] = copy(source, Path("source/part").resolve())
    if name.startswith("nli"):
        overrides = {"data.columns": {"premise": "text", "hypothesis": "aspect"}}
    run = train(name, parts | overrides | {"train.epochs": 1})
    written = tiny.read_rows(run.folder / "predictions.jsonl")
    shutil.rmtree("source")
    moved = (run.folder / "model").rename("elsewhere")

    options = {key: value for key, value in overrides.items() if key.startswith("data.")}
    model = causalnlp.load(moved, device="cpu", registry=tiny.REGISTRY)
    again = model.predict(quick["data.test"], options)
    assert len(written) == 25
    for old, new in zip(written, again, strict=True):
        assert (new["id"], new["prediction"]) == (old["id"], old["prediction"])
        assert new["probabilities"] == pytest.approx(old["probabilities"], abs=1e-5)
    assert len({round(row["probabilities"]["neutral"], 9) for row in written}) > 1
    for file in (path for path in moved.rglob("*") if path.is_file()):
        assert file.suffix in (".json", ".md", ".safetensors")
        assert str(Path.cwd().parent).encode() not in file.read_bytes()


def test_every_file_is_registered_and_opens_with_its_command():
    files = causalnlp.shipped_recipes("*")
    assert sorted(files) == tiny.REGISTRY.names("recipe")
    for name, path in files.items():
        assert re.match(rf"# causalnlp run {name}\s", path.read_text("utf-8"))


@pytest.mark.parametrize("name", ["bert", "roberta", "diner", "diner_roberta", "senta"])
def test_the_compared_recipes_share_diners_schedule(name):
    train = load_recipe(name, {}, None, tiny.REGISTRY).train
    assert (train.epochs, train.batch_size, train.lr, train.weight_decay) == (20, 256, 5e-5, 0.01)
    assert (train.warmup, train.clip, train.select) == (0.2, 1, "last")


@pytest.mark.parametrize("name", ["bert_xu", "bert_pt", "senta_pt", "distill_pt"])
def test_xus_recipes_take_the_aspect_first_and_the_epoch_of_least_loss(name):
    recipe = load_recipe(name, {}, None, tiny.REGISTRY)
    assert recipe.branches["fused"].inputs == ["aspect", "text"]
    assert recipe.backbone.options["pooling"] == "frozen_pooler"
    train = recipe.train
    assert (train.epochs, train.batch_size, train.lr, train.select) == (4, 32, 3e-5, "loss")
    assert (train.optimizer, train.warmup, train.schedule) == ("bert_adam", 0.1, "linear_twice")
    assert (train.clip_each, train.precision, recipe.backbone.options["max_length"]) == (
        True,
        "fp32",
        100,
    )


def test_sentas_plain_row_serves_as_its_first_stage_and_as_distills(quick, capsys):
    rows = ["senta_paper", "distill_paper", "senta_paper_plain"]
    causalnlp.compare(rows, quick | {"train.epochs": 1}, registry=tiny.REGISTRY)
    assert capsys.readouterr().err.count("serves as the stage") == 2


@pytest.mark.slow
def test_a_real_small_encoder_learns_three_rows(tmp_path, small_encoder):
    rows = [
        {"text": "The soup was cold.", "aspect": "soup", "label": "Bad"},
        {"text": "We had [SEP] tea.", "aspect": "tea", "label": "so-so"},
        {"text": "屏 幕 is great 🙂", "aspect": "屏 幕", "label": "good"},
    ]
    overrides = {"data.train": tiny.write_rows(tmp_path / "rows.jsonl", rows), "train.epochs": 15}
    run = causalnlp.run("bert", overrides | {"device": "cpu"}, preset="small", progress=False)
    assert re.fullmatch(r"[0-9a-f]{40}", run.metrics["revisions"][SMALL_ENCODER])
    assert [row["prediction"] for row in run.load().predict(rows)] == ["Bad", "so-so", "good"]
