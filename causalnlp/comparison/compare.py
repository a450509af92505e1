"""The entry point `causalnlp.compare`. It needs no torch if every row is a run folder."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from causalnlp.comparison.summary import summarise
from causalnlp.comparison.table import Comparison
from causalnlp.errors import UserError, suggest
from causalnlp.output.layout import is_finished
from causalnlp.recipes.layers import Overrides, override_layer
from causalnlp.recipes.loading import recipe_name
from causalnlp.registration.registry import Registry
from causalnlp.runs.folder import Run


def compare(
    rows: Sequence[str | Path | Run],
    overrides: Overrides | None = None,
    *,
    preset: str | None = None,
    seeds: int = 1,
    out: str | Path | None = None,
    reference: str | None = None,
    overwrite: bool = False,
    registry: Registry | None = None,
    progress: bool = True,
) -> Comparison:
    """Compare the test scores of recipes and finished runs, training the runs that are missing.

    Every recipe gets the same preset, overrides and seeds.

    Args:
        rows: The models to compare. Each is a recipe's name or path, a `Run`, a run's folder, or a
            folder of `seed-N` runs.
        overrides: Recipe keys to change, as `{"train.epochs": 3}` or `["train.epochs=3"]`.
        preset: The name of a preset, such as `"small"`, which is applied before the overrides.
        seeds: How many consecutive seeds to train each recipe with, from the first recipe's `seed`.
        out: The folder under which runs are written and looked for. The default is `runs/<data>`.
        reference: The row that differences are measured from. The default is the last.
        overwrite: Whether to replace a run in `out` whose recipe or data has since changed.
        registry: The parts to use. The default has those of all installed plugins.
        progress: Whether to show progress on standard error.

    Returns:
        The table, with each row's mean scores and its paired difference from the reference.

    Raises:
        UserError: If a row is invalid or has no test data, or if the reference is not a row.

    Example:
        ```python
        import causalnlp

        table = causalnlp.compare(["diner", "bert"], {"data": "laptop"}, preset="small", seeds=3)
        print(table.to_markdown())
        ```
    """
    registry = registry or Registry()
    if isinstance(rows, str | Path) or not rows:
        raise UserError("compare takes a list of recipes or run folders.")
    if seeds < 1:
        raise UserError(f"seeds must be at least 1, not {seeds}.")
    sources = _name_rows([row.folder if isinstance(row, Run) else row for row in rows], registry)
    given = {str(source): name for name, source in sources.items()}
    reference = list(sources)[-1] if reference is None else given.get(reference, reference)
    if reference not in sources:
        raise UserError(f"the reference '{reference}' is not a row. {suggest(reference, sources)}")
    runs = {name: _open_runs(Path(s)) for name, s in sources.items() if _is_folder(s, registry)}
    for name, found in runs.items():
        if any(run.metrics["test"] is None for run in found):
            raise UserError(f"{sources[name]} was scored on no test set, so it cannot be compared.")
    layer = override_layer(overrides)
    if recipes := {name: source for name, source in sources.items() if name not in runs}:
        from causalnlp.comparison.missing import train_missing

        finished = [run for found in runs.values() for run in found]
        root = None if out is None else Path(out).expanduser()
        runs |= train_missing(
            recipes, layer, preset, seeds, root, finished, overwrite, registry, progress
        )
    elif layer or preset or seeds > 1:
        raise UserError("every row is a finished run: no preset, override or seeds can apply.")
    return summarise({name: runs[name] for name in sources}, reference, registry)


def _is_folder(source: str | Path, registry: Registry) -> bool:
    if source in registry.names("recipe"):
        return False
    path = Path(source).expanduser()
    return path.is_dir() or (len(path.parts) > 1 and not path.suffix and not path.exists())


def _open_runs(folder: Path) -> list[Run]:
    folder = folder.expanduser()
    inside = [] if is_finished(folder) else [p for p in folder.glob("seed-*") if p.is_dir()]
    return sorted(map(Run.open, inside or [folder]), key=lambda run: run.recipe["seed"])


def _name_rows(sources: Sequence[str | Path], registry: Registry) -> dict[str, str | Path]:
    """Key each row by its short name or, if two share that name, by its path as it was given."""

    def short(source: str | Path) -> str:
        if not _is_folder(source, registry):
            return recipe_name(source, registry)
        folder = Path(source).expanduser().resolve()
        return folder.parent.name if folder.name.startswith("seed-") else folder.name

    counts = Counter(map(short, sources))
    named: dict[str, str | Path] = {}
    for source in sources:
        name = short(source) if counts[short(source)] == 1 else str(source)
        if name in named:
            raise UserError(f"{source} is given twice.")
        named[name] = source
    return named
