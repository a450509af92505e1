"""Results on standard output. No text is ever read as markup, and no line is wrapped or cut."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TextIO

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from causalnlp.evaluation.scores import HEADLINE, TITLES
from causalnlp.output.terminal import printable

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def is_main_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def show(*lines: object, file: TextIO | None = None) -> None:
    """Print lines, with any control codes in them spelt out."""
    print(*(printable(str(line)) for line in lines), sep="\n", file=file)


def show_json(value: object) -> None:
    show(json.dumps(value, indent=2, ensure_ascii=False))


def show_table(cells: Sequence[Sequence[str]], *, numbers: bool = True) -> None:
    """Print a table whose first line is the header."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, title in enumerate(cells[0]):
        table.add_column(Text(printable(title)), justify="right" if numbers and index else "left")
    for line in cells[1:]:
        table.add_row(*(Text(printable(cell)) for cell in line))
    console = Console(width=10_000)
    with console.capture() as capture:
        console.print(table)
    print(*(line.rstrip() for line in capture.get().splitlines()), sep="\n")


def show_scores(scores: Mapping[str, Any], title: str = "score") -> None:
    cells = [[title, "%", "95% interval", "of"]]
    for name in HEADLINE:
        if scores[name] is not None:
            interval = "{:.2f} to {:.2f}".format(*scores["intervals"][name])
            size = f"{scores['groups']} groups" if name == "ars" else f"{scores['examples']} rows"
            cells.append([TITLES[name], f"{scores[name]:.2f}", interval, size])
    for name, value in scores.items():
        if isinstance(value, float) and name not in HEADLINE:  # a plugin's metric
            cells.append([name, f"{value:.2f}", "", ""])
    for kind, score, title in (("variants", "accuracy", "accuracy on"), ("classes", "f1", "F1 of")):
        for name, part in scores[kind].items():
            cells.append([f"{title} {name}", f"{part[score]:.2f}", "", f"{part['examples']} rows"])
    for when, error in scores.get("calibration_error", {}).items():
        cells.append([f"calibration error {when} the temperature", f"{error:.2f}", "", ""])
    show_table(cells)


def show_alternatives(alternatives: Mapping[str, Mapping[str, Any]]) -> None:
    names = [name for name in HEADLINE if all(s[name] is not None for s in alternatives.values())]
    lines = [[key, *(f"{scores[n]:.2f}" for n in names)] for key, scores in alternatives.items()]
    show_table([["setting", *(TITLES[name] for name in names)], *lines])
