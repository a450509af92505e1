"""The entry point `causalnlp.compare`. It needs no torch if every row is a finished run."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from causalnlp.comparison.bare_models import in_one_spelling, scored_model
from causalnlp.comparison.comparison_table import Comparison
from causalnlp.comparison.rescoring import needs_training, rescored, without_bare_models
from causalnlp.comparison.row_scores import summarise
from causalnlp.data.slice_columns import slice_columns
from causalnlp.errors import UserError, did_you_mean
from causalnlp.output.layout import is_finished
from causalnlp.output.progress import Progress
from causalnlp.recipes.layers import Overrides, override_layer, with_fields, with_rows_of
from causalnlp.recipes.model_names import holds_any_model, is_model_name, named_folder
from causalnlp.recipes.resolving import RecipeSource, recipe_name
from causalnlp.registration.registry import Registry
from causalnlp.runs.finished_run import Run

if TYPE_CHECKING:
    from causalnlp.inference.load_classifier import AnyModel


def compare(
    rows: "Sequence[RecipeSource | Run | AnyModel]",
    overrides: Overrides | None = None,
    *,
    preset: str | None = None,
    seeds: int = 1,
    out: str | Path | None = None,
    reference: str | None = None,
    overwrite: bool = False,
    registry: Registry | None = None,
    progress: bool = True,
    slices: str | Sequence[str] = (),
    jobs: int | None = None,
    ray: str | None = None,
    fields: str | Sequence[str] | None = None,
) -> Comparison:
    """Compare the test scores of recipes and finished runs, training the runs that are missing.

    Every recipe gets the same preset, overrides and seeds.

    Args:
        rows: The models to compare. Each is a recipe (a name, a path or a dict), a `Run`, a run's
            folder, a folder of `seed-N` runs, or a model that `load` takes or has returned. Such a
            model is scored on `data.test`, or else on the test set that `data` names.
        overrides: Recipe keys to change, as `{"train.epochs": 3}` or `["train.epochs=3"]`. Finished
            runs take `data.test`, `data.tests` and `data.slices`, and are scored on those.
        preset: The name of a preset, such as `"small"`, which is applied before the overrides.
        seeds: How many consecutive seeds to train each recipe with, from the first recipe's `seed`.
        out: The folder under which runs are written and looked for. The default is `runs/<data>`.
        reference: The row that differences are measured from. The default is the last.
        overwrite: Whether to replace a run in `out` whose recipe or data has since changed.
        registry: The parts to use. The default has those of all installed plugins.
        progress: Whether to show progress on standard error.
        slices: Columns to break the scores down by, as `data.slices` does.
        jobs: How many runs to train at once, each with its own GPU or its share of the cores.
        ray: The address of a Ray cluster to train on, or `"local"` to start one.
        fields: The columns that hold the texts, in order. By default, they are found in the data.

    Returns:
        The table, with each row's mean scores and its paired difference from the reference. If
        a row has no test set, the scores are those on dev.

    Raises:
        UserError: If a row is invalid or has no scores, or if the reference is not a row.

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
    check_counts(seeds=seeds, jobs=jobs)
    sources = _name_rows([row.folder if isinstance(row, Run) else row for row in rows], registry)
    given = {str(source): name for name, source in sources.items() if not _is_object(source)}
    reference = list(sources)[-1] if reference is None else given.get(reference, reference)
    if reference not in sources:
        raise UserError(
            f"the reference '{reference}' is not a row. {did_you_mean(reference, sources)}"
        )
    layer = with_fields(override_layer(overrides), fields)
    if columns := slice_columns(slices):
        layer["data"] = (layer.get("data") or {}) | {"slices": columns}
    folders = {
        name: named_folder(folder, registry)
        for name, source in sources.items()
        if (folder := _folder(source, registry))
    }
    models = {name: source for name, source in sources.items() if _is_object(source)}
    recipes = {name: source for name, source in sources.items() if name not in folders | models}
    models |= {name: sources[name] for name, folder in folders.items() if holds_any_model(folder)}
    only_models = folders.keys() <= models.keys()
    if not recipes and (needs_training(layer, only_models=only_models) or preset or seeds > 1):
        raise UserError(
            "every row is a finished run: no preset or seeds can apply, and of the overrides only "
            "data.test, data.tests and data.slices."
        )
    runs: dict[str, list[Run]] = {}
    registries = {row.folder: row.registry for row in rows if isinstance(row, Run)}
    for name, folder in folders.items():
        own, shown = registries.get(folder) or registry, Progress(progress, name)
        if name not in models:
            runs[name] = [
                rescored(run, layer, own, shown, lenient=bool(recipes))
                for run in _open_runs(folder, own)
            ]
            if not all(run.metrics["test"] or run.metrics["dev"] for run in runs[name]):
                raise UserError(f"{folder} was scored on no test set. Give one as data.test=FILE.")
    beside = next((found[0] for found in runs.values()), None)
    for name, model in models.items():
        runs[name] = [scored_model(model, layer, beside, registry, Progress(progress, name))]
    if recipes:
        from causalnlp.comparison.missing_runs import Training, Wanted

        training = Training(
            preset=preset,
            seeds=seeds,
            root=None if out is None else Path(out).expanduser(),
            overwrite=overwrite,
            registry=registry,
            progress=progress,
            jobs=jobs,
            ray=ray,
        )
        wanted = {name: Wanted(s, with_rows_of(s, layer), name) for name, s in recipes.items()}
        finished = [run for found in without_bare_models(runs).values() for run in found]
        runs |= training.train(training.slots(wanted), finished)[0]
    return summarise(in_one_spelling({name: runs[name] for name in sources}), reference)


def check_counts(**counts: int | None) -> None:
    """Raise `UserError` if one of the named arguments is below 1."""
    for name, count in counts.items():
        if count is not None and count < 1:
            raise UserError(f"{name} must be at least 1, not {count}.")


def _is_object(source: object) -> bool:
    """Return whether a row is a model in memory, such as a function."""
    return not isinstance(source, str | os.PathLike | Mapping)


def _folder(source: Any, registry: Registry) -> Path | None:
    """Return the folder or the model's name that a row gives, or None if it names a recipe."""
    if isinstance(source, Mapping) or _is_object(source) or source in registry.names("recipe"):
        return None
    path = Path(source).expanduser()
    is_folder = path.is_dir() or (len(path.parts) > 1 and not path.suffix and not path.exists())
    is_model = is_model_name(source, registry) and path.suffix not in (".yaml", ".yml")
    return path if is_folder or is_model else None


def _open_runs(folder: Path, registry: Registry) -> list[Run]:
    inside = [] if is_finished(folder) else [p for p in folder.glob("seed-*") if p.is_dir()]
    runs = [Run.open(each, registry) for each in inside or [folder]]
    return sorted(runs, key=lambda run: run.recipe["seed"])


def _name_rows(sources: Sequence[Any], registry: Registry) -> dict[str, Any]:
    """Key each row by its short name or, if two share that name, by its path or its number."""

    def short(source: Any) -> str:
        if _is_object(source):
            from causalnlp.inference.function_classifier import name_of

            return name_of(source)
        if (folder := _folder(source, registry)) is None:
            return recipe_name(source, registry)
        if is_model_name(folder, registry):
            return str(source)
        folder = folder.resolve()
        return folder.parent.name if folder.name.startswith("seed-") else folder.name

    counts = Counter(map(short, sources))
    named: dict[str, Any] = {}
    for number, source in enumerate(sources, 1):
        if counts[name := short(source)] > 1:
            name = f"{name} (row {number})" if _is_object(source) else str(source)
        if name in named:
            raise UserError(f"{source} is given twice.")
        named[name] = source
    return named
