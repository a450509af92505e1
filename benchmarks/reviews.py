"""Score a model that finds aspects, or ship it: `python -m benchmarks.reviews --help`."""

import argparse
import json
import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

import causalnlp
from causalnlp import Registry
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


def score_finding(model: str, split: str) -> None:
    """Print the F1 of spans and of pairs. SemEval is scored only as a test set."""
    registry, classifier = Registry(), causalnlp.load(model)
    sets: dict[str, Iterable[Mapping[str, Any]]] = {
        f"DMASTE {domain}": Dmaste().domain(domain, split) for domain in ("book", "grocery")
    }
    others = ["mams", "restaurant_xml", "laptop_xml"] if split == "test" else ["mams"]
    sets |= {name: registry.get("dataset", name).split(split) for name in others}
    print(f"| {split} | term_f1 | pair_f1 | accuracy, aspects given |")
    for name, rows in sets.items():
        scores = classifier.evaluate(rows)
        figures = (f"{scores[key]:.1f}" for key in ("term_f1", "pair_f1", "accuracy"))
        print(f"| {name} | {' | '.join(figures)} |", flush=True)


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


def score_effects(model: str, split: str) -> None:
    """Print `analyse`'s effects on CEBaB beside those of people's edits."""

    def rated(name: str) -> list[dict[str, Any]]:
        return [review for review in Cebab().reviews(name) if review["review_majority"].isdecimal()]

    reviews = rated("dev")
    truth = edited_effects(reviews)
    if split == "test":
        reviews = [review for review in rated("train_observational") if review["is_original"]]
        truth = edited_effects(rated("train_inclusive") + rated("dev") + rated("test"))
    findings = causalnlp.analyse(
        reviews,
        text="description",
        rating="review_majority",
        themes=THEMES,
        model=model,
        progress=False,
    )
    found = {theme["name"]: theme["effect"] for theme in findings.themes}
    print(f"| {len(reviews)} reviews | {' | '.join(CATEGORIES)} | mean error |")
    print(f"| edited pairs | {' | '.join(f'{truth[c]:.2f}' for c in CATEGORIES)} | |")
    for kind in ("naive", "adjusted"):
        values = {c: found[c][kind] for c in CATEGORIES if found[c]}
        error = fmean(abs(value - truth[c]) for c, value in values.items())
        cells = (f"{values[c]:.2f}" if c in values else "too few" for c in CATEGORIES)
        print(f"| {kind} | {' | '.join(cells)} | {error:.2f} |")


def ship(run: str) -> None:
    """Write a run of `extract_reviews` into the package, as `reviews_en`."""
    save_adapter(Path(run) / MODEL, SHIPPED, Registry())
    description = json.loads((SHIPPED / DESCRIPTION).read_bytes())
    write_json(SHIPPED / DESCRIPTION, description | {"language": "en"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["dev", "test", "ship"], help="choose on dev only")
    parser.add_argument("model", nargs="?", default="reviews_en")
    arguments = parser.parse_args()
    logging.disable()
    if arguments.action == "ship":
        ship(arguments.model)
    else:
        score_finding(arguments.model, arguments.action)
        score_effects(arguments.model, arguments.action)


if __name__ == "__main__":
    main()
