"""The entry point `causalnlp.report`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from causalnlp.comparison.comparison_table import Comparison
from causalnlp.comparison.rescoring import without_bare_models
from causalnlp.data.data_options import Data
from causalnlp.errors import UserError
from causalnlp.output.files import atomically
from causalnlp.output.html import templates_of
from causalnlp.output.terminal import printable
from causalnlp.registration.registry import Registry
from causalnlp.reporting import charts, report_tables
from causalnlp.reporting.causal_graph import causal_graph
from causalnlp.reporting.differences import Differences
from causalnlp.reporting.disputed_groups import disputed_groups
from causalnlp.reporting.run_search import comparisons_in
from causalnlp.runs.finished_run import Run


def report(
    folders: str | Path | Sequence[str | Path | Run],
    *,
    out: str | Path = "report.html",
    reference: str | None = None,
    texts: bool | None = None,
    registry: Registry | None = None,
) -> Path:
    """Write one HTML page that compares finished runs, with a section for each test set.

    Args:
        folders: A folder, or a list of folders and runs. Folders are searched at any depth.
        out: The file to write, whose name ends in `.html`.
        reference: The model that differences are measured from, by its folder's name. By default,
            each is measured from the plain model with its encoder.
        texts: Whether to include the text of the test rows on which the models differ, for which
            a dataset is downloaded. By default, only those of the shipped public datasets are
            included, if they are at hand.
        registry: The parts to use. The default has those of all installed plugins.

    Returns:
        The path of the page.

    Raises:
        UserError: If a folder holds no finished run, if no run has test scores, or if the reference
            is none of the models.

    Example:
        ```python
        import causalnlp

        page = causalnlp.report("runs/laptop", out="laptop.html")
        ```
    """
    registry, page = registry or Registry(), Path(out).expanduser()
    if page.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"{page}: a report's name must end in .html.")
    given = [folders] if isinstance(folders, str | Path) else folders
    paths = [each.folder if isinstance(each, Run) else Path(each).expanduser() for each in given]
    comparisons = comparisons_in(paths, reference, registry)
    write_page(comparisons, page, registry, texts=texts, own_first=reference is None)
    return page


def write_page(
    comparisons: Sequence[Comparison],
    page: Path,
    registry: Registry,
    *,
    texts: bool | None,
    own_first: bool = False,
) -> None:
    """Render the comparisons as one HTML file.

    With `own_first`, differences are at first from each row's plain model, and not the reference.
    """
    parts = [
        _page_section(each, registry, texts)
        | {"differences": Differences(each).tables(own_first=own_first)}
        for each in comparisons
    ]
    with atomically(page) as partial:
        templates = templates_of("causalnlp.reporting")
        templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        html = templates.get_template("page.html").render(parts=parts)
        partial.write_text(printable(html), "utf-8", errors="replace")


def _page_section(comparison: Comparison, registry: Registry, texts: bool | None) -> dict[str, Any]:
    runs = comparison.runs
    outcomes = {name: [run.outcomes for run in found] for name, found in runs.items()}
    first = runs[comparison.reference][0]
    comparable = {
        name: seeds[0]
        for name, seeds in outcomes.items()
        if runs[name][0].metrics["data_hashes"]["test"] == first.metrics["data_hashes"]["test"]
    }
    trained = without_bare_models(runs)  # a run's recipe says where its test texts are
    names = [name for name in (comparison.reference, *comparable) if name in trained]
    source = trained[names[0]][0] if names else None
    hidden = source and not _shows(source, texts, registry)
    groups = disputed_groups(comparable, None if hidden else source, registry, download=bool(texts))
    if groups and texts is None and hidden:
        groups["notes"].append("Your texts are left out. For them, give --texts or texts=True.")
    return {
        "title": report_tables.data_name(first, "test"),
        "test": first.metrics["test"],
        "comparison": comparison,
        "scores": list(map(report_tables.without_differences, comparison.tables())),
        "dots": charts.dot_plot(runs, registry),
        "variants": report_tables.variants(outcomes),
        "curves": charts.learning_curves(trained),
        "confusions": {name: report_tables.confusion(found) for name, found in runs.items()},
        "groups": groups,
        "graphs": _graphs(trained, registry),
        "recipes": report_tables.recipe_differences(trained),
        "run_details": report_tables.run_details(trained),
    }


def _graphs(rows: Mapping[str, Sequence[Run]], registry: Registry) -> dict[str, list[str]]:
    """Return each distinct causal graph, with the names of the rows that have it."""
    graphs: dict[str, list[str]] = {}
    for name, runs in rows.items():
        graphs.setdefault(causal_graph(runs[0].recipe, registry), []).append(name)
    return graphs


def _shows(run: Run, texts: bool | None, registry: Registry) -> bool:
    """Return whether to show a run's test texts: as asked, or else if they are public."""
    data = Data.model_validate(run.recipe["data"])
    public = [e.name for e in registry.entries("dataset") if e.distribution == "causalnlp-debias"]
    is_public = data.name in public and data.inherits("test")  # no file replaces its test set
    return is_public if texts is None else texts
