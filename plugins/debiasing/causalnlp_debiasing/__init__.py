"""The field's standard debiasing methods, for any task."""

from collections.abc import Mapping
from typing import Any

from causalnlp import Cut, Register, hookimpl, shipped_recipes


@hookimpl
def register_interventions(register: Register) -> None:
    from causalnlp_debiasing.adversarial import Adversarial
    from causalnlp_debiasing.backdoor import Backdoor
    from causalnlp_debiasing.balanced_sampling import BalancedSampling
    from causalnlp_debiasing.corsair import Corsair
    from causalnlp_debiasing.dfr import DeepFeatureReweighting
    from causalnlp_debiasing.ensembles import LearnedMixin, ProductOfExperts, Reweighting
    from causalnlp_debiasing.group_dro import GroupDRO
    from causalnlp_debiasing.jtt import JustTrainTwice
    from causalnlp_debiasing.leace import Leace
    from causalnlp_debiasing.propensity_weighting import PropensityWeighting
    from causalnlp_debiasing.vrex import VRex

    register("adversarial", Adversarial)
    register("backdoor", Backdoor)
    register("balanced_sampling", BalancedSampling)
    register("corsair", Corsair)
    register("dfr", DeepFeatureReweighting)
    register("group_dro", GroupDRO)
    register("jtt", JustTrainTwice)
    register("leace", Leace)
    register("learned_mixin", LearnedMixin)
    register("product_of_experts", ProductOfExperts)
    register("propensity_weighting", PropensityWeighting)
    register("reweighting", Reweighting)
    register("vrex", VRex)


@hookimpl
def register_datasets(register: Register) -> None:
    from causalnlp_debiasing.datasets.amazon_shift import AmazonShift
    from causalnlp_debiasing.datasets.cad_imdb import CounterfactualImdb

    register("amazon_shift", AmazonShift())
    register("cad_imdb", CounterfactualImdb())


@hookimpl
def register_added_options(register: Register) -> None:
    register("intervention.group_dro", {"slices": True})
    ensemble = {"folds": 1, "column": None, "bins": 4, "smoothing": 1.0}
    register("intervention.learned_mixin", ensemble)
    register("intervention.product_of_experts", ensemble | {"strength": 1.0})
    register("intervention.reweighting", ensemble)


@hookimpl
def register_recipes(register: Register) -> None:
    ensembles = ("poe", "learned_mixin", "reweighting")
    by_groups = ("adversarial", "balanced_sampling", "dfr", "group_dro", "jtt", "leace", "vrex")
    adjusting = ("backdoor*", "corsair", "propensity_weighting")
    for name, path in shipped_recipes(*ensembles, *by_groups, *adjusting).items():
        register(name, path)


@hookimpl
def register_debiasers(register: Register) -> None:
    from causalnlp_debiasing import offers

    register("backdoor", offers.backdoor)
    register("backdoor_strong", offers.backdoor_strong)
    register("dfr", offers.dfr)
    register("product_of_experts", offers.product_of_experts)


@hookimpl
def register_cuts(register: Register) -> None:
    for name in ("backdoor", "propensity_weighting"):
        register(name, _confounder_cut)
    for name in ("learned_mixin", "product_of_experts", "reweighting"):
        register(name, _bias_model_cut)


def _confounder_cut(options: Mapping[str, Any], recipe: Mapping[str, Any]) -> list[Cut]:
    from causalnlp.toolkit import columns_title

    return [Cut(confounder=columns_title(options, recipe))]


def _bias_model_cut(options: Mapping[str, Any], recipe: Mapping[str, Any]) -> list[Cut]:
    if options["column"] is None and options["inputs"]:
        return [Cut(shortcut=options["inputs"])]
    return _confounder_cut(options, recipe)
