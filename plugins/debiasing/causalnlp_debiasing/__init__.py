"""The field's standard debiasing losses, for any task."""

from causalnlp import Register, hookimpl, shipped_recipes


@hookimpl
def register_interventions(register: Register) -> None:
    from causalnlp_debiasing.ensembles import LearnedMixin, ProductOfExperts, Reweighting
    from causalnlp_debiasing.group_dro import GroupDRO

    register("group_dro", GroupDRO)
    register("learned_mixin", LearnedMixin)
    register("product_of_experts", ProductOfExperts)
    register("reweighting", Reweighting)


@hookimpl
def register_added_options(register: Register) -> None:
    register("intervention.learned_mixin", {"folds": 1})
    register("intervention.product_of_experts", {"folds": 1, "strength": 1.0})
    register("intervention.reweighting", {"folds": 1})


@hookimpl
def register_recipes(register: Register) -> None:
    for name, path in shipped_recipes("poe", "learned_mixin", "reweighting", "group_dro").items():
        register(name, path)
