"""How well a checked sample corrects `analyse`, on CEBaB: `python -m benchmarks.checking`.

People's labels stand in for the checking. The truth is the analysis of all those labels.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import causalnlp
from benchmarks.theme_sets import THEMES, cebab, cebab_reviews
from causalnlp.data.sources import read_rows
from causalnlp.toolkit import show_table
from causalnlp_reviews.analysis.check_sheet import sheet_beside

Figures = dict[tuple[str, str, str], dict[str, Any]]

_ANSWERS = {"positive": "praise", "negative": "complaint"}
_VALUES = {"shares": "percent", "effects": "adjusted", "costs": "adjusted"}


def figures(model: str, reviews: Sequence[Any], **arguments: Any) -> Figures:
    """Return each theme's shares of praise and complaints, and its effect and cost."""
    columns: dict[str, Any] = {"text": "description", "rating": "review_majority"}
    findings = causalnlp.analyse(
        reviews, themes=THEMES["CEBaB"], model=model, progress=False, **columns, **arguments
    )
    found: Figures = {}
    for theme in findings.themes:
        found |= {("shares", theme["name"], kind): theme["shares"][kind] for kind in _ANSWERS}
        found |= {(f"{k}s", theme["name"], ""): theme[k] for k in ("effect", "cost") if theme[k]}
    return found


def true_sheet(model: str, reviews: Sequence[Any]) -> Iterator[dict[str, Any]]:
    """Yield a checked row for every review. A category that nobody labelled is not mentioned."""
    labelled = cebab(reviews)
    with tempfile.TemporaryDirectory() as folder:
        figures(model, reviews, check=len(reviews), out=(out := Path(folder, "findings")))
        for row in read_rows(sheet_beside(out), causalnlp.Registry()):
            said = labelled[int(row.values["row"]) - 1].said
            empty = {column: "" for column in row.values if column.startswith("about ")}
            answers = {f"about {theme}": _ANSWERS[kind] for theme, kind in said}
            yield {"id": row.values["id"], "checked": "yes", **empty, **answers}


def scores(draws: Sequence[Figures], truth: Figures) -> Iterator[str]:
    """Yield for each kind of figure how far it is off on average, and how often it is held."""
    for kind, key in _VALUES.items():
        pairs = [(own[n], truth[n][key]) for own in draws for n in own if n[0] == kind]
        yield f"{fmean(abs(found[key] - true) for found, true in pairs):.2f}"
        yield f"{100 * fmean(found['low'] <= true <= found['high'] for found, true in pairs):.0f}%"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[200], help="of the checked sample")
    parser.add_argument("--model", default="reviews_en")
    parser.add_argument("--draws", type=int, default=60)
    arguments = parser.parse_args()
    model, reviews, random = arguments.model, cebab_reviews("test"), Random(0)
    sheet = list(true_sheet(model, reviews))
    truth = figures(model, reviews, checked=sheet)
    lines = [["checked", *(each for kind in _VALUES for each in (f"{kind} off by", "held"))]]
    lines.append(["none", *scores([figures(model, reviews)], truth)])
    for size in arguments.sizes:
        samples = (random.sample(sheet, size) for _ in range(arguments.draws))
        draws = [figures(model, reviews, checked=sample) for sample in samples]
        lines.append([str(size), *scores(draws, truth)])
    show_table(lines)


if __name__ == "__main__":
    main()
