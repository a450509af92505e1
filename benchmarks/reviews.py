"""Score a finder of aspects, ship it, or let it teach: `python -m benchmarks.reviews --help`."""

import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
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
from causalnlp_reviews.statements.datasets import (
    DEPARTMENTS,
    AmazonStatements,
    amazon_reviews,
    unsplit,
)
from causalnlp_reviews.statements.labelled_lines import Tagged, line_of
from causalnlp_reviews.statements.matching import log_odds

PLUGIN = Path(__file__).parents[1] / "plugins/reviews/causalnlp_reviews"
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


def effects(model: str, split: str, themes: Mapping[str, Sequence[str]]) -> dict[str, Any]:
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
        themes=themes,
        model=model,
        progress=False,
    )
    found = {theme["name"]: theme["effect"] for theme in findings.themes}
    estimates = {
        kind: {category: found[category][kind] for category in CATEGORIES if found[category]}
        for kind in ("naive", "adjusted")
    }
    return {"reviews": len(reviews), "edited": truth, **estimates}


def ship(run: str, name: str) -> None:
    """Write a run into the package under a name, which says whether it reads English only."""
    (folder := PLUGIN / name).mkdir(exist_ok=True)
    save_adapter(Path(run) / MODEL, folder, Registry())
    description = json.loads((folder / DESCRIPTION).read_bytes())
    language = "en" if name.startswith("reviews_en") else None
    write_json(folder / DESCRIPTION, description | {"language": language})


def teach(model: str, file: Path, each: int) -> None:
    """Have a model label so many unlabelled Amazon reviews of each department, for training on."""
    classifier, rows = causalnlp.load(model), list(AmazonStatements().rows())
    labelled, lines = {row["id"] for row in rows}, []
    for department in DEPARTMENTS:
        field = f"amazon {department}"
        tags = (item["themes"] for row in rows if row["field"] == field for item in row["aspect"])
        names = sorted({name for own in tags for name in own.split("; ") if name})
        themes, reviews = classifier.embed(names), amazon_reviews(department).items()
        texts = [unsplit(text) for n, text in reviews if f"{department}-{n}" not in labelled][:each]
        for text, reading in zip(texts, classifier.read(texts), strict=True):
            statements = []
            for start, end, label, _, flags, vector in reading.statements:
                odds = log_odds(themes @ vector)
                sign = "?" if flags else {"positive": "+", "negative": "-"}.get(label, "0")
                likely = odds >= (0 if sign == "0" else min(odds.max(), 0))  # a feeling needs one
                statements.append(Tagged(text[start:end], tuple(compress(names, likely)), sign))
            lines += [line_of(field, statements) + "\n"] if statements else []
    file.write_text("".join(lines), "utf-8")


def main() -> None:
    parser = records.argument_parser(__doc__)
    parser.add_argument("action", choices=["dev", "test", "ship", "teach"], help="choose on dev")
    parser.add_argument("model", nargs="?", default="reviews_en_terms")
    parser.add_argument("--name", default="reviews_en", help="to ship the model under")
    parser.add_argument("--out", type=Path, default=Path("taught.txt"), help="the file to teach in")
    parser.add_argument("--each", type=int, default=2000, help="reviews of a department to teach")
    arguments = parser.parse_args()
    model, split = arguments.model, arguments.action
    logging.disable()
    if arguments.action == "ship":
        ship(model, arguments.name)
    elif arguments.action == "teach":
        teach(model, arguments.out, arguments.each)
    else:
        figures = {"model": model, "training_texts": training_texts()}
        results = {"scores": finding_scores(model, split), "effects": effects(model, split, THEMES)}
        record = records.new_record(f"reviews-{split}", figures | results, saved=arguments.save)
        print(tables.finding(record), tables.effects(record), sep="\n")


if __name__ == "__main__":
    main()
