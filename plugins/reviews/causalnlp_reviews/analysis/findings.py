"""What `analyse` found, and the folder that it writes."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from causalnlp import Registry, UserError
from causalnlp.toolkit import (
    atomically,
    is_sheet,
    read_versioned,
    reading,
    replacing_folder,
    restore_folder,
    write_json,
    write_rows,
)
from causalnlp_reviews.analysis import wording
from causalnlp_reviews.analysis.evidence import Evidence
from causalnlp_reviews.analysis.figures import FORMAT_VERSION
from causalnlp_reviews.analysis.page import write_page
from causalnlp_reviews.analysis.workbook import write_workbook

PAGE, FIGURES, MENTIONS, THEMES = "report.html", "findings.json", "mentions.csv", "themes.yaml"
WORKBOOK = "findings.xlsx"


@dataclass(frozen=True)
class Inputs:
    """What an analysis reads, which writing its findings must leave alone."""

    reviews: Path | None
    themes: Path | None
    registry: Registry


@dataclass(frozen=True, repr=False)
class Findings:
    """What customers talk about, how they feel about it, and what moves their rating.

    `analyse` returns one. Printing it shows its summary.
    """

    _figures: dict[str, Any]
    _themes_text: str
    _evidence: Evidence = field(compare=False)
    _inputs: Inputs = field(compare=False)

    def __repr__(self) -> str:
        return "\n".join(self.summary)

    @property
    def summary(self) -> list[str]:
        """The three sentences that open the page."""
        return wording.summary(self._figures)

    @property
    def themes(self) -> list[dict[str, Any]]:
        """Each theme's `name`, `terms`, `reviews`, `positive`, `negative`, `cost` and more."""
        return self._figures["themes"]

    def to_dict(self) -> dict[str, Any]:
        """Give all the figures.

        Returns:
            The content of `findings.json`.
        """
        return {**self._figures, "summary": self.summary}

    def mentions(self) -> list[dict[str, Any]]:
        """List every opinion that was found.

        Returns:
            The rows of `mentions.csv`, in the order of the reviews.
        """
        return list(self._evidence.rows())

    def write(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write `report.html`, `findings.xlsx`, `findings.json`, `mentions.csv` and `themes.yaml`.

        Args:
            folder: A folder of their own. Earlier findings there are replaced, all at once.
            overwrite: Whether to replace an edited `themes.yaml`, or others' files of those names.
        """
        folder = Path(folder).expanduser()
        check_folder(folder, self._inputs, overwrite=overwrite)
        figures, themes = self.to_dict(), self._themes_text
        keep_themes = _is_same(folder / THEMES, self._inputs.themes)
        # Without a hash, the file that the user gave counts as edited from now on.
        themes_hash = None if keep_themes else _digest(themes)
        with replacing_folder(folder) as new:
            if not keep_themes:
                with atomically(new / THEMES) as file:
                    file.write_text(themes, "utf-8")
            write_json(new / FIGURES, figures | {"themes_hash": themes_hash})
            write_rows(new / MENTIONS, self._evidence.rows())
            for name, write in ((PAGE, write_page), (WORKBOOK, write_workbook)):
                with atomically(new / name) as file:
                    write(file, figures, self._evidence)


def check_folder(folder: Path, inputs: Inputs, *, overwrite: bool) -> None:
    """Refuse a folder that cannot be replaced as a whole, or only with a loss to the user."""
    restore_folder(folder)
    if not folder.exists():
        return
    if not folder.is_dir():
        raise UserError(f"{folder} is a file. The findings need a folder.")
    if obstacle := _obstacle(folder, inputs):
        raise UserError(
            f"{folder} {obstacle}. The findings need a folder of their own, as in "
            f"--out {folder / 'findings'}."
        )
    if overwrite:
        return
    stored = (
        read_versioned(folder / FIGURES, FORMAT_VERSION) if (folder / FIGURES).is_file() else {}
    )
    # Findings without `top_themes` came without a workbook, so one beside them is the user's.
    for name, ours in ((PAGE, stored), (MENTIONS, stored), (WORKBOOK, "top_themes" in stored)):
        if (folder / name).exists() and not ours:
            raise UserError(f"{folder / name} is in the way. Choose another --out, or --overwrite.")
    themes = folder / THEMES
    if themes.exists() and not _is_same(themes, inputs.themes):
        with reading(themes):
            edited = _digest(themes.read_text("utf-8")) != stored.get("themes_hash")
        if edited:
            raise UserError(
                f"{themes} has been edited. Use it with --themes {themes}, or replace it with "
                "--overwrite."
            )


def _obstacle(folder: Path, inputs: Inputs) -> str | None:
    """Say why a folder is not the findings' own. A few files put beside findings are no reason."""
    real = folder.resolve()
    if inputs.reviews and inputs.reviews.resolve().is_relative_to(real):
        return f"holds the input, {inputs.reviews.name}"
    if Path.cwd().is_relative_to(real) or os.path.ismount(real):
        return "is the working folder, or a mounted one"
    with reading(folder):
        entries = sorted(folder.iterdir())
    for entry in entries:
        ours = entry.name in (PAGE, WORKBOOK, FIGURES, MENTIONS, THEMES)
        if ours or _is_same(entry, inputs.themes) or entry.name.startswith("."):
            continue
        if is_sheet(entry, inputs.registry):
            return f"holds a sheet from `suggest`, {entry.name}"
        if entry.is_dir() or not (folder / FIGURES).is_file():
            return f"holds {entry.name}"
    return None


def _is_same(path: Path, other: Path | None) -> bool:
    return other is not None and path.exists() and path.samefile(other)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
