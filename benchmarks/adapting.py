"""`adapt` on a few labels: `python -m benchmarks.adapting choose|suggest|report [SETFIT_PYTHON]`.

`choose` scores schedules on SemEval's and MAMS's dev rows, and `suggest` sets suggested rows
against random ones there. `report` scores the shipped recipe and its rivals on DMASTE's test rows.
Each score is appended to a file, and is not computed again.
"""

import argparse
import logging
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import causalnlp
from benchmarks.against_setfit import placed_rows, setfit_predictions
from benchmarks.records import append_line, read_lines
from causalnlp import Registry
from causalnlp.evaluation.scores import Outcome, Scores, headline_scores
from causalnlp.output import markdown
from causalnlp_absa.datasets.dmaste import Dmaste

Rows = list[dict[str, Any]]
Trial = tuple[dict[str, Any], Callable[[], Scores]]
"""What names a score (`data`, `rows`, `draw` and `model`), and the function that computes it."""

_SIZES, _DRAWS = (50, 200), range(3)
_SCHEDULES = [
    {"train.lr": lr, "train.min_steps": steps}
    for lr, steps in [(1e-4, 80), (3e-4, 30), (3e-4, 80), (1e-3, 30), (1e-3, 80)]
]
_REGISTRY = Registry()
_START = "reviews_en_terms"  # the stored scores are of this model, which they call reviews_en


def _scores(test: Rows, said: Sequence[str]) -> Scores:
    pairs = zip(test, said, strict=True)
    return headline_scores([Outcome("", None, None, row["label"], label) for row, label in pairs])


def _predicted(model: str | Path, test: Rows) -> Scores:
    return _scores(test, [row["prediction"] for row in causalnlp.load(model).predict(test)])


def _adapted(train: Rows, test: Rows, seed: int, schedule: dict[str, Any]) -> Scores:
    overrides = {"init": _START, "data.train": train, "data.test": test, "seed": seed, **schedule}
    with tempfile.TemporaryDirectory() as out:
        return causalnlp.run("adapt", overrides, out=out, progress=False).metrics["test"]


def _from_scratch(train: Rows, test: Rows, seed: int) -> Scores:
    overrides = {"data.train": train, "data.hold_out": 0, "seed": seed}
    with tempfile.TemporaryDirectory() as out:
        causalnlp.run("robust", overrides, preset="small", out=out, progress=False)
        return _predicted(out, test)


def _suggested(pool: Rows, test: Rows, size: int, seed: int, start: str) -> Scores:
    chosen = causalnlp.suggest(start, pool, n=size, seed=seed, progress=False)
    train = [{key: row[key] for key in pool[0]} for row in chosen]
    return _adapted(train, test, seed, {"init": start})


def _setfit(python: str, train: Rows, test: Rows, seed: int) -> Scores:
    return _scores(test, setfit_predictions(python, train, test, seed))


def choosing() -> Iterator[Trial]:
    for name in ("laptop", "restaurant", "mams"):
        dataset = _REGISTRY.get("dataset", name)
        pool, dev = (placed_rows(dataset.split(s), _REGISTRY) for s in ("train", "dev"))
        untouched = cache(partial(_predicted, _START, dev))
        for size in _SIZES:
            key, train = {"data": name, "rows": size, "draw": 0}, Random(0).sample(pool, size)
            yield key | {"model": "reviews_en"}, untouched
            for schedule in _SCHEDULES:
                title = "lr {}, {} steps".format(*schedule.values())
                yield key | {"model": title}, partial(_adapted, train, dev, 0, schedule)


def suggesting() -> Iterator[Trial]:
    """Each draw is a pool of its own, so that the suggested rows differ between the draws too."""
    start, size = "reviews_en", min(_SIZES)
    for name in ("laptop", "restaurant"):
        dataset = _REGISTRY.get("dataset", name)
        rows, dev = (placed_rows(dataset.split(s), _REGISTRY) for s in ("train", "dev"))
        untouched = cache(partial(_predicted, start, dev))
        for draw in _DRAWS:
            key, pool = {"data": name, "rows": size, "draw": draw}, Random(draw).sample(rows, 700)
            trials: dict[str, Callable[[], Scores]] = {
                start: untouched,
                "random rows": partial(_adapted, pool[:size], dev, draw, {"init": start}),
                "suggested rows": partial(_suggested, pool, dev, size, draw, start),
            }
            yield from ((key | {"model": model}, trial) for model, trial in trials.items())


def reporting(setfit_python: str) -> Iterator[Trial]:
    for domain in ("book", "grocery"):
        pool, test = (placed_rows(Dmaste().domain(domain, s), _REGISTRY) for s in ("dev", "test"))
        untouched = cache(partial(_predicted, _START, test))
        for size, draw in product(_SIZES, _DRAWS):
            key = {"data": domain, "rows": size, "draw": draw}
            train = Random(draw).sample(pool, size)
            yield key | {"model": "from scratch"}, partial(_from_scratch, train, test, draw)
            yield key | {"model": "reviews_en"}, untouched
            yield key | {"model": "adapt"}, partial(_adapted, train, test, draw, {})
            if size == max(_SIZES):
                yield key | {"model": "SetFit"}, partial(_setfit, setfit_python, train, test, draw)


def table(file: Path, score: str) -> str:
    """Return Markdown: each model's mean score over the draws, with the lowest and the highest."""
    cells: dict[str, dict[str, list[float]]] = {}
    for line in read_lines(file):
        column = f"{line['data']}, {line['rows']} rows"
        cells.setdefault(line["model"], {}).setdefault(column, []).append(line[score])

    def cell(values: Sequence[float]) -> str:
        spread = f" ({min(values):.1f} to {max(values):.1f})" if len(set(values)) > 1 else ""
        return f"{fmean(values):.1f}{spread}" if values else ""

    columns = list(dict.fromkeys(column for own in cells.values() for column in own))
    lines = [[model, *(cell(own.get(c, ())) for c in columns)] for model, own in cells.items()]
    return markdown.table([[score.replace("_f1", "-F1"), *columns], *lines])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("purpose", choices=["choose", "suggest", "report"])
    parser.add_argument("setfit_python", nargs="?", help="the Python of SetFit's environment")
    parser.add_argument("--results", type=Path, default=Path("results"))
    arguments = parser.parse_args()
    logging.disable()
    file = arguments.results / f"adapt-{arguments.purpose}.jsonl"
    report = partial(reporting, arguments.setfit_python)
    purposes: dict[str, Callable[[], Iterator[Trial]]]
    purposes = {"choose": choosing, "suggest": suggesting, "report": report}
    for key, compute in purposes[arguments.purpose]():
        is_done = any(key.items() <= line.items() for line in read_lines(file))
        if not is_done and (key["model"] != "SetFit" or arguments.setfit_python):
            scores = compute()
            append_line(file, key | {s: round(scores[s], 2) for s in ("accuracy", "macro_f1")})
    print(table(file, "macro_f1"))


if __name__ == "__main__":
    main()
