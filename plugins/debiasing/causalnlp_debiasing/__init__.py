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
    for name in ("learned_mixin", "product_of_experts", "reweighting"):
        register(f"intervention.{name}", {"folds": 1})


@hookimpl
def register_recipes(register: Register) -> None:
    for name, path in shipped_recipes("poe", "learned_mixin", "reweighting", "group_dro").items():
        register(name, path)
