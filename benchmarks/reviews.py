"""Score a model that finds aspects, or ship it: `python -m benchmarks.reviews --help`."""

import json
import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

import causalnlp
from benchmarks import records, tables
from causalnlp import Registry
from causalnlp.data.parser import read_examples
from causalnlp.data.tasks import ASPECT_SENTIMENT
from causalnlp.model.storage import save_adapter
from causalnlp.output.files import write_json
from causalnlp.output.layout import DESCRIPTION, MODEL
from causalnlp_absa.datasets.cebab import CATEGORIES, Cebab
from causalnlp_absa.datasets.dmaste import Dmaste

SHIPPED = Path(__file__).parents[1] / "plugins/reviews/causalnlp_reviews/reviews_en"
THEMES = {
    "food": ["meal", "dish", "taste", "dinner", "dessert", "menu", "portion"],
    "service": ["staff", "waiter"],
    "ambiance": ["atmosphere", "decor", "setting", "view"],
    "noise": ["noise level", "music", "conversation", "noisy", "loud", "quiet"],
}
_SEMEVAL = {"SemEval-2014 restaurant": "restaurant_xml", "SemEval-2014 laptop": "laptop_xml"}


def finding_scores(model: str, split: str) -> dict[str, dict[str, float]]:
    """Return each set's F1 of spans and of pairs, and accuracy. SemEval is only a test set."""
    registry, classifier = Registry(), causalnlp.load(model)
    sets: dict[str, Iterable[Mapping[str, Any]]] = {
        f"DMASTE {domain}": Dmaste().domain(domain, split) for domain in ("book", "grocery")
    }
    others = {"MAMS": "mams"} | (_SEMEVAL if split == "test" else {})
    sets |= {title: registry.get("dataset", name).split(split) for title, name in others.items()}
    scores = {title: classifier.evaluate(rows) for title, rows in sets.items()}
    kept = ("term_f1", "pair_f1", "accuracy")
    return {title: {key: own[key] for key in kept} for title, own in scores.items()}


def training_texts() -> dict[str, int]:
    """Return how many distinct texts each dataset of `extract_reviews` has for training."""
    registry = Registry()

    def count(dataset: str) -> int:
        source = registry.get("dataset", dataset).split("train")
        examples = read_examples(source, ASPECT_SENTIMENT, registry, whole_texts=True)
        return len({example.fields["text"] for example in examples})

    return {dataset: count(dataset) for dataset in ("dmaste", "mams")}


def rated_reviews(*files: str) -> list[dict[str, Any]]:
    """Return the reviews in some of CEBaB's files on whose stars most annotators agreed."""
    return [r for file in files for r in Cebab().reviews(file) if r["review_majority"].isdecimal()]


def edited_effects(reviews: list[dict[str, Any]]) -> dict[str, float]:
    """Return the stars gained from complaint to praise, in versions that differ in one category."""
    families: dict[str, list[dict[str, Any]]] = {}
    for review in reviews:
        families.setdefault(review["original_id"], []).append(review)
    effects = {}
    for category in CATEGORIES:
        gains = []
        for family in families.values():
            versions = [r for r in family if r["is_original"] or r["edit_type"] == category]
            good, bad = (
                [
                    int(r["review_majority"])
                    for r in versions
                    if r[f"{category}_aspect_majority"] == label
                ]
                for label in ("Positive", "Negative")
            )
            gains += [high - low for high in good for low in bad]
        effects[category] = fmean(gains)
    return effects


def effects(model: str, split: str) -> dict[str, Any]:
    """Return `analyse`'s naive and adjusted effects on CEBaB, and those of people's edits."""
    reviews = rated_reviews("dev")
    truth = edited_effects(reviews)
    if split == "test":
        reviews = [each for each in rated_reviews("train_observational") if each["is_original"]]
        truth = edited_effects(rated_reviews("train_inclusive", "dev", "test"))
    findings = causalnlp.analyse(
        reviews,
        text="description",
        rating="review_majority",
        themes=THEMES,
        model=model,
        progress=False,
    )
    found = {theme["name"]: theme["effect"] for theme in findings.themes}
    estimates = {
        kind: {category: found[category][kind] for category in CATEGORIES if found[category]}
        for kind in ("naive", "adjusted")
    }
    return {"reviews": len(reviews), "edited": truth, **estimates}


def ship(run: str) -> None:
    """Write a run of `extract_reviews` into the package, as `reviews_en`."""
    save_adapter(Path(run) / MODEL, SHIPPED, Registry())
    description = json.loads((SHIPPED / DESCRIPTION).read_bytes())
    write_json(SHIPPED / DESCRIPTION, description | {"language": "en"})


def main() -> None:
    parser = records.argument_parser(__doc__)
    parser.add_argument("action", choices=["dev", "test", "ship"], help="choose on dev only")
    parser.add_argument("model", nargs="?", default="reviews_en")
    arguments = parser.parse_args()
    model, split = arguments.model, arguments.action
    logging.disable()
    if arguments.action == "ship":
        ship(model)
        return
    figures = {"model": model, "training_texts": training_texts()}
    results = {"scores": finding_scores(model, split), "effects": effects(model, split)}
    record = records.new_record(f"reviews-{split}", {**figures, **results}, saved=arguments.save)
    print(tables.finding(record), tables.effects(record), sep="\n")


if __name__ == "__main__":
    main()
