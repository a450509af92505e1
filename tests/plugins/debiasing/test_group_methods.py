import math
from collections import Counter
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from pytest import approx
from scipy.optimize import brentq

from causalnlp import Encoded, Example, Step, UserError
from causalnlp.data.splits import load_splits
from causalnlp.recipes.resolving import load_recipe
from causalnlp_debiasing.adversarial import Adversarial
from causalnlp_debiasing.balanced_sampling import BalancedSampling
from causalnlp_debiasing.dfr import DeepFeatureReweighting
from causalnlp_debiasing.jtt import JustTrainTwice
from causalnlp_debiasing.leace import Leace, erasure
from causalnlp_debiasing.vrex import VRex
from tests import tiny


def build(part, width=1, **options):
    return part(part.Options(**options), tiny.graph(width=width, labels=("a", "b")))


def rows(*pairs):
    """One for each pair of a label and a slice, as in "ax"."""
    return [
        Example(fields={"text": str(n)}, id=str(n), label=label, slices={"s": value})
        for n, (label, value) in enumerate(pairs)
    ]


def preparation_with(method, examples, features):
    """Its model gives each row the feature at its id."""

    def model(batch, skip):
        own = torch.tensor([features[int(row.id)] for row in batch], dtype=torch.float32)
        return SimpleNamespace(encoded={"fused": Encoded(own)})

    model.graph, model.device = method.graph, "cpu"
    return SimpleNamespace(dev=examples, model=model, batches=lambda e: [e], pool=lambda t: t)


def test_jtt_repeats_the_first_models_errors():
    method, examples = build(JustTrainTwice, upsampling=3), rows("ax", "bx", "by")
    says_a_a_b = torch.tensor([[1.0, 0], [1, 0], [0, 1]])
    method.prepare(SimpleNamespace(examples=examples, teacher=lambda _: lambda _: says_a_a_b))
    assert Counter(e.id for e in method.examples(examples, Random(0))) == {"0": 1, "1": 3, "2": 1}


def test_dfr_fits_balanced_groups_on_standardised_features():
    # Six rows of a at 1 and two of b at 5 have the mean 2 and the variance 3. Two of each are
    # drawn, which lie d = 2 / √3 to either side of 3. So w = c · 4 · d · sigmoid(-w d).
    method = build(DeepFeatureReweighting, c=0.5)
    examples = rows(*["ax"] * 6, *["bx"] * 2)
    with torch.no_grad():
        method.finish(preparation_with(method, examples, [[1]] * 6 + [[5]] * 2))
        logits = method.head(Encoded(torch.tensor([[3.0], [5.0]])), [])
    d = 2 / math.sqrt(3)
    w = brentq(lambda w: w - 2 * d / (1 + math.exp(w * d)), 0, 9)
    assert (logits[:, 1] - logits[:, 0]).tolist() == approx([0, w * d], abs=2e-3)


def test_leace_erases_along_the_direction_that_changes_least():
    # z shifts the first coordinate, and the second is unrelated: only the first is removed.
    method, examples = build(Leace, width=2), rows("ax", "ax", "ay", "ay")
    features = [[0, 1], [0, -1], [2, 1], [2, -1]]
    method.finish(preparation_with(method, examples, features))
    erased = method.feature("fused", Encoded(torch.tensor([[7.0, 3.0]])))
    assert erased.tolist() == [approx([1, 3])]

    # For one binary attribute, with v = Cov(x, z), it is v (Σ⁻¹ v)ᵀ / (vᵀ Σ⁻¹ v).
    random = np.random.default_rng(0)
    z = random.integers(2, size=50)
    x = random.normal(size=(50, 4)) @ random.normal(size=(4, 4)) + np.outer(z, [1, 2, 0, -1])
    v = np.cov(x.T, z)[:4, 4]
    u = np.linalg.solve(np.cov(x.T), v)
    removed = erasure(torch.tensor(x), torch.tensor(np.eye(2)[z])).numpy()
    assert removed == approx(np.outer(v, u) / (v @ u))
    after = x - x @ removed.T
    assert after[z == 0].mean(axis=0) == approx(after[z == 1].mean(axis=0))


@pytest.mark.parametrize(("progress", "strength"), [(0, 0), (math.log(3) / 10, 1), (1, 1.99982)])
def test_the_adversarys_gradient_is_reversed_and_annealed(progress, strength):
    method, examples = build(Adversarial, hidden=1, weight=2), rows("ax", "ay")
    method.prepare(SimpleNamespace(examples=examples))
    weights = {"hidden.weight": [[1.0]], "hidden.bias": [0.0], "output": [[1.0], [0.0]]}
    method.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    h = torch.full((2, 1), math.log(3), requires_grad=True)  # so it says x at 3:1
    outputs = SimpleNamespace(encoded={"fused": Encoded(h)})
    step = Step(
        examples=examples, labels=torch.zeros(2), outputs=outputs, run=None, progress=progress
    )
    losses = method.loss(torch.ones(2), step)
    losses.sum().backward()
    assert losses.tolist() == approx([1 + math.log(4 / 3), 1 + math.log(4)])
    assert h.grad[:, 0].tolist() == approx([strength / 4, -3 * strength / 4], abs=1e-4)
    assert method.hidden.bias.grad.item() == approx(1 / 2)  # its own is not reversed
    assert step.terms["adversary"].item() == approx(math.log(16 / 3) / 2)


@pytest.mark.parametrize(("progress", "objective"), [(0.2, 4), (0.25, 4 + 10 * 4)])
def test_vrex_adds_the_variance_of_the_risks(progress, objective):
    examples = rows("ax", "ax", "ay")  # risks of 2 and 6
    step = Step(examples=examples, labels=torch.zeros(3), outputs=None, run=None, progress=progress)
    assert build(VRex).loss(torch.tensor([1.0, 3, 6]), step).mean().item() == approx(objective)


def test_balanced_batches_hold_each_group_evenly_and_repeat_only_rare_rows():
    examples = rows(*["ax"] * 9, "ay", "bx", "bx")
    batches = build(BalancedSampling).batches([examples[:6], examples[6:]], Random(0))
    for batch in batches:
        assert Counter(e.label + e.slices["s"] for e in batch) == {"ax": 2, "ay": 2, "bx": 2}
    counts = Counter(e.id for batch in batches for e in batch)
    assert sorted(counts.values()) == [1, 1, 1, 1, 2, 2, 4]


@pytest.mark.parametrize(
    ("recipe", "overrides", "message"),
    [
        ("adversarial", {}, "data.slices or the option column"),
        ("leace", {"data.dev": None}, "it fits on dev"),
        ("dfr", {"data.dev": None}, "it refits on dev, which has no row labelled 'negative'"),
        ("vrex", {"interventions.vrex.column": "sex"}, "has no column 'sex'"),
    ],
)
def test_missing_groups_are_refused_before_training(recipe, overrides, message, train, tmp_path):
    with pytest.raises(UserError, match=message):
        train(recipe, overrides)
    assert not (tmp_path / "run").exists()


def test_the_shortcut_is_planted_in_training_only(shared, monkeypatch):
    monkeypatch.setenv("CAUSALNLP_DATA", str(shared / "data"))
    recipe = load_recipe("dfr", {}, None, tiny.REGISTRY)
    splits = load_splits(recipe.data, recipe.task, tiny.REGISTRY)
    agreeing = [
        (sum(e.label == e.slices["service"] for e in split), len(split))
        for split in (splits.train, splits.dev, splits.test)
    ]
    assert agreeing == [(1900, 2000), (368, 638), (379, 666)]
