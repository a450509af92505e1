"""Tables of scores on standard output."""

import os
from collections.abc import Mapping
from typing import Any

from causalnlp.evaluation.scores import HEADLINE, TITLES
from causalnlp.output.terminal import show, show_table


def is_main_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def show_scores(scores: Mapping[str, Any], title: str = "score") -> None:
    cells = [[title, "%", "95% interval", "of"]]
    for name in HEADLINE:
        if scores[name] is not None:
            interval = "{:.2f} to {:.2f}".format(*scores["intervals"][name])
            size = f"{scores['groups']} groups" if name == "ars" else f"{scores['examples']} rows"
            cells.append([TITLES[name], f"{scores[name]:.2f}", interval, size])
    for name, value in scores.items():
        if isinstance(value, float) and name not in HEADLINE:  # such as a plugin's metric
            cells.append([TITLES.get(name, name), f"{value:.2f}", "", ""])
    for kind, score, title in (("variants", "accuracy", "accuracy on"), ("classes", "f1", "F1 of")):
        for name, part in scores[kind].items():
            cells.append([f"{title} {name}", f"{part[score]:.2f}", "", f"{part['examples']} rows"])
    for when, error in scores.get("calibration_error", {}).items():
        cells.append([f"calibration error {when} the temperature", f"{error:.2f}", "", ""])
    show_table(cells)
    if "slices" in scores:
        show()
        _show_slices(scores)


def _show_slices(scores: Mapping[str, Any]) -> None:
    def line(column: str, value: str, label: str, part: Mapping[str, Any]) -> list[str]:
        interval = "{:.2f} to {:.2f}".format(*part["interval"])
        return [
            f"{column}: {value}",
            label,
            f"{part['accuracy']:.2f}",
            interval,
            str(part["examples"]),
        ]

    cells = [["slice", "label", "accuracy", "95% interval", "rows"]]
    for column, values in scores["slices"].items():
        for value, own in values.items():
            cells.append(line(column, value, "(all)", own))
            cells += [line(column, value, label, part) for label, part in own["labels"].items()]
    show_table(cells)
    worst = scores["worst_slice"]
    show(
        f"\nThe worst slice is {worst['column']}: {worst['value']}, with the label "
        f"{worst['label']}: {worst['accuracy']:.2f} on {worst['examples']} rows, which is "
        f"{worst['gap']:.2f} points under the accuracy."
    )
    for column, gap in scores["slice_gaps"].items():
        if gap["best"] != gap["worst"]:
            show(f"In {column}, {gap['worst']} is {gap['gap']:.2f} points under {gap['best']}.")


def show_headlines(title: str, rows: Mapping[str, Mapping[str, Any]]) -> None:
    """Print the headline scores of several models, settings or test sets."""
    names = [name for name in HEADLINE if any(s[name] is not None for s in rows.values())]
    lines = [
        [key, *("-" if scores[n] is None else f"{scores[n]:.2f}" for n in names)]
        for key, scores in rows.items()
    ]
    show_table([[title, *(TITLES[name] for name in names)], *lines])
