"""`causalnlp.report`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from causalnlp.comparison.table import Comparison
from causalnlp.errors import UserError
from causalnlp.output.files import atomically
from causalnlp.registration.registry import Registry
from causalnlp.reporting import charts, tables
from causalnlp.reporting.finding import comparisons_in
from causalnlp.reporting.groups import disputed_groups
from causalnlp.reporting.templating import TEMPLATES
from causalnlp.runs.folder import Run


def report(
    folders: str | Path | Sequence[str | Path | Run],
    *,
    out: str | Path = "report.html",
    reference: str | None = None,
    texts: bool = True,
    registry: Registry | None = None,
) -> Path:
    """Write a page about the runs in some folders, with a part for each test set.

    With `texts`, the page holds the test rows on which models differ, if the data is at hand.
    """
    registry, page = registry or Registry(), Path(out).expanduser()
    if page.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"{page}: a report's name must end in .html.")
    given = [folders] if isinstance(folders, str | Path) else folders
    paths = [each.folder if isinstance(each, Run) else Path(each).expanduser() for each in given]
    write_page(comparisons_in(paths, reference, registry), page, registry, texts=texts)
    return page


def write_page(
    comparisons: Sequence[Comparison], page: Path, registry: Registry, *, texts: bool
) -> None:
    parts = [_part(comparison, registry, texts) for comparison in comparisons]
    with atomically(page) as partial:
        html = TEMPLATES.get_template("page.html").render(parts=parts)
        partial.write_text(html, "utf-8", errors="replace")


def _part(comparison: Comparison, registry: Registry, texts: bool) -> dict[str, Any]:
    runs = comparison.runs
    outcomes = {name: [run.outcomes for run in found] for name, found in runs.items()}
    first = runs[comparison.reference][0]
    alike = {
        name: seeds[0]
        for name, seeds in outcomes.items()
        if runs[name][0].metrics["data_hashes"]["test"] == first.metrics["data_hashes"]["test"]
    }
    return {
        "title": tables.data_name(first, "test"),
        "test": first.metrics["test"],
        "comparison": comparison,
        "dots": charts.dot_plot(runs, registry),
        "variants": tables.variants(outcomes),
        "curves": charts.learning_curves(runs),
        "confusions": {name: tables.confusion(found) for name, found in runs.items()},
        "groups": disputed_groups(alike, first if texts else None, registry),
        "recipes": tables.recipe_differences(runs, registry),
        "circumstances": tables.circumstances(runs),
    }
