"""Stages that score each training row with a model that never saw it."""

from collections import Counter
from dataclasses import replace
from zlib import crc32

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from causalnlp import Backbone, Encoded, Example, Intervention, Registry, UserError, hookimpl
from causalnlp.data.holding_out import fold_numbers


@given(st.lists(st.integers(0, 40), min_size=5, max_size=90), st.integers(2, 5))
def test_folds_never_split_a_text_and_are_as_even_as_that_allows(texts, folds):
    rows, counts = [Example(fields={"text": f"text {n}"}) for n in texts], Counter(texts)
    if len(counts) < folds:
        with pytest.raises(UserError, match=f"there are {len(counts)} such sets"):
            fold_numbers(rows, "text", folds)
        return
    numbers = fold_numbers(rows, "text", folds)
    sizes = [numbers.count(fold) for fold in range(folds)]
    assert min(sizes) > 0 and max(sizes) - min(sizes) <= max(counts.values())
    assert len(set(zip(texts, numbers, strict=True))) == len(counts)


def test_at_50_rows_a_long_reviews_aspects_stay_in_one_fold():
    texts = [f"review {n}" for n in range(5) for _ in range(7)] + [f"short {n}" for n in range(15)]
    numbers = fold_numbers([Example(fields={"text": text}) for text in texts], "text", 5)
    assert [len(set(numbers[start : start + 7])) for start in range(0, 35, 7)] == [1] * 5
    assert Counter(numbers) == dict.fromkeys(range(5), 10)


def test_a_rare_label_is_spread_over_the_folds():
    rows = [Example(fields={"text": str(n)}, label="ab"[n % 10 == 0]) for n in range(50)]
    assert sorted(fold_numbers(rows, "text", 5)[::10]) == [0, 1, 2, 3, 4]


class Remembers(Backbone):
    """Its logits are whether it was trained on a text, 0, and the size of its training set."""

    depth, gives_logits = 1, True

    def __init__(self, options, fields, folder=None):
        super().__init__(options, fields, folder)
        self.register_buffer("seen", torch.empty(0, dtype=torch.int64))

    def prepare(self, examples, labels):
        self.seen = self.keys(examples)

    def keys(self, examples):
        return torch.tensor([crc32(e.fields["text"].lower().encode()) for e in examples])

    def forward(self, examples, *, tokens=False, layers=None):
        known = torch.isin(self.keys(examples), self.seen).float()
        return Encoded(torch.stack([known, 0 * known, 0 * known + len(self.seen)], dim=1))


def taught(train, folds, use=lambda preparation: preparation.teacher("first")):
    """Return the run, and the stage's logits for the training rows and for rewrites of them."""
    said = []

    class Asks(Intervention):
        def stages(self):
            branches = {"only": {"inputs": ["text"]}}
            return {"first": {"backbone": "remembers", "branches": branches, "folds": folds}}

        def prepare(self, preparation):
            rows = preparation.examples
            shouted = [
                replace(e, fields=e.fields | {"text": e.fields["text"].upper()}) for e in rows
            ]
            said.extend(map(use(preparation), (rows, shouted)))

    class Plugin:
        @hookimpl
        def register_backbones(self, register):
            register("remembers", Remembers)

        @hookimpl
        def register_interventions(self, register):
            register("asks", Asks)

    overrides = {"interventions": ["asks"], "train.epochs": 0}
    return train("bert", overrides, registry=Registry([Plugin()])), *said


@pytest.mark.parametrize(("folds", "known", "size"), [(1, 1, 33), (3, 0, 22 / 2)])
def test_each_row_and_its_rewrite_are_scored_out_of_fold(train, monkeypatch, folds, known, size):
    monkeypatch.setattr("causalnlp.runs.run_files.fit_temperature", lambda *_: 2.0)
    run, plain, rewritten = taught(train, folds)
    assert plain[:, 0].tolist() == [known] * 33
    assert plain[:, 2].tolist() == pytest.approx([size] * 33, abs=0.5)  # folds are calibrated
    assert torch.equal(plain, rewritten)
    assert len(run.metrics["stages"]) == folds


def test_folds_that_cannot_apply_are_named(train):
    with pytest.raises(UserError, match="33 rows cannot be split into 34 folds"):
        taught(train, 34)
    with pytest.raises(UserError, match="has a model for each fold"):
        taught(train, 2, lambda preparation: preparation.stage("first"))
