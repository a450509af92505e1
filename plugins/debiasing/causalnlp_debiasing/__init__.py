"""The field's standard debiasing methods, for any task."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from causalnlp import Register, hookimpl, shipped_recipes

if TYPE_CHECKING:
    from causalnlp import Audit


@hookimpl
def register_interventions(register: Register) -> None:
    from causalnlp_debiasing.adversarial import Adversarial
    from causalnlp_debiasing.balanced_sampling import BalancedSampling
    from causalnlp_debiasing.dfr import DeepFeatureReweighting
    from causalnlp_debiasing.ensembles import LearnedMixin, ProductOfExperts, Reweighting
    from causalnlp_debiasing.group_dro import GroupDRO
    from causalnlp_debiasing.jtt import JustTrainTwice
    from causalnlp_debiasing.leace import Leace
    from causalnlp_debiasing.vrex import VRex

    register("adversarial", Adversarial)
    register("balanced_sampling", BalancedSampling)
    register("dfr", DeepFeatureReweighting)
    register("group_dro", GroupDRO)
    register("jtt", JustTrainTwice)
    register("leace", Leace)
    register("learned_mixin", LearnedMixin)
    register("product_of_experts", ProductOfExperts)
    register("reweighting", Reweighting)
    register("vrex", VRex)


@hookimpl
def register_added_options(register: Register) -> None:
    register("intervention.group_dro", {"slices": True})
    register("intervention.learned_mixin", {"folds": 1})
    register("intervention.product_of_experts", {"folds": 1, "strength": 1.0})
    register("intervention.reweighting", {"folds": 1})


@hookimpl
def register_recipes(register: Register) -> None:
    ensembles = ("poe", "learned_mixin", "reweighting")
    by_groups = ("adversarial", "balanced_sampling", "dfr", "group_dro", "jtt", "leace", "vrex")
    for name, path in shipped_recipes(*ensembles, *by_groups).items():
        register(name, path)


@hookimpl
def register_advisers(register: Register) -> None:
    register("debiasing", _advise)


def _advise(audit: "Audit") -> Iterator[str]:
    if len(audit.task.fields) == 1:
        yield "If a column marks kinds of text, train for the worst of them with `group_dro`."
    elif not audit.task.mention:
        yield "Train against a field that gives the label away with `product_of_experts`."
