from dataclasses import replace
from math import log
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from causalnlp import UserError
from tests import tiny

ROWS = tiny.examples(tiny.sample("train")[:120])


def part(name, **options):
    component = tiny.REGISTRY.get("intervention", name)
    return component(component.Options(**options), tiny.graph())


def relabelled(names, **changes):
    rows = [row | {"label": names[row["label"]]} | changes for row in tiny.sample("train")[:33]]
    return {
        "data.train": tiny.write_rows(Path("own.jsonl"), rows),
        "data.dev": None,
        "data.test": None,
    }


def test_the_anchor_is_the_mean_state_of_the_aspect_in_the_review_or_else_of_its_segment(train):
    model = train("robust", {"train.epochs": 0}).load("cpu").model
    backbone = model.backbone("fused")
    for row, positions in (
        (tiny.example("a wine list and the wine list", "wine list", start=20), [6, 7]),
        (tiny.example("we loved it", "wine list"), [5, 6]),
    ):
        inputs = backbone.tokenizer(*row.fields.values(), return_tensors="pt")
        expected = backbone.encoder(**inputs).last_hidden_state[0, positions].mean(dim=0)
        assert_close(model([ROWS[0], row]).encoded["fused"].feature[1], expected)


@pytest.mark.parametrize("name", ["context_resampling", "opinion_reversal"])
@given(st.integers(0, 10**6))
def test_an_epoch_is_decided_by_its_seed_and_keeps_every_span(name, seed):
    epoch = part(name).examples(ROWS, Random(seed))
    assert epoch == part(name).examples(ROWS, Random(seed))
    assert epoch != part(name).examples(ROWS, Random(seed + 1))
    for old, new in zip(ROWS, epoch, strict=True):
        if old.span:
            assert new.fields["text"][new.span.start : new.span.end] == old.fields["aspect"]
        if new.label != old.label:
            assert (name, {old.label, new.label}) == ("opinion_reversal", {"positive", "negative"})


def test_resampling_changes_its_share_of_rows():
    rows = ROWS * 10
    epoch = part("context_resampling", probability=0.25).examples(rows, Random(0))
    changed = sum(old != new for old, new in zip(rows, epoch, strict=True))
    assert changed / len(rows) == pytest.approx(0.25, abs=0.04)


@pytest.mark.parametrize("recipe", ["diner", "senta"])
def test_the_parts_combine_with_other_methods(train, quick, recipe):
    parts = dict.fromkeys(("aspect_anchoring", "opinion_reversal", "context_resampling"), {})  # noqa: RUF024
    combined, plain = train(recipe, {"interventions": parts}), train(recipe, out="plain")
    assert combined.load().evaluate(quick["data.test"]).items() > combined.metrics["test"].items()
    features = [
        run.load("cpu").model(ROWS[:1]).encoded["fused"].feature for run in (combined, plain)
    ]
    assert not torch.allclose(*features, atol=0.1)


def test_reversal_says_when_it_cannot_apply(train, caplog):
    stars = relabelled({"negative": 1, "neutral": 3, "positive": 5})
    train("robust", stars)
    assert "which labels are opposites" in caplog.text
    caplog.clear()
    train(
        "robust",
        stars | {"interventions.opinion_reversal": {"positive": 5, "negative": 1}},
        out="b",
    )
    assert not caplog.messages
    with pytest.raises(UserError, match="must name two of the labels: 1, 3, 5"):
        train("robust", stars | {"interventions.opinion_reversal.positive": "top"})
    german = relabelled({x: x for x in tiny.LABELS}, text="Die Suppe war lecker", aspect="Suppe")
    train("robust", german, out="c")
    assert "only 0 of 33 training rows. It knows English only" in caplog.text


def test_anchoring_needs_a_branch_that_reads_the_review(train):
    with pytest.raises(UserError, match="'aspect' reads no text that mentions an aspect"):
        train("aspect_only", {"interventions": ["aspect_anchoring"]})


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ("opinion_reversal.rules=plain", "one set of rules"),
        ("context_resampling.categories=false", "always used"),
    ],
)
def test_a_removed_option_is_dropped_with_a_message(train, caplog, option, said):
    key, value = option.split("=")
    run = train("robust", {f"interventions.{key}": value, "train.epochs": 0})
    assert said in caplog.text
    assert f"{key.split('.')[1]}:" not in (run.folder / "recipe.yaml").read_text("utf-8")


def test_a_rewrite_that_keeps_its_label_gets_its_original_as_a_twin(caplog):
    consistency = part("consistency")
    originals = [replace(row, id=name) for row, name in zip(ROWS, "abc", strict=False)]
    originals += [replace(ROWS[3], id="twice")] * 2
    model = SimpleNamespace(get_interventions=lambda: [consistency, part("context_resampling")])
    consistency.prepare(SimpleNamespace(examples=originals, model=model))
    assert "no intervention before it rewrites rows" in caplog.text
    longer = [replace(row, fields={**row.fields, "text": "More."}) for row in originals]
    epoch = [longer[0], originals[1], replace(longer[2], label="other"), longer[3]]
    twins = [row.twin for row in consistency.examples(epoch, Random(0))]
    assert twins == [originals[0], None, None, None]


def test_consistency_adds_the_symmetric_divergence_from_the_twin():
    def outputs(*probabilities):
        return SimpleNamespace(fused=torch.tensor(probabilities).log())

    step = SimpleNamespace(
        examples=[ROWS[0], replace(ROWS[1], twin=ROWS[2])],
        outputs=outputs([0.1, 0.9], [0.5, 0.5]),
        run=lambda twins: outputs([0.8, 0.2]),
    )
    # The two divergences add up to 0.3 log(0.8 / 0.5) + 0.3 log(0.5 / 0.2), which is 0.3 log 4.
    losses = part("consistency", weight=3).loss(torch.tensor([1.0, 2.0]), step)
    assert_close(losses, torch.tensor([1.0, 2.0 + 3 * 0.3 * log(4) / 2]))


def test_the_model_gets_the_mean_of_its_later_steps_weights_and_stores_no_copy():
    averaging, model = part("weight_averaging", start=0.5), torch.nn.Linear(2, 1)
    preparation = SimpleNamespace(model=model)
    averaging.prepare(preparation)
    # The step at 0.75 comes in two parts.
    for progress, value in ((0, 100), (0.25, 50), (0.5, 1), (0.75, 2), (0.75, 2), (1, 9)):
        torch.nn.init.constant_(model.weight, value)
        torch.nn.init.constant_(model.bias, -2 * value)
        averaging.loss(torch.zeros(1), SimpleNamespace(progress=progress))
    with torch.no_grad():
        averaging.finish(preparation)
    assert_close([model.weight, model.bias], [torch.tensor([[4.0, 4.0]]), torch.tensor([-8.0])])
    assert averaging.state_dict()["mean"].numel() == 0
