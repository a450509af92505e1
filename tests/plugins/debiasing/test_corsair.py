from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from pytest import approx

import causalnlp
from causalnlp import Example, Outputs, UserError
from causalnlp_debiasing.corsair import Corsair
from tests import tiny


class Counting:
    """A model whose log-odds of `yes` are 1, 3 more for "the", and 2 more or less for a cue."""

    device = torch.device("cpu")

    def __call__(self, examples):
        worth = {"the": 3, "up": 2, "down": -2}
        odds = [1 + sum(worth.get(w, 0) for w in e.fields["text"].split()) for e in examples]
        logits = torch.tensor([[0.0, each] for each in odds])
        return Outputs(
            encoded={}, logits={}, fused=logits, fusion=None, examples=examples, run=self
        )

    def final_logits(self, outputs):
        return outputs.fused


def fitted(*dev):
    rows = [Example(fields={"text": t}, label="yes" if "up" in t else "no") for t in dev]
    corsair = Corsair(Corsair.Options(common=1), SimpleNamespace(labels=("no", "yes")))
    preparation = SimpleNamespace(
        examples=[Example(fields={"text": text}) for text in ("The up", "the down")],
        dev=rows,
        model=Counting(),
        batches=lambda examples: [examples],
        pool=lambda table: table,
    )
    corsair.prepare(preparation)
    corsair.finish(preparation)
    return corsair


def test_the_smallest_weights_that_mend_dev_are_chosen_and_subtracted():
    # "the down" has 2 - a - 4b, which must not be above 0. The cheapest way is b = 0.5.
    corsair = fitted("the up", "the down", "up", "down")
    assert corsair.weights.tolist() == [0, 0.5]
    corsair.weights[0] = 0.25
    outputs = Counting()([Example(fields={"text": text}) for text in ("the the up", "down")])
    odds = corsair.prediction(outputs.fused, outputs)[:, 1]
    assert odds.tolist() == [9 - 0.25 - 0.5 * 7, -1 - 0.25 - 0.5]
    assert fitted("up", "down").weights.tolist() == [0, 0]


def test_it_needs_dev_rows(train):
    with pytest.raises(UserError, match="chooses its weights on dev"):
        train("corsair", {"data.dev": None})


def test_dev_is_scored_out_of_fold_and_the_model_explains_itself(train, monkeypatch, quick):
    sizes, finish = [], Corsair.finish

    def with_fixed_weights(self, preparation):
        sizes.append(len(preparation.dev))
        finish(self, preparation)
        self.weights.copy_(torch.tensor([0.5, 1.0]))

    monkeypatch.setattr(Corsair, "finish", with_fixed_weights)
    run = train("corsair", {"interventions.corsair": {"common": 0, "words": ["the"]}})
    rows = len(tiny.read_rows(Path(quick["data.dev"])))
    assert sizes[0] == rows and sum(rows - size for size in sizes[1:]) == rows

    classifier = run.load()
    texts = [("The tea is good", "tea"), ("_ _ _ _", "_"), ("The _ _ _", "_")]
    examples = [Example(fields={"text": text, "aspect": aspect}) for text, aspect in texts]
    plain, blind, partly = classifier.model.eval()(examples).fused.detach()
    expected = ((plain - 0.5 * blind - partly) / classifier.temperature).softmax(dim=-1).tolist()
    why = classifier.explain(text="The tea is good", aspect="tea")
    assert list(why["probabilities"].values()) == approx(expected, abs=1e-5)
    (step,) = why["interventions"]
    assert step["before"] != step["after"]

    pytest.importorskip("onnxscript")
    with pytest.raises(UserError, match="cannot be exported: 'corsair'"):
        causalnlp.export(run.folder)
