"""The result of `compare`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from causalnlp.comparison.table_formats import Cells, Table, format_score
from causalnlp.evaluation.scores import HEADLINE, TITLES
from causalnlp.runs.finished_run import Run

ONE_SEED = "† One seed: the interval does not cover the noise of seeds, which can be far larger."

Row = dict[str, Any]


@dataclass(frozen=True, repr=False)
class Comparison(Table):
    """A table of several models' test scores, as `compare` returns it. Scores are in percent."""

    rows: list[dict[str, Any]]
    """For each model, `name`, `seeds`, each score's `mean` and `sd`, `difference` and `runs`.

    `warnings` has each sign that the model is of no use, such as a label that it never predicts.
    `tests` has the same for each named test set. With slices, there are `slices` and `worst_slice`.
    """
    reference: str
    """The name of the row that differences are measured from."""
    notes: list[str]
    """Sentences that say where the rows differ in data, backbone, schedule or options."""
    runs: dict[str, list[Run]]
    """The runs behind each row, one for each seed, by the row's name."""
    split: str = "test"
    """The rows that were scored: `test`, or `dev` if a run has no test set."""

    @property
    def caveat(self) -> str | None:
        """The warning to show under the table if any difference rests on one seed, or None."""
        parts = [part for row in self.rows for part in (row, *row["tests"].values())]
        return (
            None
            if all(p["difference"]["covers_seeds"] for p in parts if p["difference"])
            else ONE_SEED
        )

    @property
    def warnings(self) -> list[str]:
        """Each row's warnings under its name, and how many scored rows were trained on."""
        found = [f"Warning, {row['name']}: {each}" for row in self.rows for each in row["warnings"]]
        counts = {  # a run that stored no count has that of any run on the same data
            self._data_of(run): count
            for runs in self.runs.values()
            for run in runs
            if (count := run.metrics["overlap"].get(self.split))
        }
        seen: dict[tuple[int, int], dict[str, None]] = {}
        for name, runs in self.runs.items():
            for run in runs:
                if count := run.metrics["overlap"].get(self.split, counts.get(self._data_of(run))):
                    seen.setdefault((count, run.metrics[self.split]["examples"]), {})[name] = None
        return found + [
            f"Warning: {count} of the {total} {self.split} rows {'has' if count == 1 else 'have'} "
            f"a text that is in the training data of {', '.join(names)}."
            for (count, total), names in seen.items()
        ]

    def _data_of(self, run: Run) -> tuple[str | None, str | None]:
        """Return the hashes of a run's training rows and of its scored rows."""
        hashes = run.metrics["data_hashes"]
        return hashes.get("train"), hashes.get(self.split)

    def to_dict(self) -> dict[str, Any]:
        """Convert the comparison to what `compare --json` prints.

        Returns:
            A dict with the keys `reference`, `split`, `rows`, `notes`, `caveat` and `warnings`.
        """
        return {
            "reference": self.reference,
            "split": self.split,
            "rows": self.rows,
            "notes": self.notes,
            "caveat": self.caveat,
            "warnings": self.warnings,
        }

    def cells(self) -> list[list[str]]:
        """Format the table's cells as text, rounded for reading.

        Returns:
            The header, and then a list of cells for each model.
        """
        columns = {"seeds": [str(len(row["seeds"])) for row in self.rows]}
        for name, scores in self._scores().items():
            columns[TITLES.get(name, name)] = list(map(format_score, scores))
        if len(self.rows) > 1:
            columns["Δ ARS" if "ARS" in columns else "Δ accuracy"] = self._differences(self.rows)
        if len(self.rows) > 1 and "worst slice" in columns:
            worst = [row.get("worst_slice") for row in self.rows]
            columns["Δ worst slice"] = self._differences(worst)
        return self._by_model(columns)

    def tables(self) -> list[Cells]:
        """Format all tables as text.

        Returns:
            Those of `cells`, of the named test sets side by side, and of each slice's accuracy.
            The last two are left out where there are none.
        """
        return list(filter(None, [self.cells(), self._test_cells(), self._slice_cells()]))

    def footnotes(self) -> list[str]:
        """Collect the notes that belong under the table.

        Returns:
            A line on how to read the numbers, any `caveat`, the `warnings` and the `notes`.
        """
        most = max(len(row["seeds"]) for row in self.rows)
        first = (
            "Percent; mean ± standard deviation over seeds." if most > 1 else "Percent; one seed."
        )
        if self.split == "dev":
            first = f"Scores on dev, since not every row has a test set. {first}"
        if any(row["difference"] for row in self.rows):
            covered = f"{self.split} groups" + (" and seeds" if most > 1 else "")
            first += f" Δ has a 95% interval over {covered}."
        if any("worst_slice" in row for row in self.rows):
            first += (
                " The worst slice is each run's lowest accuracy on a pair of a value and a label, "
                "and the gap is how far that lies under its accuracy."
            )
        return [first, *filter(None, [self.caveat]), *self.warnings, *self.notes]

    def _records(self) -> list[dict[str, Any]]:
        records = [{"model": row["name"], "seeds": len(row["seeds"])} for row in self.rows]

        def add_scores(name: str, scores: list[Any]) -> None:
            for record, score in zip(records, scores, strict=True):
                record |= {name: score and score["mean"], f"{name}_sd": score and score["sd"]}

        def add_differences(name: str, parts: list[Any]) -> None:
            for record, part in zip(records, parts, strict=True):
                values: list[Any] = [None] * 4
                if change := part and part["difference"]:
                    values = [change["mean"], *change["interval"], change["covers_seeds"]]
                keys = (name + suffix for suffix in ("", "_low", "_high", "_covers_seeds"))
                record.update(zip(keys, values, strict=True))

        for name, scores in self._scores().items():
            add_scores(name, scores)
        add_differences("difference", self.rows)
        if "worst_slice" in records[0]:
            add_differences("worst_slice_difference", [r.get("worst_slice") for r in self.rows])
        for test, parts in self._tests().items():
            for name, scores in _headline(parts).items():
                add_scores(f"{test}_{name}", scores)
            add_differences(f"{test}_difference", parts)
        for name, (_, scores) in self._slices().items():
            add_scores(name, scores)
        for record, row in zip(records, self.rows, strict=True):
            record["warnings"] = " ".join(row["warnings"])
        return records

    def _scores(self) -> dict[str, list[Any]]:
        """Return each row's mean and standard deviation, by the name of a score or a variant."""
        scores = _headline(self.rows)
        for variant in dict.fromkeys(name for row in self.rows for name in row["variants"]):
            scores.setdefault(variant, [row["variants"].get(variant) for row in self.rows])
        return scores

    def _tests(self) -> dict[str, list[Any]]:
        names = dict.fromkeys(name for row in self.rows for name in row["tests"])
        return {name: [row["tests"].get(name) for row in self.rows] for name in names}

    def _slices(self) -> dict[str, tuple[int, list[Any]]]:
        """Return each slice's number of rows, and each model's accuracy on it."""
        found: dict[str, tuple[int, list[Any]]] = {}
        for number, row in enumerate(self.rows):
            for name, part in _slices_of(row):
                _, scores = found.setdefault(name, (part["examples"], [None] * len(self.rows)))
                scores[number] = part["accuracy"]
        return found

    def _test_cells(self) -> Cells:
        columns = {}
        for test, parts in self._tests().items():
            scores = _headline(parts)
            for name, own in scores.items():
                columns[f"{test} {TITLES[name]}"] = list(map(format_score, own))
            if any(part and part["difference"] for part in parts):
                title = f"{test} Δ {'ARS' if 'ars' in scores else 'accuracy'}"
                columns[title] = self._differences(parts)
        return self._by_model(columns) if columns else []

    def _slice_cells(self) -> Cells:
        lines = [
            [name, str(size), *map(format_score, scores)]
            for name, (size, scores) in self._slices().items()
        ]
        return [["accuracy on", "rows", *(r["name"] for r in self.rows)], *lines] if lines else []

    def _differences(self, parts: list[Any]) -> list[str]:
        return [
            "reference"
            if row["name"] == self.reference
            else format_difference(part and part["difference"])
            for row, part in zip(self.rows, parts, strict=True)
        ]

    def _by_model(self, columns: dict[str, list[str]]) -> Cells:
        lines = zip((row["name"] for row in self.rows), *columns.values(), strict=True)
        return [["model", *columns], *map(list, lines)]


def _headline(parts: list[Any]) -> dict[str, list[Any]]:
    """Return each part's headline scores and worst slice, without those that no part has."""
    scores = {name: [part and part[name] for part in parts] for name in HEADLINE}
    worst = [part and part.get("worst_slice") for part in parts]
    scores["worst_slice"] = [each and each["accuracy"] for each in worst]
    scores["gap"] = [each and each["gap"] for each in worst]
    return {name: own for name, own in scores.items() if any(own)}


def _slices_of(row: Row) -> Iterator[tuple[str, Row]]:
    for column, values in row.get("slices", {}).items():
        for value, own in values.items():
            yield f"{column}: {value}", own
            for label, pair in own["labels"].items():
                yield f"{column}: {value}, label: {label}", pair


def format_difference(change: Row | None) -> str:
    """Return a difference with its interval, and a mark if that does not cover seeds."""
    if not change:
        return "-"
    text = "{:+.2f} ({:+.2f} to {:+.2f})".format(change["mean"], *change["interval"])
    return text if change["covers_seeds"] else f"{text} †"
