"""Reviews: finding their aspects and statements, the shipped models that do so, and `analyse`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from causalnlp import Register, hookimpl, shipped_recipes

if TYPE_CHECKING:
    from causalnlp import Audit


@hookimpl
def register_functions(register: Register) -> None:
    from causalnlp_reviews.analysis.analysing import analyse
    from causalnlp_reviews.analysis.findings import Findings

    register("analyse", analyse)
    register("Findings", Findings)


@hookimpl
def register_commands(register: Register) -> None:
    from causalnlp_reviews.analyse_command import analyse

    register("analyse", analyse)


@hookimpl
def register_advisers(register: Register) -> None:
    register("adapt", _advise_adapting)


def _advise_adapting(audit: "Audit") -> Iterator[str]:
    if audit.is_small and audit.task_name == "aspect_sentiment" and not audit.categories:
        yield (
            f"{audit.report['examples']} rows are few to train on from scratch. For English "
            f"reviews, continue the shipped model: {audit.command('adapt')}"
        )


@hookimpl
def register_interventions(register: Register) -> None:
    from causalnlp_reviews.tagger import AspectTagger

    register("aspect_tagger", AspectTagger)


@hookimpl
def register_added_options(register: Register) -> None:
    register(
        "intervention.aspect_tagger",
        {"complete": None, "statements": False, "statement_weight": 1.0, "term_weight": 0.5},
    )


@hookimpl
def register_readers(register: Register) -> None:
    from causalnlp_reviews.statements.labelled_lines import StatementsReader

    register("statements", StatementsReader)


@hookimpl
def register_datasets(register: Register) -> None:
    from causalnlp_reviews.statements import datasets

    register("written_reviews", datasets.Written())
    register("amazon_statements", datasets.AmazonStatements())
    register("mams_themes", datasets.MamsThemes())


@hookimpl
def register_metrics(register: Register) -> None:
    from causalnlp_reviews.extraction_f1 import pair_f1, term_f1

    register("term_f1", term_f1)
    register("pair_f1", pair_f1)


@hookimpl
def register_models(register: Register) -> None:
    for description in sorted(Path(__file__).parent.glob("reviews_*/model.json")):
        register(description.parent.name, description.parent)


@hookimpl
def register_recipes(register: Register) -> None:
    for name, path in shipped_recipes("adapt", "extract*", "statements*").items():
        register(name, path)
