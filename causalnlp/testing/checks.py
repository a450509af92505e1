"""The checks of the conformance kit. Each returns a message about the fault it finds, or None."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from random import Random

import torch
from torch import Tensor
from torch.nn import functional

from causalnlp.data.example import Example
from causalnlp.data.sources import read_rows
from causalnlp.devices.hardware import Hardware
from causalnlp.errors import UserError
from causalnlp.model.graph import Fusion
from causalnlp.model.network import Model
from causalnlp.model.storage import load_model
from causalnlp.model.tensors import weights
from causalnlp.output.layout import MODEL, PREDICTIONS
from causalnlp.output.progress import Progress
from causalnlp.registration.components import Options
from causalnlp.runs.finished_run import Run
from causalnlp.testing.device import simulated_gpu
from causalnlp.testing.trial import Trial

_TOLERANCE = 1e-4
_NOTHING_TO_TRAIN = "nothing has parameters to train. If that is meant, waive this check."


def options(trial: Trial) -> str | None:
    """Check that every part refuses unknown options."""
    for kind, name in trial.recipe.parts():
        schema = getattr(trial.registry.get(kind, name), "Options", Options)
        if not issubclass(schema, Options) or schema.model_config.get("extra") != "forbid":
            return (
                f"'{name}' would pass over a misspelt option. Its `Options` must be a subclass of "
                "causalnlp.Options that forbids unknown keys."
            )
    return None


def training(trial: Trial) -> str | None:
    """Check that training lowers the loss, and that rewritten examples have correct spans."""
    if not trial.unbroken.metrics["history"]:
        return _NOTHING_TO_TRAIN
    model = trial.untrained().eval()
    rows = _epoch_examples(trial, model)
    if stale := _stale_span(model, rows):
        return stale
    gold = torch.tensor([trial.splits.labels.index(str(row.label)) for row in rows])

    def losses() -> tuple[float, float]:  # with gradients, which a loss may take itself
        plain = functional.cross_entropy(model(rows).fused, gold)
        return model.losses(rows).mean().item(), plain.item()

    before, plain_before = losses()
    # Parameters only: a buffer may hold weights of the loss itself.
    model.load_state_dict(dict(_load_model(trial, trial.unbroken).named_parameters()), strict=False)
    after, plain_after = losses()
    # An adversarial loss may rise. A debiasing one may raise the cross-entropy, but not while it
    # falls below zero itself.
    if not (plain_after < plain_before or 0 <= after < before):
        return (
            f"the loss went from {before:.3f} to {after:.3f}, and the plain cross-entropy from "
            f"{plain_before:.3f} to {plain_after:.3f}. Check the loss's sign."
        )
    return None


def gradients(trial: Trial) -> str | None:
    """Check that there is one loss for each example, and that every module gets a gradient."""
    model = trial.untrained().train()
    trained = {name: p for name, p in model.named_parameters() if p.requires_grad}
    if not trained:
        return _NOTHING_TO_TRAIN
    rows = _epoch_examples(trial, model)
    losses = model.losses(rows, progress=0.5)  # an annealed weight may start at 0
    if losses.shape != (len(rows),):
        return f"a loss has one value for each example, and this has the shape {[*losses.shape]}."
    if losses.requires_grad:
        losses.mean().backward()
    # By module, since a bias that a softmax cancels may rightly have a gradient of exactly 0.
    reached = {
        n.rpartition(".")[0] for n, p in trained.items() if p.grad is not None and p.grad.any()
    }
    idle = [n for n, p in trained.items() if p.grad is None or n.rpartition(".")[0] not in reached]
    if idle:
        return (
            f"{len(idle)} parameters get no gradient, first {idle[0]}. Use them in the loss "
            "without `detach`, or freeze them with requires_grad_(False)."
        )
    return None


def batching(trial: Trial) -> str | None:
    """Check that an example's probabilities do not depend on the rest of its batch."""
    model, rows = trial.untrained(), trial.splits.test
    alone = torch.cat([_probabilities(model, [row]) for row in rows])
    if gap := _mismatch(alone, _probabilities(model, rows)):
        return (
            f"a row's probabilities change by {gap} with the rows beside it. Mask padding, take no "
            "statistic over the batch, and draw nothing at random unless `self.training`."
        )
    return None


def saving(trial: Trial) -> str | None:
    """Check that a saved and reloaded model gives the same probabilities."""
    run = trial.unbroken
    model = _load_model(trial, run)
    if lost := sorted(weights(trial.untrained()).keys() - weights(model).keys()):
        return (
            f"{lost[0]} is lost on loading. Declare it in `__init__`: one whose size depends on "
            "the data as nn.Parameter(torch.empty(0)), or as such a buffer."
        )
    if gap := _mismatch(_saved_probabilities(trial, run), _probabilities(model, trial.splits.test)):
        return (
            f"after saving and loading, probabilities change by {gap}. Keep whatever prediction "
            "needs in parameters or buffers."
        )
    return None


def resuming(trial: Trial) -> str | None:
    """Check that an interrupted and resumed run gives exactly the same probabilities."""
    if not torch.equal(
        _saved_probabilities(trial, trial.unbroken), _saved_probabilities(trial, trial.resumed())
    ):
        return (
            "a resumed run differs from an unbroken one. Keep what changes during training in "
            "buffers, and draw only from torch or from the `random` that `examples` gets."
        )
    return None


def labels(trial: Trial) -> str | None:
    """Check that the true labels do not leak into the predictions."""
    model, names = trial.untrained().eval(), trial.splits.labels
    rows = _epoch_examples(trial, model)
    others = [*rows[1:], rows[0]]  # whose columns differ, where there are any
    probabilities_by_shift = []
    for shift in (0, 1):
        batch = [
            replace(row, label=names[names.index(str(row.label)) - shift], columns=other.columns)
            for row, other in zip(rows, others if shift else rows, strict=True)
        ]
        model.losses(batch)
        probabilities_by_shift.append(_probabilities(model, batch))
    if gap := _mismatch(*probabilities_by_shift):
        return (
            f"other true labels change the probabilities by {gap}. Nothing that `loss` sees may "
            "reach a prediction, except by learning while `self.training`."
        )
    return None


@torch.no_grad()
def cancelling(trial: Trial) -> str | None:
    """Check the claims by which a model skips branches: `additive`, and `cancels`."""
    model = _load_model(trial, trial.unbroken).eval()
    assert isinstance(model.fusion, Fusion)
    for fusion in (model.fusion, *_with_another_side(model.fusion)):
        if fusion.additive and (gap := _interaction(fusion)):
            return (
                f"the fusion says that it is additive, but one branch's effect changes by {gap} "
                "with the others' logits. Set `additive = False`."
            )
    rows = trial.splits.test
    whole, skipping = model.final_logits(model(rows)), model.predict(rows)
    if gap := _mismatch(whole.softmax(dim=-1), skipping.softmax(dim=-1)):
        return (
            f"probabilities change by {gap} when the branches that `cancels` names are skipped. "
            "Name only those on which `prediction` does not depend."
        )
    return None


def placement(trial: Trial) -> str | None:
    """Train, save, load and predict on a simulated GPU, which raises at a misplaced tensor."""
    with simulated_gpu():
        trial.on_gpu().load("cuda", trial.registry).logits(trial.splits.test, Progress(False))
    return None


CHECKS: dict[str, Callable[[Trial], str | None]] = {
    each.__name__: each
    for each in (
        options,
        training,
        gradients,
        batching,
        saving,
        resuming,
        labels,
        cancelling,
        placement,
    )
}


def _epoch_examples(trial: Trial, model: Model) -> Sequence[Example]:
    rows: Sequence[Example] = trial.splits.train
    for intervention in model.get_interventions():
        rows = intervention.examples(rows, Random(0))
    return [row for row in rows if row.label is not None]


def _stale_span(model: Model, rows: Sequence[Example]) -> str | None:
    for row in filter(None, [*rows, *(each.twin for each in rows)]):
        if (span := row.span) and (mention := model.graph.task.mention):
            found, wanted = row.fields[span.field][span.start : span.end], row.fields[mention[0]]
            if found.casefold().split() != wanted.casefold().split():
                return f"a row's span gives {found!r}, and not {wanted!r}. A rewrite must move it."
    return None


def _with_another_side(fusion: Fusion) -> list[Fusion]:
    """Return the fusion with one more side branch and random parameters, if it takes that."""
    graph = fusion.graph
    branches = {**graph.branches, "another side": graph.branches[graph.main]}
    try:
        wider = type(fusion)(fusion.options, replace(graph, branches=branches)).eval()
    except UserError:
        return []
    random = torch.Generator().manual_seed(0)
    for parameter in wider.parameters():  # a gate that starts at 0 would hide a product
        parameter.copy_(torch.rand(parameter.shape, generator=random))
    return [wider]


def _interaction(fusion: Fusion) -> str | None:
    """Return how far changing all branches at once is from the sum of changing each, if at all."""
    shape = (2, len(fusion.graph.branches), 16, len(fusion.graph.labels))
    old, new = 2 * torch.randn(shape, generator=torch.Generator().manual_seed(0))

    def effect(changed: Collection[int]) -> Tensor:
        main, *sides = (new[n] if n in changed else old[n] for n in range(len(old)))
        return fusion(main, sides) - fusion(old[0], list(old[1:]))

    singly = torch.stack([effect([branch]) for branch in range(len(old))]).sum(dim=0)
    # What is added to all the labels alike changes no probability.
    return _mismatch(*(x - x.mean(dim=1, keepdim=True) for x in (effect(range(len(old))), singly)))


def _load_model(trial: Trial, run: Run) -> Model:
    return load_model(run.folder / MODEL, trial.registry, Hardware("cpu").device)


@torch.no_grad()
def _probabilities(model: Model, rows: Sequence[Example]) -> Tensor:
    return (model.eval().final_logits(model(rows)).double() / model.temperature).softmax(dim=-1)


def _saved_probabilities(trial: Trial, run: Run) -> Tensor:
    rows = read_rows(run.folder / PREDICTIONS, trial.registry)
    return torch.tensor(
        [list(r.values["probabilities"].values()) for r in rows], dtype=torch.double
    )


def _mismatch(first: Tensor, second: Tensor) -> str | None:
    """Return the largest difference as text, or None if it is within the tolerance."""
    gap = float((first - second).abs().max())
    return None if gap <= _TOLERANCE else f"{gap:.2g}"
