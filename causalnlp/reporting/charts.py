"""The data of the report's charts. The templates draw them, as SVG that fits any width."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from causalnlp.comparison.paired_differences import group_scores, with_interval
from causalnlp.evaluation.scores import TITLES
from causalnlp.output.html import Axis
from causalnlp.papers.published import published
from causalnlp.registration.registry import Registry
from causalnlp.runs.finished_run import Run

Rows = Mapping[str, Sequence[Run]]


def dot_plot(rows: Rows, registry: Registry) -> dict[str, Any]:
    """Return the data for a plot of each row's ARS, or without groups its accuracy.

    Each row has its mean, its interval, each seed's score and the published figure.
    """
    lines, scores = [], set()
    for name, runs in rows.items():
        score = "accuracy" if runs[0].metrics["test"]["ars"] is None else "ars"
        by_seed = group_scores([run.outcomes for run in runs])
        estimate = with_interval(by_seed.mean(axis=0), by_seed)
        paper = published(runs[0], registry)
        scores.add(TITLES[score])
        lines.append(
            {
                "name": name,
                "mean": estimate["mean"],
                "interval": [min(max(end, 0), 100) for end in estimate["interval"]],
                "seeds": [run.metrics["test"][score] for run in runs],
                "published": paper.get(score),
                "source": paper.get("source"),
            }
        )
    values = [v for n in lines for v in (*n["interval"], *n["seeds"], n["published"] or n["mean"])]
    return {"score": " or ".join(sorted(scores)), "lines": lines, "axis": Axis.around(values, 7)}


def learning_curves(rows: Rows) -> dict[str, list[dict[str, Any]]]:
    """Return each trained row's panels: the loss, dev accuracy, and a test score if recorded."""
    histories = [run.metrics["history"] for runs in rows.values() for run in runs]
    accuracies = [e["dev"]["accuracy"] for history in histories for e in history if e["dev"]]
    curves = {}
    for name, runs in rows.items():
        own = [run.metrics["history"] for run in runs]
        if not (epochs := max(map(len, own))):
            continue
        losses = [[entry["loss"] for entry in history] for history in own]
        dev = [[entry["dev"]["accuracy"] for entry in history if entry["dev"]] for history in own]
        common = {"epochs": epochs, "kept": [run.metrics["selected_epoch"] for run in runs]}
        scales = {"training loss": (losses, [0, *(v for seed in losses for v in seed)])}
        if any(dev):
            scales["dev accuracy"] = (dev, accuracies)
        if all("test" in entry for history in own for entry in history):
            score = "accuracy" if runs[0].metrics["test"]["ars"] is None else "ars"
            test = [[entry["test"][score] for entry in history] for history in own]
            scales[f"test {TITLES[score]}, which chose nothing"] = (test, list(chain(*test)))
        curves[name] = [
            {"title": title, "seeds": seeds, "axis": Axis.around(values, 3), **common}
            for title, (seeds, values) in scales.items()
        ]
    return curves
