"""`causalnlp.run`"""

from pathlib import Path

from causalnlp.data.splits import load_splits
from causalnlp.devices.hardware import find_device
from causalnlp.output.progress import Progress
from causalnlp.recipes.layers import Overrides, override_layer, rows_in_memory
from causalnlp.recipes.loading import load_recipe, recipe_name
from causalnlp.registration.registry import Registry
from causalnlp.runs.execution import Execution
from causalnlp.runs.folder import Run
from causalnlp.runs.places import default_root, run_folder
from causalnlp.runs.plan import make_plan


def run(
    recipe: str | Path,
    overrides: Overrides | None = None,
    *,
    preset: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    overwrite: bool = False,
    registry: Registry | None = None,
    progress: bool = True,
) -> Run:
    """Train a recipe, score it, and write a run folder.

    `recipe` is a name or a path, and `overrides` is `{"train.epochs": 3}` or `["train.epochs=3"]`.
    There, `data.train`, `data.dev` and `data.test` also take dicts, a DataFrame or a `Dataset`.
    If `out` already holds a run, `resume` goes on with it (or returns it, if it is finished), and
    `overwrite` replaces it. With both, only a run of another recipe or other data is replaced.
    """
    registry = registry or Registry()
    layer = override_layer(overrides)
    resolved = load_recipe(recipe, layer, preset, registry)
    find_device(resolved.device)
    splits = load_splits(resolved.data, resolved.task, registry, rows_in_memory(layer))
    plan = make_plan(recipe, preset, resolved, splits, registry)
    name = recipe_name(recipe, registry)
    folder = run_folder(default_root(resolved.data), name, preset, layer, resolved.seed)
    execution = Execution(plan, registry, Progress(progress, name))
    return execution.run(
        folder if out is None else Path(out).expanduser(), resume=resume, overwrite=overwrite
    )
