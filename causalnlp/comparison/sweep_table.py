"""The result of `sweep`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from causalnlp.comparison.comparison_table import Comparison
from causalnlp.comparison.table_formats import Cells, Table, format_score
from causalnlp.evaluation.scores import TITLES


@dataclass(frozen=True, repr=False)
class Sweep(Table):
    """Settings ranked on dev, and the winner's test scores, as `sweep` returns them."""

    rows: list[dict[str, Any]]
    """For each point, best first: `name`, `values`, `seeds`, `dev` (`mean` and `sd` by score) and
    `runs`. One that could not be trained comes last, with an `error`."""
    by: str
    """The dev score by which the rows are ranked."""
    recipe: Path
    """The file that holds the winner's recipe."""
    test: Comparison | None
    """The winner's test scores, or None if there is no test set."""

    @property
    def winner(self) -> dict[str, Any]:
        """The first row."""
        return self.rows[0]

    def to_dict(self) -> dict[str, Any]:
        """Convert the sweep to what `sweep --json` prints.

        Returns:
            A dict with the keys `by`, `rows`, `winner` (its name), `recipe` and `test`.
        """
        return {
            "by": self.by,
            "rows": self.rows,
            "winner": self.winner["name"],
            "recipe": str(self.recipe),
            "test": self.test and self.test.rows[0],
        }

    def tables(self) -> list[Cells]:
        """Format the tables as text.

        Returns:
            The ranking on dev, and then the winner's tables on test.
        """
        names = list(self.winner["dev"])
        ranking = [["dev", "seeds", *(TITLES.get(name, name) for name in names)]]
        for row in self.rows:
            scores = (format_score(row["dev"].get(name)) for name in names)
            ranking.append([row["name"], str(len(row["seeds"])), *scores])
        tested = self.test.tables() if self.test else []
        for header, *_ in tested:
            header[0] = header[0].replace("model", "test")
        return [ranking, *tested]

    def footnotes(self) -> list[str]:
        """Collect the notes that belong under the tables.

        Returns:
            How the rows are ranked, where the winner's recipe is, its warnings, and why any failed.
        """
        several = len(self.winner["seeds"]) > 1
        spread = "mean ± standard deviation over seeds" if several else "one seed, so by luck too"
        return [
            f"Ranked by {TITLES.get(self.by, self.by)} on dev; {spread}.",
            f"The winner's recipe is in {self.recipe}",
            *(self.test.warnings if self.test else ()),
            *(f"{row['name']} failed: {row['error']}" for row in self.rows if "error" in row),
        ]

    def _records(self) -> list[dict[str, Any]]:
        records = []
        for row in self.rows:
            record = {"model": row["name"], **row["values"], "seeds": len(row["seeds"])}
            for name in self.winner["dev"]:
                score = row["dev"].get(name) or {}
                record |= {f"dev_{name}": score.get("mean"), f"dev_{name}_sd": score.get("sd")}
            records.append(record)
        return records
