"""`debias` from end to end, on a tiny encoder and planted shortcuts."""

import json
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from pytest import approx

import causalnlp
from causalnlp import UserError
from causalnlp.output.writers import write_rows
from tests import tiny
from tests.tiny_classifiers import write_classifier


def planted(count, agreeing=0.9, right=0.8):
    """The first word tells the label in `right` of the rows. The shop's word tells the shop."""
    random, rows = Random(count), []
    fillers = sorted(
        {w for row in tiny.sample("train") for w in row["text"].split() if w.isalpha()}
    )
    fillers = [w for w in fillers if w.lower() not in ("soup", "fries", "screen", "keyboard")]
    for number in range(count):
        good = number % 2 == 0
        true, north = (good == (random.random() < share) for share in (right, agreeing))
        words = [("soup", "fries")[true], ("screen", "keyboard")[north]]
        text = " ".join(words + random.sample(fillers[:12], 3))
        rows.append(
            {"text": text, "label": ("bad", "good")[good], "shop": ("South", "North")[north]}
        )
    return rows


@pytest.fixture(scope="module")
def debias(encoders):
    def call(source, overrides=None, **options):
        train = {
            "epochs": 0,
            "batch_size": 100,
            "micro_batch": 100,
            "lr": 0.005,
            "precision": "fp32",
        }
        setting = {"backbone": {"model": encoders["bert"], "dropout": 0}, "train": train}
        defaults = {"out": "model", "registry": tiny.REGISTRY, "progress": False}
        return causalnlp.debias(
            source, setting | {"device": "cpu"} | (overrides or {}), **defaults | options
        )

    return call


def slices_of(done, split):
    """Count the rows that the models were given, by their last slice and their label."""
    data = causalnlp.Run.open(done.folder).recipe["data"]
    return Counter(
        (row[data["slices"][-1]], row["label"]) for row in tiny.read_rows(Path(data[split]))
    )


@pytest.mark.slow
def test_it_lifts_the_worst_slice_and_reports_on_rows_that_played_no_part(debias):
    test = planted(400, agreeing=0.5)
    overrides = {"data.test": test, "data.dev": planted(300, agreeing=0.5), "train.epochs": 10}
    done = debias(planted(600, agreeing=0.95), overrides, confounder="shop")
    assert done.chosen != "plain"
    assert done.scores["worst_slice"]["before"]["mean"] < 20
    assert done.scores["worst_slice"]["change"]["interval"][0] > 30

    said = causalnlp.load("model").predict([{"text": row["text"]} for row in test])
    right = {}
    for row, answer in zip(test, said, strict=True):
        right.setdefault((row["shop"], row["label"]), []).append(
            row["label"] == answer["prediction"]
        )
    accuracies = [100 * sum(own) / len(own) for own in right.values()]
    after = {name: score["after"]["mean"] for name, score in done.scores.items()}
    assert after == approx(
        {
            "worst_slice": min(accuracies),
            "mean_slice": sum(accuracies) / 4,
            "accuracy": sum(map(sum, right.values())) / 4,
        }
    )
    for score in done.scores.values():
        assert score["change"]["mean"] == approx(score["after"]["mean"] - score["before"]["mean"])
    assert json.loads(Path("model/debias.json").read_bytes())["chosen"] == done.chosen
    assert f"With {done.chosen}, the worst slice went" in Path("model/debias.html").read_text(
        "utf-8"
    )


def test_where_nothing_beats_the_plain_model_it_gives_that(debias):
    done = debias(planted(400, agreeing=0.5, right=1), {"train.epochs": 10}, confounder="shop")
    assert (done.chosen, done.scores["worst_slice"]["after"]["mean"]) == ("plain", 100)
    assert causalnlp.Run.open("model").recipe["interventions"] == []
    assert "no more than chance allows" in repr(done)
    assert "No method beat the plain model" in done.to_html()


def exact(*sizes):
    """So many rows of good and bad in the north, and then in the south."""
    kinds = [(shop, label) for shop in ("North", "South") for label in ("good", "bad")]
    rows = [
        {"shop": s, "label": y} for (s, y), n in zip(kinds, sizes, strict=True) for _ in range(n)
    ]
    return [row | {"text": f"{row['shop']} soup {n}"} for n, row in enumerate(rows)]


def test_every_slice_is_held_out_and_few_rows_leave_the_choice_to_the_default(debias):
    done = debias(exact(50, 5, 10, 35), confounder="Shop")
    fifth = {("North", "good"): 10, ("North", "bad"): 1, ("South", "good"): 2, ("South", "bad"): 7}
    assert slices_of(done, "dev") == slices_of(done, "test") == fifth
    assert (done.chosen, done.figures["reason"]) == ("backdoor_strong", "default")
    assert "The smallest slice has 1 dev row, too few to choose by" in repr(done)
    assert "Shop: North, 91% have the label 'good', against 60% of all" in repr(done)


def test_words_numbers_and_rare_values_become_slices(debias):
    rows = [
        row | {"age": n, "town": f"t{n % 2 if n < 90 else n}"} for n, row in enumerate(planted(100))
    ]
    files = {"data.dev": rows[:10], "data.test": rows[10:20]}
    done = debias(rows, files, confounder="age,town", words=["SCREEN", "no such"])
    counts = {(c["column"], c["value"]): sum(c["labels"].values()) for c in done.figures["counts"]}
    holding = sum("screen" in row["text"] for row in rows)
    assert counts == {
        **{("age", v): 25 for v in ("up to 24", "over 24 up to 49", "over 49 up to 74", "over 74")},
        **{("town", "t0"): 45, ("town", "t1"): 45, ("town", "(rare values)"): 10},
        **{("holds the words", "yes"): holding, ("holds the words", "no"): 100 - holding},
    }
    assert "'t0' with 'no' never occurs with the label 'bad'" in done.figures["warnings"][0]


def test_a_field_is_sliced_by_what_it_alone_suggests(debias):
    rows = [
        {"evidence": f"soup {n}", "claim": row["shop"], "label": row["label"]}
        for n, row in enumerate(exact(45, 5, 5, 45))
    ]
    done = debias(rows, fields="evidence,claim", field="claim")
    assert slices_of(done, "test").total() == 20
    data = causalnlp.Run.open("model").recipe["data"]
    for split in ("train", "dev", "test"):
        guesses = {
            (r["claim"], r["claim alone suggests"]) for r in tiny.read_rows(Path(data[split]))
        }
        assert guesses == {("North", "good"), ("South", "bad")}
    assert "product_of_experts" in done.comparison.runs


def test_the_command_takes_the_audits_proposal_and_keeps_the_files_own_names(cli, encoders):
    rows = [
        {"comment": row["text"] + " and the soup", "toxic": row["label"], "group": row["shop"]}
        for row in exact(90, 10, 10, 90)
    ]
    write_rows(Path("comments.csv"), rows)
    words = [f"backbone.model={encoders['bert']}", "train.epochs=0", "data.columns.label=toxic"]
    command = ["debias", "comments.csv", *words, "--out", "model"]
    found = cli(*command, "--json").json()
    assert (found["shortcut"]["columns"], found["shortcut"]["proposed"]) == (["group"], True)
    assert causalnlp.Run.open("model").metrics["test"]["groups"] is None
    assert cli("predict", "model", "comments.csv", "--out", "answers.csv").code == 0

    again = cli(*command)
    assert (again.code, "epoch" in again.err) == (0, False)
    other = cli(*command, "--words", "north")
    assert (other.code, "model holds another model" in other.err) == (2, True)
    Path("model/notes.txt").write_text("mine")
    assert cli(*command, "--words", "north", "--overwrite").code == 0
    assert causalnlp.Run.open("model").recipe["data"]["slices"] == ["holds the words"]
    assert Path("model/notes.txt").read_text() == "mine"
    assert cli("run", "model/recipe.yaml", "--out", "once_more").code == 0


def test_aspects_keep_their_places_and_folds_can_stand_for_dev(debias):
    rows = [
        row | {"text": f"soup and soup {n}", "aspect": "soup", "start": 9, "end": 13}
        for n, row in enumerate(exact(20, 5, 5, 20))
    ]
    done = debias(rows, {"data.folds": 2}, confounder="shop")
    run = causalnlp.Run.open("model")
    assert run.metrics["dev"]["examples"] == done.figures["rows"]["train"]
    kept = tiny.read_rows(Path(run.recipe["data"]["train"]))
    assert [(row["start"], row["end"]) for row in kept] == [(9, 13)] * 40


def test_only_the_test_rows_may_have_groups_and_further_test_sets_are_kept(debias):
    test = [row | {"group": n // 2, "variant": "ab"[n % 2]} for n, row in enumerate(planted(12))]
    others = [{"text": row["text"], "label": row["label"]} for row in planted(7)]
    debias(exact(45, 5, 5, 45), {"data.test": test, "data.tests.new": others}, confounder="shop")
    run = causalnlp.Run.open("model")
    assert (run.metrics["test"]["groups"], run.metrics["dev"]["groups"]) == (6, None)
    assert len(run.outcomes_on("new")) == 7


def test_rows_may_have_several_labels(debias):
    names = {"good": ["kind", "short"], "bad": []}
    rows = [row | {"label": names[row["label"]]} for row in exact(45, 5, 5, 45)]
    done = debias(rows, {"train.epochs": 1}, confounder="shop")
    assert done.figures["counts"][0]["labels"] == {
        **{"kind: no": 3, "kind: yes": 27, "short: no": 3, "short: yes": 27}
    }
    assert (len(done.figures["slices"]), done.figures["left_out"]) == (8, {})


def test_it_starts_from_a_transformers_classifier_with_its_head():
    start = write_classifier(Path("theirs"), labels=("good", "bad"))
    rows, overrides = exact(50, 50, 50, 60), {"init": start, "train.epochs": 0}
    done = causalnlp.debias(rows, overrides, confounder="shop", progress=False)
    assert (list(done.comparison.runs)[-2:], done.figures["left_out"]) == (["dfr", "plain"], {})
    plain = done.comparison.runs["plain"][0].load()
    ours, theirs = (model.predict(rows) for model in (plain, causalnlp.load(start)))
    assert [row["prediction"] for row in ours] == [row["prediction"] for row in theirs]


def test_a_warning_about_the_data_comes_once(debias, caplog):
    debias(exact(30, 0, 10, 30), confounder="shop", seeds=2)
    assert caplog.text.count("'North' never occurs with the label 'bad'") == 1


def test_a_plugin_offers_a_method_and_one_that_cannot_apply_is_left_out(debias):
    def balanced(shortcut):
        assert (shortcut.columns, shortcut.fewest_dev_rows) == (("shop",), 1)
        return {"interventions.balanced_sampling": {}, "description": "<b>", "default": True}

    offers = {
        "a_balanced": balanced,
        "unsuited": lambda shortcut: None,
        "wrong": lambda shortcut: {"interventions.vrex.column": "town"},
    }
    done = debias(
        exact(45, 5, 5, 45), confounder="shop", registry=tiny.registry_with(debiasers=offers)
    )
    assert list(done.comparison.runs) == ["a_balanced", "backdoor", "backdoor_strong", "plain"]
    assert done.chosen == "a_balanced"
    assert "no column 'town'" in done.figures["left_out"]["wrong"]
    assert "&lt;b&gt;" in done.to_html()


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (exact(20, 5, 5, 20), {"confounder": "shops"}, "no column 'shops'.*Did you mean 'shop'"),
        (exact(30, 0, 0, 30), {"confounder": "shop"}, "'shop' cannot be adjusted for"),
        (exact(30, 30, 0, 0), {"confounder": "shop"}, "nothing to adjust for"),
        (exact(20, 5, 5, 20), {"confounder": "text"}, "it has 50 values in 50 rows"),
        (exact(20, 5, 5, 20), {"words": "pie,cake"}, "no row of the input holds 'pie' or 'cake'"),
        (exact(20, 5, 5, 20), {"field": "text"}, "'text' is the only field"),
        (exact(3, 2, 2, 3), {"confounder": "shop"}, "too few rows"),
        (exact(20, 20, 20, 20), {}, "the audit finds no shortcut"),
        ("amazon_shfit", {}, "neither a file nor a dataset.*amazon_shift"),
        (exact(20, 5, 5, 20), {"confounder": "shop", "out": "mine"}, "model is in the way"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(rows, options, message, debias):
    Path("mine/model").mkdir(parents=True)
    with pytest.raises(UserError, match=message):
        debias(rows, **options)
    assert [path.name for path in Path().iterdir()] == ["mine"]
