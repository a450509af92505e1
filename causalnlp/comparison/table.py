"""The result of `compare`, and writing it as Markdown, CSV, JSON or LaTeX."""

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
    """Return the path's suffix in lower case, or raise `UserError` if it is not a table's."""
    if path.suffix.lower() not in FORMATS:
        raise UserError(f"{path}: a table's name must end in one of {', '.join(FORMATS)}.")
    return path.suffix.lower()


@dataclass(frozen=True)
class Comparison:
    """A table of several models' test scores, as `compare` returns it. Scores are in percent."""

    rows: list[dict[str, Any]]
    """For each model, `name`, `seeds`, each score's `mean` and `sd`, `difference` and `runs`."""
    reference: str
    """The name of the row that differences are measured from."""
    notes: list[str]
    """Sentences that say where the rows differ in data, backbone or schedule."""
    runs: dict[str, list[Run]]
    """The runs behind each row, one for each seed, by the row's name."""

    @property
    def caveat(self) -> str | None:
        """The warning to show under the table if any difference rests on one seed, or None."""
        differences = [row["difference"] for row in self.rows if row["difference"]]
        return None if all(map(_covers_seeds, differences)) else ONE_SEED

    def to_dict(self) -> dict[str, Any]:
        """Convert the comparison to what `compare --json` prints.

        Returns:
            A dict with the keys `reference`, `rows`, `notes` and `caveat`.
        """
        return {
            "reference": self.reference,
            "rows": self.rows,
            "notes": self.notes,
            "caveat": self.caveat,
        }

    def cells(self) -> list[list[str]]:
        """Format the table's cells as text, rounded for reading.

        Returns:
            The header, and then a list of cells for each model.
        """
        scores = self._score_names()
        header = ["model", "seeds", *(TITLES.get(name, name) for name in scores)]
        lines = [
            [
                row["name"],
                str(len(row["seeds"])),
                *(_format_score(_score(row, name)) for name in scores),
            ]
            for row in self.rows
        ]
        if len(self.rows) > 1:
            header.append("Δ ARS" if "ars" in scores else "Δ accuracy")
            for line, row in zip(lines, self.rows, strict=True):
                line.append(
                    "reference" if row["name"] == self.reference else _format_difference(row)
                )
        return [header, *lines]

    def footnotes(self) -> list[str]:
        """Collect the notes that belong under the table.

        Returns:
            A line on how to read the numbers, the `caveat` if there is one, and the `notes`.
        """
        most = max(len(row["seeds"]) for row in self.rows)
        first = (
            "Percent; mean ± standard deviation over seeds." if most > 1 else "Percent; one seed."
        )
        if any(row["difference"] for row in self.rows):
            covered = "test groups and seeds" if most > 1 else "test groups"
            first += f" Δ has a 95% interval over {covered}."
        return [first, *filter(None, [self.caveat]), *self.notes]

    def to_markdown(self) -> str:
        """Format the comparison as Markdown.

        Returns:
            The table, followed by its footnotes.
        """
        notes = (f"\n{markdown.literal(note)}\n" for note in self.footnotes())
        return markdown.table(self.cells()) + "".join(notes)

    def to_latex(self) -> str:
        """Format the comparison as LaTeX.

        Returns:
            A `tabular` for booktabs, with the caveat in it and the other notes as comments.
        """
        return latex.table(self.cells(), self.caveat) + "".join(
            map(latex.comment, self.footnotes())
        )

    def to_csv(self) -> str:
        """Format the comparison as CSV.

        Returns:
            A header and a line for each model, with each number unrounded in its own column.
        """
        scores, text = self._score_names(), io.StringIO()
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
        """Write the comparison to a file, as Markdown, CSV, JSON or LaTeX.

        Args:
            path: The file. Its suffix chooses the format: `.md`, `.csv`, `.json` or `.tex`.

        Raises:
            UserError: If the suffix is none of these.
        """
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

    def _score_names(self) -> list[str]:
        headline = [name for name in HEADLINE if any(row[name] for row in self.rows)]
        return list(dict.fromkeys([*headline, *(v for row in self.rows for v in row["variants"])]))


def _score(row: dict[str, Any], name: str) -> dict[str, Any] | None:
    return row[name] if name in HEADLINE else row["variants"].get(name)


def _format_score(score: dict[str, Any] | None) -> str:
    if score is None:
        return "-"
    return f"{score['mean']:.2f}" + ("" if score["sd"] is None else f" ± {score['sd']:.2f}")


def _format_difference(row: dict[str, Any]) -> str:
    if (change := row["difference"]) is None:
        return "-"
    text = "{:+.2f} ({:+.2f} to {:+.2f})".format(change["mean"], *change["interval"])
    return text if _covers_seeds(change) else f"{text} †"


def _covers_seeds(difference: dict[str, Any]) -> bool:
    return difference.get("covers_seeds", False)
