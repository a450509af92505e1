"""What the results of `compare` and `sweep` share: showing themselves and being written."""

import csv
import io
import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from causalnlp.errors import UserError
from causalnlp.output import latex, markdown
from causalnlp.output.files import atomically
from causalnlp.output.terminal import printable, text_table
from causalnlp.output.writers import guarded

if TYPE_CHECKING:
    import pandas

FORMATS = (".md", ".csv", ".json", ".tex")
Cells = list[list[str]]


def table_format(path: Path) -> str:
    """Return the path's suffix in lower case, or raise `UserError` if it is not a table's."""
    if path.suffix.lower() not in FORMATS:
        raise UserError(f"{path}: a table's name must end in one of {', '.join(FORMATS)}.")
    return path.suffix.lower()


def format_score(score: Mapping[str, Any] | None) -> str:
    """Return a mean, with its standard deviation if there are several seeds."""
    if score is None:
        return "-"
    return f"{score['mean']:.2f}" + ("" if score["sd"] is None else f" ± {score['sd']:.2f}")


class Table(ABC):
    """Scores of several models, which print as a table, also in a notebook."""

    @property
    def caveat(self) -> str | None:
        """A warning that must stay visible under the table, or None."""
        return None

    @abstractmethod
    def tables(self) -> list[Cells]:
        """Format the main table and any further ones as text, each with its header first."""

    @abstractmethod
    def footnotes(self) -> list[str]:
        """Collect the notes that belong under the tables."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Convert the result to what `--json` prints."""

    @abstractmethod
    def _records(self) -> list[dict[str, Any]]:
        """Return each row's name and unrounded numbers. All rows have the same keys."""

    def __repr__(self) -> str:
        notes = "\n".join(map(printable, self.footnotes()))
        return "\n\n".join([*map(text_table, self.tables()), notes])

    def _repr_html_(self) -> str:
        def line(cells: list[str], tag: str) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

        tables = (
            f"<table>{line(header, 'th')}{''.join(line(cells, 'td') for cells in lines)}</table>"
            for header, *lines in self.tables()
        )
        return "".join([*tables, *(f"<p>{escape(note)}</p>" for note in self.footnotes())])

    def to_pandas(self) -> "pandas.DataFrame":
        """Convert the table to a DataFrame.

        Returns:
            A row for each model, by its name, with the columns of `to_csv`.
        """
        import pandas

        return pandas.DataFrame(self._records()).set_index("model")

    def to_markdown(self) -> str:
        """Format the result as Markdown.

        Returns:
            The tables, followed by their footnotes.
        """
        notes = (f"\n{markdown.literal(note)}\n" for note in self.footnotes())
        return "\n".join(map(markdown.table, self.tables())) + "".join(notes)

    def to_latex(self) -> str:
        """Format the result as LaTeX.

        Returns:
            Each table as a `tabular` for booktabs. The caveat is in the first, and the other notes
            are comments.
        """
        main, *others = self.tables()
        tables = "\n".join([latex.table(main, self.caveat), *map(latex.table, others)])
        return tables + "".join(map(latex.comment, self.footnotes()))

    def to_csv(self) -> str:
        """Format the result as CSV.

        Returns:
            A header and a line for each model, with each number unrounded in its own column.
        """
        records, text = self._records(), io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        for line in (records[0], *(record.values() for record in records)):
            writer.writerow([guarded(cell) if isinstance(cell, str) else cell for cell in line])
        return printable(text.getvalue())

    def write(self, path: str | Path) -> None:
        """Write the result to a file, as Markdown, CSV, JSON or LaTeX.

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
