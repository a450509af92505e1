"""Interventions on the input and the label prior, and the rewrites behind `causalnlp perturb`."""

from causalnlp import Register, hookimpl, shipped_recipes


@hookimpl
def register_interventions(register: Register) -> None:
    from causalnlp_robust.anchoring import AspectAnchoring
    from causalnlp_robust.averaging import WeightAveraging
    from causalnlp_robust.bystanders import Bystanders
    from causalnlp_robust.consistency import Consistency
    from causalnlp_robust.contrast import ContrastWeighting
    from causalnlp_robust.label_prior import LabelPrior
    from causalnlp_robust.resampling import ContextResampling
    from causalnlp_robust.reversal import OpinionReversal

    register("aspect_anchoring", AspectAnchoring)
    register("bystanders", Bystanders)
    register("consistency", Consistency)
    register("context_resampling", ContextResampling)
    register("contrast_weighting", ContrastWeighting)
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
    from causalnlp_robust.perturbations import AddDiff, RevNon, RevTgt

    register("revtgt", RevTgt)
    register("revnon", RevNon)
    register("adddiff", AddDiff)


@hookimpl
def register_recipes(register: Register) -> None:
    for name, path in shipped_recipes("robust*", "label_prior").items():
        register(name, path)
