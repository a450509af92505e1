"""SENTA (Bi et al. 2021): sentiment analysis with backdoor adjustment."""

from pathlib import Path

from causalnlp import Cut, Register, hookimpl, shipped_recipes


@hookimpl
def register_interventions(register: Register) -> None:
    from causalnlp_senta.adjustment import Senta

    register("senta", Senta)


@hookimpl
def register_recipes(register: Register) -> None:
    for name, path in shipped_recipes("senta*").items():
        register(name, path)


@hookimpl
def register_cuts(register: Register) -> None:
    register(
        "senta", lambda options, _: [Cut(branch=options["branch"], confounder="other aspects")]
    )


@hookimpl
def register_papers(register: Register) -> None:
    register("senta", Path(__file__).with_name("paper.yaml"))
