"""How well a checked sample corrects `analyse`, on CEBaB: `python -m benchmarks.checking`.

People's labels stand in for the checking. The truth is the analysis of all those labels.
"""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import causalnlp
from benchmarks import records
from benchmarks.theme_sets import THEMES, cebab, cebab_reviews
from causalnlp.data.sources import read_rows
from causalnlp.output import markdown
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


def scores(draws: Sequence[Figures], truth: Figures) -> dict[str, dict[str, float]]:
    """Return for each kind of figure how far it is off on average, and how often it is held."""
    found = {}
    for kind, key in _VALUES.items():
        pairs = [(own[n], truth[n][key]) for own in draws for n in own if n[0] == kind]
        found[kind] = {
            "off": fmean(abs(figure[key] - true) for figure, true in pairs),
            "held": 100 * fmean(figure["low"] <= true <= figure["high"] for figure, true in pairs),
        }
    return found


def table(record: records.Record) -> str:
    """Return Markdown with a line for each size of sample."""
    lines = [["Checked reviews", "Shares, in points", "Effects, in stars", "Costs, in stars"]]
    for size, own in record["checked"].items():
        lines.append([size, *("{off:.2f} off, {held:.0f}% held".format(**own[k]) for k in _VALUES)])
    return markdown.table(lines) + (
        f"\nEach cell has the mean error, and the share of the intervals that hold the truth, over "
        f"{record['draws']} random samples of the {record['reviews']:,} reviews.\n"
    )


def main() -> None:
    parser = records.argument_parser(__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[200], help="of the checked sample")
    parser.add_argument("--model", default="reviews_en")
    parser.add_argument("--draws", type=int, default=60)
    arguments = parser.parse_args()
    logging.disable()  # each sample here skips rows of the sheet, of which a user is warned
    model, reviews, random = arguments.model, cebab_reviews("test"), Random(0)
    sheet = list(true_sheet(model, reviews))
    truth = figures(model, reviews, checked=sheet)
    checked = {"none": scores([figures(model, reviews)], truth)}
    for size in arguments.sizes:
        samples = (random.sample(sheet, size) for _ in range(arguments.draws))
        draws = [figures(model, reviews, checked=sample) for sample in samples]
        checked[str(size)] = scores(draws, truth)
    found = {"reviews": len(sheet), "draws": arguments.draws, "checked": checked}
    print(table(records.new_record("checking", found, saved=arguments.save)))


if __name__ == "__main__":
    main()
