"""A comparison, and its forms as text."""

import csv
import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from causalnlp.errors import UserError
from causalnlp.evaluation.scores import HEADLINE, TITLES
from causalnlp.output import latex, markdown
from causalnlp.output.files import atomically
from causalnlp.output.terminal import printable
from causalnlp.output.writers import guarded
from causalnlp.runs.folder import Run

FORMATS = (".md", ".csv", ".json", ".tex")
ONE_SEED = "† One seed: the interval does not cover the noise of seeds, which can be far larger."


def table_format(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise UserError(f"{path}: a table's name must end in one of {', '.join(FORMATS)}.")
    return path.suffix.lower()


@dataclass(frozen=True)
class Comparison:
    rows: list[dict[str, Any]]
    """Each has `name`, `seeds`, the `mean` and `sd` of each score, `difference` and `runs`."""
    reference: str
    notes: list[str]
    """Where the rows are not alike in data, backbone or schedule."""
    runs: dict[str, list[Run]]

    @property
    def caveat(self) -> str | None:
        """The warning under the table, if any difference rests on one seed."""
        differences = [row["difference"] for row in self.rows if row["difference"]]
        return None if all(map(_covers_seeds, differences)) else ONE_SEED

    def to_dict(self) -> dict[str, Any]:
        """Return what `compare --json` prints."""
        return {
            "reference": self.reference,
            "rows": self.rows,
            "notes": self.notes,
            "caveat": self.caveat,
        }

    def cells(self) -> list[list[str]]:
        """The header and the rows, rounded for reading."""
        scores = self._scores()
        header = ["model", "seeds", *(TITLES.get(name, name) for name in scores)]
        lines = [
            [row["name"], str(len(row["seeds"])), *(_spread(_score(row, name)) for name in scores)]
            for row in self.rows
        ]
        if len(self.rows) > 1:
            header.append("Δ ARS" if "ars" in scores else "Δ accuracy")
            for line, row in zip(lines, self.rows, strict=True):
                line.append("reference" if row["name"] == self.reference else _difference(row))
        return [header, *lines]

    def footnotes(self) -> list[str]:
        most = max(len(row["seeds"]) for row in self.rows)
        first = (
            "Percent; mean ± standard deviation over seeds." if most > 1 else "Percent; one seed."
        )
        if any(row["difference"] for row in self.rows):
            covered = "test groups and seeds" if most > 1 else "test groups"
            first += f" Δ has a 95% interval over {covered}."
        return [first, *filter(None, [self.caveat]), *self.notes]

    def to_markdown(self) -> str:
        notes = (f"\n{markdown.literal(note)}\n" for note in self.footnotes())
        return markdown.table(self.cells()) + "".join(notes)

    def to_latex(self) -> str:
        """A `tabular` for booktabs, with the caveat in it and the other notes as comments."""
        return latex.table(self.cells(), self.caveat) + "".join(
            map(latex.comment, self.footnotes())
        )

    def to_csv(self) -> str:
        """Unrounded, with a column for each number."""
        scores, text = self._scores(), io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        names = [guarded(f"{name}{part}") for name in scores for part in ("", "_sd")]
        parts = ("", "_low", "_high", "_covers_seeds")
        writer.writerow(["model", "seeds", *names, *(f"difference{part}" for part in parts)])
        for row in self.rows:
            spreads = [(_score(row, s) or {}).get(part) for s in scores for part in ("mean", "sd")]
            change = row["difference"]
            paired = (
                [change["mean"], *change["interval"], _covers_seeds(change)]
                if change
                else [None] * 4
            )
            writer.writerow([guarded(row["name"]), len(row["seeds"]), *spreads, *paired])
        return printable(text.getvalue())

    def write(self, path: str | Path) -> None:
        """As Markdown, CSV, JSON or LaTeX, by the file's suffix."""
        path = Path(path).expanduser()
        forms = {
            ".md": self.to_markdown,
            ".csv": self.to_csv,
            ".tex": self.to_latex,
            ".json": lambda: json.dumps(self.to_dict(), indent=2, ensure_ascii=False) + "\n",
        }
        text = forms[table_format(path)]()
        with atomically(path) as partial:
            partial.write_text(text, "utf-8")

    def _scores(self) -> list[str]:
        headline = [name for name in HEADLINE if any(row[name] for row in self.rows)]
        return list(dict.fromkeys([*headline, *(v for row in self.rows for v in row["variants"])]))


def _score(row: dict[str, Any], name: str) -> dict[str, Any] | None:
    return row[name] if name in HEADLINE else row["variants"].get(name)


def _spread(score: dict[str, Any] | None) -> str:
    if score is None:
        return "-"
    return f"{score['mean']:.2f}" + ("" if score["sd"] is None else f" ± {score['sd']:.2f}")


def _difference(row: dict[str, Any]) -> str:
    if (change := row["difference"]) is None:
        return "-"
    text = "{:+.2f} ({:+.2f} to {:+.2f})".format(change["mean"], *change["interval"])
    return text if _covers_seeds(change) else f"{text} †"


def _covers_seeds(difference: dict[str, Any]) -> bool:
    return difference.get("covers_seeds", False)
