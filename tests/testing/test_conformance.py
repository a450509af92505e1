"""Our own parts pass the kit, and a broken one fails each check."""

import re
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pydantic
import pytest
import torch

from causalnlp import Finder, Fusion, Intervention, Registry, UserError, hookimpl, testing
from tests import tiny
from tests.tiny import REGISTRY
from tests.tiny_classifiers import write_classifier

CHOSEN = {"inputs": ["text"], "column": "source", "temperature": 0.5}
OURS = [
    (kind, entry)
    for kind in ("backbone", "intervention", "fusion", "task")
    for entry in REGISTRY.entries(kind)
    if entry.distribution == "causalnlp-debias"
    and not getattr(entry.part, "gives_logits", False)  # see test_prompting
]
QUICK = (  # one of each kind of part, and one user of each hook
    *("transformer", "word_vectors", "sum_tanh", "aspect_sentiment", "context_tde"),
    *("counterfactual", "aspect_tagger", "opinion_reversal", "dfr", "vrex"),
)
BASELINES = (
    *("td_lstm", "att_lstm", "gated_cnn", "memnet", "gcn", "caps_bert", "graph_merge", "nads"),
    *("distill", "bert_pt", "senta_pt", "distill_pt"),
)


@pytest.mark.parametrize(
    ("kind", "entry"), [tiny.case(e.name, kind, e, quick=e.name in QUICK) for kind, e in OURS]
)
def test_every_registered_part_conforms(kind, entry, stand_ins):
    known = entry.part.Options.model_fields if kind == "intervention" else ()
    options = {key: value for key, value in CHOSEN.items() if key in known}
    options = stand_ins.options(kind, entry.name) | options
    if entry.name == "dfr":
        options["column"] = ["label", "source"]
    if (kind, entry.name) == ("backbone", "classifier"):
        options["model"] = str(write_classifier(Path("classifier"), labels=tiny.LABELS))
    finds = issubclass(entry.part, Finder) if kind == "intervention" else False
    overrides = {"branches.fused.inputs": ["text"]} if finds else None
    report = testing.check(kind, entry.name, options, overrides=overrides, registry=REGISTRY)
    assert set(report.values()) == {"passed"}


@pytest.mark.parametrize("name", [tiny.case(n, n, quick=n in BASELINES[:4]) for n in BASELINES])
def test_every_baseline_conforms(name, stand_ins):
    overrides = stand_ins.overrides(name)
    report = testing.check("recipe", name, overrides=overrides, registry=REGISTRY)
    assert set(report.values()) == {"passed"}


def test_a_whole_recipe_conforms_with_rewritten_rows_and_a_teacher():
    report = testing.check(
        "recipe", "robust", overrides=["interventions.reweighting.inputs=[text]"]
    )
    assert set(report.values()) == {"passed"}


class GradientPenalty(Intervention):
    def loss(self, losses, step):
        feature = step.outputs.encoded[self.graph.main].feature
        (slope,) = torch.autograd.grad(losses.sum(), feature, create_graph=True)
        return losses + slope.square().sum(dim=1)


def test_a_loss_may_take_gradients():
    registry = tiny.registry_with(interventions={"penalty": GradientPenalty})
    assert set(testing.check("intervention", "penalty", registry=registry).values()) == {"passed"}


class LaxOptions(Intervention):
    class Options(pydantic.BaseModel):
        pass


class WrongSign(Intervention):
    def loss(self, losses, step):
        return -losses


class UnusedLayer(Intervention):
    def __init__(self, options, graph):
        super().__init__(options, graph)
        self.forgotten = torch.nn.Linear(2, 2)


class BatchMean(Intervention):
    def prediction(self, logits, outputs):
        return logits - logits.mean(dim=0)


class PlainAttribute(Intervention):
    shift = 0

    def prepare(self, preparation):
        self.shift = torch.tensor([1.0, 0, 0], device=preparation.model.device)

    def prediction(self, logits, outputs):
        return logits + self.shift


class CountsSteps(Intervention):
    steps = 0

    def loss(self, losses, step):
        self.steps += 1
        return losses * torch.linspace(1, 1 + 1 / self.steps, len(losses), device=losses.device)


class Peeks(Intervention):
    seen = ()

    def loss(self, losses, step):
        self.seen = step.labels
        return losses

    def prediction(self, logits, outputs):
        if len(self.seen) == len(logits):
            return logits + torch.nn.functional.one_hot(self.seen, 3)
        return logits


class BuiltLate(Intervention):
    def prepare(self, preparation):
        self.register_buffer("counts", torch.ones(3))


class StaleSpan(Intervention):
    def examples(self, examples, random):
        longer = (
            replace(e, fields=e.fields | {"text": "Oh. " + e.fields["text"]}) for e in examples
        )
        return [replace(e, twin=twin) for e, twin in zip(examples, longer, strict=True)]


class NoTwins(Intervention):
    def loss(self, losses, step):
        return step.run([]).fused


class Adversary(Intervention):
    def loss(self, losses, step):
        return losses + 2 * (9 - losses.detach())


class Frozen(Intervention):
    def prepare(self, preparation):
        preparation.model.requires_grad_(False)


class ForgetsTheDevice(Intervention):
    def loss(self, losses, step):
        return losses * torch.ones(len(losses))


class CancelsNothing(Intervention):
    def prediction(self, logits, outputs):
        return logits

    def cancels(self, fusion):
        return self.graph.sides


def check(part, **arguments):
    hook = hookimpl(lambda register: register("mine", part))
    registry = Registry([SimpleNamespace(register_interventions=hook)])
    return testing.check("intervention", "mine", registry=registry, **arguments)


@pytest.mark.parametrize(
    ("part", "name", "advice"),
    [
        (LaxOptions, "options", "subclass of causalnlp.Options"),
        (WrongSign, "training", "Check the loss's sign"),
        (UnusedLayer, "gradients", "first interventions.0.forgotten.weight"),
        (BatchMean, "batching", "no statistic over the batch"),
        (PlainAttribute, "saving", "in parameters or buffers"),
        (BuiltLate, "saving", "interventions.0.counts is lost on loading"),
        (StaleSpan, "training", "A rewrite must move it"),
        (CountsSteps, "resuming", "what changes during training in buffers"),
        (ForgetsTheDevice, "placement", r"test_conformance\.py:\d+ .*on two devices"),
        (CancelsNothing, "cancelling", "when the branches that `cancels` names are skipped"),
        (Peeks, "labels", "Nothing that `loss` sees"),
    ],
)
def test_a_broken_part_fails_its_check_and_no_other(part, name, advice):
    with pytest.raises(testing.Nonconforming, match=f"- {name}: .*{advice}") as failure:
        check(part)
    assert list(failure.value.faults) == [name]


def test_a_loss_may_rise_while_the_cross_entropy_falls():
    assert check(Adversary)["training"] == "passed"


def test_an_exception_is_reported_once_with_its_place():
    with pytest.raises(testing.Nonconforming) as failure:
        check(NoTwins)
    (line,) = str(failure.value).splitlines()[1:]
    assert re.search(r"gradients.*: test_conformance\.py:\d+ raised ValueError: `run`", line)
    with pytest.raises(UserError, match="give registry="):
        testing.check("intervention", "mine")
    with pytest.raises(UserError, match=r"^mine: unknown key"):
        check(NoTwins, options={"x": 1})


def test_a_check_that_cannot_apply_is_waived_by_name_with_a_reason():
    with pytest.raises(testing.Nonconforming, match="waive this check"):
        check(Frozen)
    report = check(Frozen, waive=dict.fromkeys(["training", "gradients"], "nothing to train"))
    assert (report["training"], report["saving"]) == ("waived: nothing to train", "passed")
    for waive, message in (({"training": ""}, "needs a reason"), ({"trainig": "x"}, "Did you")):
        with pytest.raises(UserError, match=message):
            check(Frozen, waive=waive)


class Gated(Fusion):
    additive = True

    def forward(self, main, sides):
        return main * sum(sides).sigmoid()


class SidesMultiply(Gated):
    def forward(self, main, sides):
        return main + torch.stack(list(sides)).prod(dim=0)


@pytest.mark.parametrize("fusion", [Gated, SidesMultiply])
def test_a_fusion_that_falsely_says_it_is_additive_fails(fusion):
    registry = tiny.registry_with(fusions={"mine": fusion})
    waive = dict.fromkeys(["resuming", "placement"], "slow")
    with pytest.raises(testing.Nonconforming, match="says that it is additive") as failure:
        testing.check("fusion", "mine", registry=registry, waive=waive)
    assert list(failure.value.faults) == ["cancelling"]


class OneLabelToAGroup(Intervention):
    def loss(self, losses, step):
        labels = {}
        for row in (row for row in step.examples if row.group):
            assert labels.setdefault(row.group, row.label) == row.label, "opposite labels"
        return losses


def test_the_rows_include_groups_with_opposite_labels():
    with pytest.raises(testing.Nonconforming, match="opposite labels"):
        check(OneLabelToAGroup)
