"""A paper's tables with our scores beside the published ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

from causalnlp.comparison.table_formats import Cells, Table, format_score
from causalnlp.errors import UserError, did_you_mean
from causalnlp.papers.paper_file import Column, Paper, PaperTable, Row
from causalnlp.runs.finished_run import Run

Runs = Mapping[tuple[str, str], Sequence[Run]]
"""The runs of each recipe on each dataset, one for each seed."""

_NOT_RUN = "not run"


@dataclass(frozen=True, repr=False)
class Reproduction(Table):
    """The result of `causalnlp.reproduce`: a paper's tables, with our scores beside its own."""

    paper: Paper
    """The paper's tables that are shown."""
    runs: Runs
    """The runs behind our scores, by the names of their recipe and dataset."""
    notes: list[str]
    """What a reader must know of the runs, such as why one is missing."""

    def tables(self) -> list[Cells]:
        """Format each table as text.

        Returns:
            The tables. A cell has our score, and the published one in brackets.
        """
        return [
            [
                [_name(number), "seeds", *(column.title for column in table.columns)],
                *(self._line(table, row) for row in table.rows),
            ]
            for number, table in self.paper.tables.items()
        ]

    def footnotes(self) -> list[str]:
        """Collect the notes that belong under the tables.

        Returns:
            How to read the numbers, each table's title, and the notes on rows and runs.
        """
        tables = self.paper.tables
        rows = (f"{r.name}: {r.note}" for table in tables.values() for r in table.rows if r.note)
        return [
            "Percent; our mean ± standard deviation over seeds, with the figure of "
            f"{self.paper.source} in brackets. Seeds are counted for each dataset.",
            " ".join(f"{_name(number)}: {table.title}" for number, table in tables.items()),
            *dict.fromkeys(rows),
            *self.notes,
        ]

    def to_dict(self) -> dict[str, Any]:
        """Convert the result to what `--json` prints.

        Returns:
            A dict with the paper's `source`, the `notes`, and `cells`, each of which has `table`,
            `model`, `recipe`, `data`, `column`, `seeds`, `mean`, `sd` and `published`.
        """
        return {"source": self.paper.source, "cells": self._records(), "notes": self.notes}

    def _records(self) -> list[dict[str, Any]]:
        return [
            {"table": number, **cell}
            for number, table in self.paper.tables.items()
            for row in table.rows
            for cell in self._cells(table, row)
        ]

    def _cells(self, table: PaperTable, row: Row) -> Iterator[dict[str, Any]]:
        for column, data, figure in table.cells(row):
            scores = [_score(run, column) for run in self.runs.get((row.recipe or "", data), ())]
            yield {
                "model": row.name,
                "recipe": row.recipe,
                "data": data,
                "column": column.title,
                "seeds": len(scores),
                "mean": fmean(scores) if scores else None,
                "sd": stdev(scores) if len(scores) > 1 else None,
                "published": figure,
            }

    def _line(self, table: PaperTable, row: Row) -> list[str]:
        cells = list(self._cells(table, row))
        seeds = {cell["data"]: cell["seeds"] for cell in cells}.values()
        return [
            row.name,
            ", ".join(map(str, seeds)) if any(seeds) else _NOT_RUN,
            *(
                format_score(cell if cell["seeds"] else None)
                + ("" if cell["published"] is None else f" ({cell['published']:.2f})")
                for cell in cells
            ),
        ]


def _name(number: str) -> str:
    return f"Table {number}" if number[:1].isdigit() else number


def _score(run: Run, column: Column) -> float:
    test = run.metrics["test"]
    known = {name: value for name, value in test.items() if isinstance(value, float)}
    known |= {name: variant["accuracy"] for name, variant in test["variants"].items()}
    for name in filter(None, (column.score, column.less)):
        if name not in known:
            raise UserError(f"{run.folder} has no score '{name}'. {did_you_mean(name, known)}")
    return float(known[column.score] - (known[column.less] if column.less else 0))
