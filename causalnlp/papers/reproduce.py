"""The entry point `causalnlp.reproduce`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from causalnlp.comparison.compare import check_counts
from causalnlp.comparison.missing_runs import Slot, Training, Wanted
from causalnlp.errors import UserError, did_you_mean
from causalnlp.output.progress import Progress, without_warnings
from causalnlp.papers.duration import time_to_train
from causalnlp.papers.paper_file import Paper, PaperTable, read_paper
from causalnlp.papers.reproduction import Reproduction, Runs
from causalnlp.recipes.layers import Overrides, override_layer
from causalnlp.recipes.resolving import load_recipe
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.registry import Registry
from causalnlp.runs.finished_run import Run, runs_in
from causalnlp.runs.identity import differences, dotted, recipe_as_run
from causalnlp.runs.plugin_code import changed_code, code_hashes

_Key = tuple[str, str]  # a recipe and a dataset


def reproduce(
    paper: str,
    table: str | int | None = None,
    overrides: Overrides | None = None,
    *,
    results: str | Path | None = None,
    preset: str | None = None,
    seeds: int = 1,
    out: str | Path | None = None,
    overwrite: bool = False,
    registry: Registry | None = None,
    progress: bool = True,
    jobs: int | None = None,
    ray: str | None = None,
) -> Reproduction:
    """Fill a paper's tables with our scores, training the runs that are missing.

    Args:
        paper: The name of a registered paper, such as `"diner"`.
        table: The number of one table. The default is every table that has a run.
        overrides: Recipe keys to change in every row. `data=NAME` leaves out the other datasets.
        results: A folder of finished runs to read, at any depth. Nothing is then trained.
        preset: The name of a preset, which is applied before the overrides.
        seeds: How many seeds to train each row with.
        out: The folder that holds a folder of runs for each dataset. The default is `runs`.
        overwrite: Whether to replace a run in `out` whose recipe or data has since changed.
        registry: The parts to use. The default has those of all installed plugins.
        progress: Whether to show progress, and first the expected time, on standard error.
        jobs: How many runs to train at once.
        ray: The address of a Ray cluster to train on, or `"local"` to start one.

    Returns:
        The tables. A row that cannot be trained here is marked, and a note gives the reason.

    Raises:
        UserError: If the paper or the table is unknown, or if no row has a run.

    Example:
        ```python
        import causalnlp

        print(causalnlp.reproduce("diner", 1, results="results").to_latex())
        ```
    """
    registry, layer = registry or Registry(), override_layer(overrides)
    check_counts(seeds=seeds, jobs=jobs)
    whole = _with_table(read_paper(paper, registry), table)
    data = layer.get("data") or {}
    keys = dict.fromkeys(key for each in whole.tables.values() for key in _keys(each))
    wanted = {
        (recipe, name): Wanted(recipe, layer | {"data": data | {"name": name}}, recipe)
        for recipe, name in keys
        if data.get("name", name) == name
    }
    if not wanted:
        raise UserError(f"the paper has no run on '{data.get('name')}'.")
    recipes = {k: load_recipe(w.source, w.overrides, preset, registry) for k, w in wanted.items()}
    if results is not None:
        if seeds > 1 or out or overwrite or jobs or ray:
            raise UserError("--from trains nothing, so it takes none of the options for training.")
        runs, notes = _stored(Path(results).expanduser(), recipes, registry), list[str]()
    else:
        training = Training(
            preset=preset,
            seeds=seeds,
            root=None,
            overwrite=overwrite,
            registry=registry,
            progress=progress,
            jobs=jobs,
            ray=ray,
        )
        runs, notes = _trained(wanted, training, None if out is None else Path(out).expanduser())
    shown = {n: each for n, each in whole.tables.items() if any(map(runs.get, _keys(each)))}
    if not shown:
        raise UserError(notes[0] if notes else f"{results} has no run of these tables' recipes.")
    changes = [f"{key}={value}" for key, value in dotted(layer).items() if _changes_method(key)]
    if changes := [f"the preset {preset}"] * bool(preset) + changes:
        notes.insert(0, f"Our runs have {', '.join(changes)}, and the paper's do not.")
    notes += _notes_on_runs(runs, recipes, registry)
    notes += [f"Table {number} has no run." for number in whole.tables if number not in shown]
    return Reproduction(whole.model_copy(update={"tables": shown}), runs, notes)


def _with_table(paper: Paper, table: str | int | None) -> Paper:
    if table is None:
        return paper
    if (number := str(table)) not in paper.tables:
        raise UserError(f"the paper has no table '{number}'. {did_you_mean(number, paper.tables)}")
    return paper.model_copy(update={"tables": {number: paper.tables[number]}})


def _keys(table: PaperTable) -> list[_Key]:
    return [(r.recipe, data) for r in table.rows if r.recipe for _, data, _ in table.cells(r)]


def _title(key: _Key) -> str:
    return "{} on {}".format(*key)


def _changes_method(key: str) -> bool:
    return not key.startswith(("data.name", "data.tests", "device", "seed", "train.precision"))


def _stored(folder: Path, recipes: Mapping[_Key, Recipe], registry: Registry) -> Runs:
    """Find each recipe's runs by what they hold, whatever their folders are called."""
    found = [run for run in runs_in(folder, registry) if run.metrics["test"]]
    by_seed = {
        key: {run.recipe["seed"]: run for run in reversed(found) if _is_of(run, recipe, registry)}
        for key, recipe in recipes.items()
    }
    return {key: [runs[seed] for seed in sorted(runs)] for key, runs in by_seed.items()}


def _is_of(run: Run, recipe: Recipe, registry: Registry) -> bool:
    """Tell whether a run is of a recipe, with any seed and, unless it names one, any precision."""
    stored, wanted = recipe_as_run(run), recipe.to_dict()
    if _data(stored) != _data(wanted) or stored["backbone"] != wanted["backbone"]:
        return False
    stored["seed"] = recipe.seed
    if recipe.train.precision == "auto":
        stored["train"]["precision"] = "auto"
    return not differences(stored, {}, recipe, {}, registry)


def _data(recipe: Mapping[str, Any]) -> dict[str, Any]:
    """Return a recipe's `data` without the further test sets, which change no score."""
    data = recipe["data"]
    return (
        {"name": data} if isinstance(data, str) else {k: data[k] for k in data.keys() - {"tests"}}
    )


def _trained(
    wanted: Mapping[_Key, Wanted], training: Training, out: Path | None
) -> tuple[Runs, list[str]]:
    """Return each row's runs, and a note on each row that could not be trained."""
    slots: list[Slot] = []
    refused, read = {}, set[str]()
    for key, row in wanted.items():
        try:
            with without_warnings() if key[1] in read else nullcontext():  # of the same data
                slots += replace(training, root=out and out / key[1]).slots({_title(key): row})
            read.add(key[1])
        except UserError as error:
            refused[_title(key)] = str(error)
    progress = Progress(training.progress)
    for title, reason in refused.items():
        progress.say(f"{title} is left out: {reason}")
    if training.progress and (plans := [slot.plan for slot in slots if slot.plan]):
        time = "" if training.ray else f", in {time_to_train(plans, training.registry)}"
        progress.say(f"{len(plans)} of {len(slots)} runs are still to be trained{time}.")
    runs, failed = training.train(slots, keep_going=True)
    notes = [f"{title} was not run: {reason}" for title, reason in (refused | failed).items()]
    return {key: runs.get(_title(key), []) for key in wanted}, notes


def _notes_on_runs(runs: Runs, recipes: Mapping[_Key, Recipe], registry: Registry) -> Iterator[str]:
    """Yield what keeps the rows from being alike: their precision, and code that has changed."""

    def in_bfloat16(found: Sequence[Run]) -> list[bool]:
        return [run.metrics["device"]["precision"] == "bf16" for run in found]

    if len({each for found in runs.values() for each in in_bfloat16(found)}) > 1:
        names = ", ".join(_title(key) for key, found in runs.items() if any(in_bfloat16(found)))
        yield f"The runs were trained in float32, except for some or all of those of {names}."
    for key, found in runs.items():
        today = code_hashes(recipes[key], registry) if found else {}
        if parts := {part for run in found for part in changed_code(run.metrics["code"], today)}:
            yield f"{_title(key)} was trained with other code of the {', '.join(sorted(parts))}."
