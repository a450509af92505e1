"""The result of `debias`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from causalnlp.comparison.comparison_table import Comparison
from causalnlp.debiasing import wording
from causalnlp.debiasing.figures import Figure, Figures
from causalnlp.output.html import templates_of
from causalnlp.output.terminal import printable, text_table

PAGE = "debias.html"


@dataclass(frozen=True, repr=False)
class Debiased:
    """What `debias` found and chose, and what that did to the test scores, which are in percent."""

    figures: Figures
    """What `to_dict` returns, without the folder."""
    folder: Path
    """The folder of the chosen model, which `causalnlp.load` takes."""
    comparison: Comparison
    """All the trained models, with their runs."""

    @property
    def chosen(self) -> str:
        """The name of the chosen method, or `plain` if none did better than the plain model."""
        return self.figures["chosen"]

    @property
    def scores(self) -> dict[str, Figure]:
        """`worst_slice`, `mean_slice` and `accuracy`, each with `before`, `after` and `change`."""
        return self.figures["scores"]

    def to_dict(self) -> dict[str, Any]:
        """Convert the result to what `debias --json` prints.

        Returns:
            A dict with `shortcut`, `chosen`, `scores`, `slices`, `candidates`, `folder` and more.
        """
        return {**self.figures, "folder": str(self.folder), "page": str(self.folder / PAGE)}

    def to_html(self) -> str:
        """Write the page that says what was found, what was done, and what it cost.

        Returns:
            A whole HTML document that loads nothing else.
        """
        page = templates_of("causalnlp.debiasing").get_template("page.html")
        return page.render(figures=self.figures, say=wording, folder=self.folder)

    def __repr__(self) -> str:
        figures = self.figures

        def paragraph(sentences: list[str]) -> str:
            return printable("\n".join(sentences))

        parts = [
            paragraph(wording.found(figures)),
            text_table(wording.candidates_table(figures)),
            paragraph(wording.done(figures)),
            text_table(wording.scores_table(figures)),
            paragraph(wording.result(figures)),
            paragraph([f"Warning: {warning}" for warning in figures["warnings"]]),
            paragraph([f"The model is in {self.folder}, and {self.folder / PAGE} tells more."]),
        ]
        return "\n\n".join(filter(None, parts))
