"""DINER (Wu et al. 2024): debiasing by multi-variable causal inference."""

from pathlib import Path

from causalnlp import Cut, Register, hookimpl, shipped_recipes


@hookimpl
def register_interventions(register: Register) -> None:
    from causalnlp_diner.context_tde import ContextTDE

    register("context_tde", ContextTDE)


@hookimpl
def register_added_options(register: Register) -> None:
    register("intervention.context_tde", {"column": None})


@hookimpl
def register_recipes(register: Register) -> None:
    for name, path in shipped_recipes("diner*").items():
        register(name, path)


@hookimpl
def register_cuts(register: Register) -> None:
    register(
        "context_tde", lambda options, _: [Cut(branch=options["branch"], confounder="context")]
    )


@hookimpl
def register_papers(register: Register) -> None:
    register("diner", Path(__file__).with_name("paper.yaml"))
