"""Interventions on the input and the label prior, and the rewrites behind `causalnlp perturb`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from causalnlp import Cut, Register, hookimpl, shipped_recipes

if TYPE_CHECKING:
    from causalnlp import Audit


@hookimpl
def register_interventions(register: Register) -> None:
    from causalnlp_robust.interventions.aspect_anchoring import AspectAnchoring
    from causalnlp_robust.interventions.augmentation import Augmentation
    from causalnlp_robust.interventions.bystanders import Bystanders
    from causalnlp_robust.interventions.consistency import Consistency
    from causalnlp_robust.interventions.context_resampling import ContextResampling
    from causalnlp_robust.interventions.contrast_weighting import ContrastWeighting
    from causalnlp_robust.interventions.edits import Edits
    from causalnlp_robust.interventions.label_prior import LabelPrior
    from causalnlp_robust.interventions.opinion_reversal import OpinionReversal
    from causalnlp_robust.interventions.weight_averaging import WeightAveraging

    register("aspect_anchoring", AspectAnchoring)
    register("augmentation", Augmentation)
    register("bystanders", Bystanders)
    register("consistency", Consistency)
    register("context_resampling", ContextResampling)
    register("contrast_weighting", ContrastWeighting)
    register("edits", Edits)
    register("label_prior", LabelPrior)
    register("opinion_reversal", OpinionReversal)
    register("weight_averaging", WeightAveraging)


@hookimpl
def register_added_options(register: Register) -> None:
    register("intervention.context_resampling", {"absent": None, "excerpts": False})
    register("intervention.opinion_reversal", {"absent": None})


@hookimpl
def register_removed_options(register: Register) -> None:
    categories = "The labels of fixed categories are now always used."
    register("intervention.context_resampling", {"categories": categories})
    rules = "There is now one set of rules, which grew out of the strict ones."
    register("intervention.opinion_reversal", {"rules": rules})


@hookimpl
def register_perturbations(register: Register) -> None:
    from causalnlp_robust.any_task.parts import PERTURBATIONS
    from causalnlp_robust.arts_rewrites import AddDiff, RevNon, RevTgt

    register("revtgt", RevTgt)
    register("revnon", RevNon)
    register("adddiff", AddDiff)
    for name, part in PERTURBATIONS.items():
        register(name, part)


@hookimpl
def register_metrics(register: Register) -> None:
    from causalnlp_robust.any_task.parts import PERTURBATIONS, flip_rate

    for name in PERTURBATIONS:
        register(f"flipped_by_{name}", flip_rate(name))


@hookimpl
def register_cuts(register: Register) -> None:
    register("context_resampling", lambda *_: [Cut(confounder="context")])
    register("label_prior", lambda *_: [Cut(confounder="label frequency")])


@hookimpl
def register_recipes(register: Register) -> None:
    for name, path in shipped_recipes("robust*", "label_prior", "consistency").items():
        register(name, path)


@hookimpl
def register_advisers(register: Register) -> None:
    register("robust", _advise)


def _advise(audit: "Audit") -> Iterator[str]:
    if audit.seldom_disagrees and (audit.categories or not audit.is_small):
        yield f"To train on rewrites in which the aspects disagree: {audit.command('robust')}"
