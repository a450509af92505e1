"""Finding a review's aspects and judging them, in one pass."""

from pathlib import Path

from causalnlp import Register, hookimpl, shipped_recipes


@hookimpl
def register_interventions(register: Register) -> None:
    from causalnlp_extraction.tagger import AspectTagger

    register("aspect_tagger", AspectTagger)


@hookimpl
def register_added_options(register: Register) -> None:
    register("intervention.aspect_tagger", {"complete": None})


@hookimpl
def register_metrics(register: Register) -> None:
    from causalnlp_extraction.metrics import pair_f1, term_f1

    register("term_f1", term_f1)
    register("pair_f1", pair_f1)


@hookimpl
def register_models(register: Register) -> None:
    register("reviews_en", Path(__file__).parent / "reviews_en")


@hookimpl
def register_recipes(register: Register) -> None:
    for name, path in shipped_recipes("adapt", "extract*").items():
        register(name, path)
