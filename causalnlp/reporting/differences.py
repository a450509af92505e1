"""The report's tables of differences: from each row's own plain model, or from one row."""

from functools import cache
from typing import Any

from numpy.typing import NDArray

from causalnlp.comparison.comparison_table import Comparison, format_difference
from causalnlp.comparison.paired_differences import (
    group_scores,
    score_difference,
    worst_slice_difference,
)
from causalnlp.comparison.rescoring import without_bare_models
from causalnlp.comparison.row_scores import can_pair, outcomes_of, same_slices
from causalnlp.comparison.table_formats import Cells
from causalnlp.runs.finished_run import Run

OWN = "its own plain model"
_SCHEDULE = ("epochs", "batch_size", "lr")


def is_plain(run: Run) -> bool:
    """Return whether a run has one branch and no interventions."""
    return not run.recipe["interventions"] and len(run.recipe["branches"]) == 1


def encoder_of(run: Run) -> str:
    """Return the name of a run's pretrained model, or else of its backbone."""
    backbone = run.recipe["backbone"]
    return str(backbone.get("model") or backbone["name"]).rstrip("/").rpartition("/")[2]


class Differences:
    """Tabulates how the rows of a comparison differ from others, on each set of rows."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._runs = comparison, comparison.runs
        self._first = {n: runs[0] for n, runs in without_bare_models(self._runs).items()}
        self._plain = [name for name, run in self._first.items() if is_plain(run)]
        self._scores = cache(self._group_scores)

    def tables(self, *, own_first: bool) -> dict[str, Cells]:
        """Return a table for each choice of what to measure from, with the default first."""
        if len(self._runs) < 2:
            return {}
        names = dict.fromkeys([self._comparison.reference, *self._plain])
        chosen = {name: self._table(dict.fromkeys(self._runs, name)) for name in names}
        references = {name: self._own_plain(name) for name in self._runs}
        if all(reference in (name, None) for name, reference in references.items()):
            return chosen
        own = {OWN: self._table(references)}
        return own | chosen if own_first else chosen | own

    def _own_plain(self, name: str) -> str | None:
        """Return the plain row with the same encoder that reads most fields.

        Of several, it is one with the same schedule, or else the one that trained for longest.
        """
        if (run := self._first.get(name)) is None:
            return None

        def rank(other: str) -> tuple[int, bool, bool, int]:
            plain = self._first[other]
            (branch,) = plain.recipe["branches"].values()
            alike = all(plain.recipe["train"][key] == run.recipe["train"][key] for key in _SCHEDULE)
            return len(branch["inputs"]), other == name, alike, len(plain.metrics["history"])

        fitting = [each for each in self._plain if encoder_of(self._first[each]) == encoder_of(run)]
        return max(fitting, key=rank, default=None)

    def _table(self, references: dict[str, Any]) -> Cells:
        rows = self._comparison.rows
        found = {row["name"]: self._cells(row, references[row["name"]]) for row in rows}
        titles = list(dict.fromkeys(title for own in found.values() for title in own))
        lines = [["model", *titles, "measured from", "encoder"]]
        for name, own in found.items():
            reference = "(itself)" if references[name] == name else references[name]
            encoder = encoder_of(self._first[name]) if name in self._first else "-"
            cells = (own.get(title, "-") for title in titles)
            lines.append([name, *cells, reference or "(no plain model)", encoder])
        return lines

    def _cells(self, row: dict[str, Any], reference: str | None) -> dict[str, str]:
        name, main, cells = row["name"], self._comparison.split, dict[str, str]()
        if reference is None or reference == name:
            return cells
        both = [*self._runs[name], *self._runs[reference]]
        for split, scores in {main: row, **row["tests"]}.items():
            if all(run.scores_on(split) for run in both) and can_pair(both, split):
                title = (
                    f"{'' if split == main else split} Δ {'ARS' if scores['ars'] else 'accuracy'}"
                )
                change = score_difference(self._scores(name, split), self._scores(reference, split))
                cells[title.strip()] = format_difference(change)
        if "worst_slice" in row and can_pair(both, main):
            sides = [[outcomes_of(run, main) for run in self._runs[n]] for n in (name, reference)]
            if same_slices(*sides):
                cells["Δ worst slice"] = format_difference(worst_slice_difference(*sides))
        return cells

    def _group_scores(self, name: str, split: str) -> NDArray[Any]:
        return group_scores([outcomes_of(run, split) for run in self._runs[name]])
