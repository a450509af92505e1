"""The methods that adjust for an observed confounder, and the datasets that have one."""

import math
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from pytest import approx
from safetensors.torch import load_file

from causalnlp import Confounder, ConfounderOptions, Example, Step, UserError
from causalnlp.data.confounder import Ranges, column_cells
from causalnlp_debiasing.backdoor import Backdoor
from causalnlp_debiasing.ensembles import ProductOfExperts, Reweighting
from causalnlp_debiasing.propensity_weighting import PropensityWeighting
from tests import tiny


def rows(*pairs):
    """One for each pair of a label and a shop, as in "ax"."""
    return [Example(fields={"text": f"at {z}"}, label=y, columns={"Shop": z}) for y, z in pairs]


# With one row added for each label, P(a | x) = 8/10 and P(a | y) = 2/10.
ROWS = rows(*["ax"] * 7, "bx", "ay", *["by"] * 7)
FOUR = rows("ax", "bx", "ay", "by")


def prepared(part, examples=ROWS, **options):
    method = part(part.Options(**{"column": "shop"} | options), tiny.graph(labels=("a", "b")))
    method.check(examples)
    method.prepare(SimpleNamespace(examples=examples, model=SimpleNamespace(device="cpu")))
    return method


def losses_of(method):
    """On the four pairs, of each of which the model says 3:1."""
    outputs = SimpleNamespace(fused=torch.tensor([[3.0, 1.0]] * 4).log())
    step = Step(examples=FOUR, labels=torch.tensor([0, 1, 0, 1]), outputs=outputs, run=None)
    return method.loss(step.cross_entropy, step).tolist()


@pytest.mark.parametrize("column", ["shop", {"words": ["X"]}, [{"words": "z,y"}, "shop"]])
@pytest.mark.parametrize("part", [Backdoor, ProductOfExperts])
def test_the_confounders_odds_multiply_the_models(part, column):
    method = prepared(part, column=column)  # 3:1 times 4:1 at x, and times 1:4 at y
    assert losses_of(method) == approx([math.log(p) for p in (13 / 12, 13, 7 / 3, 7 / 4)], abs=1e-6)
    assert not method.stages()


def test_backdoor_predicts_with_the_confounder_averaged_out():
    # P(a) = 3/4, so 1.5 rows of a are added: P(a | x) = 6.5/8 and P(a | y) = 2.5/4.
    method = prepared(Backdoor, rows(*["ax"] * 5, "bx", "ay", "by"))
    share = 6 / 8 * 6.5 / 8 + 2 / 8 * 2.5 / 4
    assert method.prediction(torch.zeros(1, 2), None).exp().tolist() == [approx([share, 1 - share])]


@pytest.mark.parametrize(("clip", "rare"), [(10, 2.5), (2, 2)])
def test_propensity_weights_are_the_prior_over_the_propensity(clip, rare):
    a, b = math.log(4 / 3), math.log(4)
    expected = [a * 0.625, b * rare, a * rare, b * 0.625]
    assert losses_of(prepared(PropensityWeighting, clip=clip)) == approx(expected)


def test_reweighting_by_a_column_needs_no_stage():
    a, b, mean = math.log(4 / 3), math.log(4), (14 * 0.2 + 2 * 0.8) / 16
    expected = [loss / mean for loss in (0.2 * a, 0.8 * b, 0.8 * a, 0.2 * b)]
    assert losses_of(prepared(Reweighting, inputs=["text"])) == approx(expected, rel=1e-5)


def test_a_value_that_no_row_had_gets_the_prior():
    confounder = Confounder(ConfounderOptions(column="shop"), rows("ax", "ax", "ay", "by"), "ab")
    assert confounder.shares(("z",)) == approx([0.75, 0.25])


def test_numbers_are_put_into_ranges_of_equal_size():
    ranges = Ranges([*map(str, range(1, 21)), "unknown", "nan"])
    assert [ranges(cell) for cell in ("-3", "5", "5.5", "15", "1e3", "unknown")] == [
        *("up to 5", "up to 5", "over 5 up to 10", "over 10 up to 15", "over 15", "unknown")
    ]
    assert Ranges("1234512345")("4") == "4"
    mostly_the_highest = Ranges([*map(str, range(12)), *["100"] * 99])
    assert [mostly_the_highest(cell) for cell in ("0", "100")] == ["up to 11", "over 11"]


def test_spellings_of_a_value_are_one_value():
    cells = [2, 2.0, "2.0", " App", "app", None, float("nan"), ""]
    found = [column_cells(replace(FOUR[0], columns={"Shop": c}), "shop")[0] for c in cells]
    assert found == [*["2"] * 3, *["app"] * 2, *["(empty)"] * 3]


def test_a_value_that_lacks_a_label_is_named(caplog):
    prepared(Backdoor, ROWS + rows("az", "az"))
    assert (
        "some values of 'shop' cannot be adjusted for: 'z' never occurs with the label 'b'. "
        "That concerns 2 of the training rows."
    ) in caplog.text


@pytest.mark.parametrize(
    ("examples", "options", "message"),
    [
        (rows("ax", "by", "bz"), {}, "cannot be adjusted for: each of its 3 values"),
        (rows("ax", "bx"), {}, "'shop' is 'x' in every training row"),
        (ROWS, {"column": {"words": ["soup"]}}, "'text holds soup' is 'no' in every"),
        (ROWS, {"column": "town"}, "no column 'town', only: Shop, text, label"),
        (ROWS, {"column": None}, "data.slices or the option column"),
    ],
)
def test_what_cannot_be_adjusted_for_is_refused(examples, options, message):
    with pytest.raises(UserError, match=message):
        prepared(PropensityWeighting, examples, **options)


def test_nwgm_has_a_prototype_for_each_value_and_predicts_without_the_column(train):
    data = [row | {"age": n} for n, row in enumerate(tiny.sample("train")[:40])]
    nwgm = {"column": "age", "layers": 1, "warmup_epochs": 0}
    run = train("bert", {"data.train": data, "interventions.nwgm": nwgm, "train.epochs": 1})
    weights = load_file(run.folder / "model/model.safetensors")
    assert weights["interventions.0.prior"].tolist() == [0.25] * 4
    assert run.metrics["test"]["examples"] == 25


def test_ipw_points_to_the_methods_that_read_a_column(train, caplog):
    with pytest.raises(UserError, match="use propensity_weighting or backdoor"):
        train("bert", {"interventions.ipw.column": "source"})
    train("bert", {"interventions.ipw": {}, "data.slices": "aspect", "train.epochs": 0})
    assert "reads no column" in caplog.text


def splits_of(name, shared, monkeypatch):
    monkeypatch.setenv("CAUSALNLP_DATA", str(shared / "data"))
    return [tiny.REGISTRY.get("dataset", name).split(split) for split in ("train", "dev", "test")]


def test_the_department_gives_the_label_except_in_the_test_set(shared, monkeypatch):
    splits = splits_of("amazon_shift", shared, monkeypatch)
    for split, (usual, other) in zip(splits, [(450, 50), (180, 20), (150, 150)], strict=True):
        assert Counter((row["department"], row["label"]) for row in split) == {
            ("book", "positive"): usual,
            ("book", "negative"): other,
            ("electronics", "positive"): other,
            ("electronics", "negative"): usual,
        }
    assert len({row["text"] for split in splits for row in split}) == 2000
    assert max(int(row["id"].partition("-")[2]) for split in splits for row in split) <= 7000


def test_an_imdb_group_is_a_review_and_its_edit(shared, monkeypatch):
    train, dev, test = splits_of("cad_imdb", shared, monkeypatch)
    assert (len(train), len(dev), len(test)) == (1707, 490, 976)
    assert Counter(r["label"] for r in train if r["genre"] == "horror") == {
        "negative": 104,
        "positive": 6,
    }
    for original, edit in zip(test[::2], test[1::2], strict=True):
        assert (original["group"], edit["variant"]) == (edit["group"], "edited")
        assert original["label"] != edit["label"]
