"""What `analyse` found, and the folder that it writes."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from causalnlp.analysis import wording
from causalnlp.analysis.effects import FEWEST
from causalnlp.analysis.summarising import FORMAT_VERSION
from causalnlp.analysis.themes import Themes, themes_text
from causalnlp.errors import UserError, reading
from causalnlp.output.files import atomically, read_versioned, write_json
from causalnlp.output.writers import write_rows
from causalnlp.reporting.charts import Axis
from causalnlp.reporting.templating import TEMPLATES

PAGE, FIGURES, MENTIONS, THEMES = "report.html", "findings.json", "mentions.csv", "themes.yaml"
_THEMES_ON_THE_PAGE, _EFFECTS_ON_THE_PAGE = 25, 15


@dataclass(frozen=True, repr=False)
class Findings:
    """What customers talk about, how they feel about it, and what moves their rating.

    `analyse` returns one. Printing it shows its summary.
    """

    _figures: dict[str, Any]
    _terms: Themes
    _mentions: Callable[[], Iterator[dict[str, Any]]] = field(compare=False)

    def __repr__(self) -> str:
        return "\n".join(self.summary)

    @property
    def summary(self) -> list[str]:
        """The three sentences that open the page."""
        return wording.summary(self._figures)

    @property
    def themes(self) -> list[dict[str, Any]]:
        """Each theme's `name`, `terms`, `reviews`, `positive`, `negative`, `effect` and more."""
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
        return list(self._mentions())

    def write(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write `report.html`, `findings.json`, `mentions.csv` and `themes.yaml`.

        Args:
            folder: Where to write them. Earlier findings there are replaced.
            overwrite: Whether to replace an edited `themes.yaml`, or others' files of those names.
        """
        folder = Path(folder).expanduser()
        check_folder(folder, None, overwrite=overwrite)
        write_findings(self, folder, None)


def check_folder(folder: Path, themes_file: Path | None, *, overwrite: bool) -> None:
    """Refuse a folder in which writing would lose a user's file, or their edits to the themes."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. The findings need a folder.")
    if overwrite:
        return
    ours = (folder / FIGURES).is_file()
    for name in (PAGE, MENTIONS):
        if (folder / name).exists() and not ours:
            raise UserError(f"{folder / name} is in the way. Choose another --out, or --overwrite.")
    written = read_versioned(folder / FIGURES, FORMAT_VERSION).get("themes_hash") if ours else None
    themes = folder / THEMES
    if themes.exists() and not _is_same(themes, themes_file):
        with reading(themes):
            edited = _digest(themes.read_text("utf-8")) != written
        if edited:
            raise UserError(
                f"{themes} has been edited. Use it with --themes {themes}, or replace it with "
                "--overwrite."
            )


def write_findings(findings: Findings, folder: Path, themes_file: Path | None) -> None:
    """Write the four files. A `themes.yaml` that the user gave is left as it is."""
    figures, themes = findings.to_dict(), themes_text(findings._terms)
    if not _is_same(folder / THEMES, themes_file):
        with atomically(folder / THEMES) as file:
            file.write_text(themes, "utf-8")
    write_json(folder / FIGURES, figures | {"themes_hash": _digest(themes)})
    write_rows(folder / MENTIONS, findings._mentions())
    with atomically(folder / PAGE) as file:
        file.write_text(_page(figures), "utf-8", errors="replace")


def _page(figures: dict[str, Any]) -> str:
    mentioned = [theme for theme in figures["themes"] if theme["reviews"]]
    with_effect = sorted((t for t in mentioned if t["effect"]), key=lambda theme: -theme["gain"])
    with_effect = with_effect[:_EFFECTS_ON_THE_PAGE]
    ends = [0.0, *(value for theme in with_effect for value in theme["effect"].values())]
    return TEMPLATES.get_template("findings.html").render(
        findings=figures,
        themes=mentioned[:_THEMES_ON_THE_PAGE],
        with_effect=with_effect,
        axis=Axis.around(ends, 5),
        fewest=FEWEST,
        percent=wording.percent,
        sentence=wording.change_sentence,
    )


def _is_same(path: Path, other: Path | None) -> bool:
    return other is not None and path.exists() and path.samefile(other)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
