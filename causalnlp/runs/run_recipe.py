"""The entry point `causalnlp.run`."""

import logging
from collections.abc import Sequence
from pathlib import Path

from causalnlp.output.progress import Progress
from causalnlp.recipes.layers import Overrides, override_layer, with_fields, with_rows_of
from causalnlp.recipes.resolving import RecipeSource, load_recipe, recipe_name
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.registry import Registry
from causalnlp.runs.default_folders import default_root, run_folder
from causalnlp.runs.finished_run import Run

log = logging.getLogger(__name__)


def run(
    recipe: RecipeSource,
    overrides: Overrides | None = None,
    *,
    preset: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    overwrite: bool = False,
    registry: Registry | None = None,
    progress: bool = True,
    fields: str | Sequence[str] | None = None,
) -> Run:
    """Train a recipe, score it, and write a run folder.

    Args:
        recipe: A registered recipe's name, the path of a YAML file, or a dict of recipe keys.
        overrides: Recipe keys to change, as `{"train.epochs": 3}` or `["train.epochs=3"]`. In a
            mapping, `data.train`, `data.dev` and `data.test` also take a list of dicts, a DataFrame
            or a Hugging Face `Dataset`.
        preset: The name of a preset, such as `"small"`, which is applied before the overrides.
        out: The run's folder. The default is `runs/<data>/<recipe>/seed-<n>`, with the preset and a
            hash of any overrides added to the recipe's name.
        resume: Whether to continue a run that the folder holds, or return it if it is finished.
        overwrite: Whether to replace a run that the folder holds. With `resume` too, only a run of
            another recipe or other data is replaced.
        registry: The parts to use. The default has those of all installed plugins.
        progress: Whether to show progress on standard error.
        fields: The columns to classify, such as `["claim", "evidence"]`, which declare a task.

    Returns:
        The finished run, with its scores in `metrics`.

    Raises:
        UserError: If the recipe or the data is invalid, or if the folder holds a run that the flags
            allow neither to resume nor to replace.

    Example:
        ```python
        import causalnlp

        run = causalnlp.run("diner", {"data": "sample", "train.epochs": 1}, preset="small")
        print(run.metrics["test"]["accuracy"])
        run.load().predict(text="Tasty burgers, soggy fries", aspect="fries")
        ```
    """
    registry = registry or Registry()
    layer = with_rows_of(recipe, with_fields(override_layer(overrides), fields))
    resolved = load_recipe(recipe, layer, preset, registry)
    # Only now, so that a mistake in the recipe's own keys is told without waiting for torch.
    from causalnlp.devices.hardware import find_device
    from causalnlp.runs.execution import Execution
    from causalnlp.runs.plan import make_plan, recipe_splits

    if resume and out and (former := _former_start(Path(out).expanduser(), resolved, registry)):
        log.info("the run began from the weights that are now called %s.", former)
        resolved = load_recipe(recipe, layer | {"init": former}, preset, registry)
    find_device(resolved.device)
    splits = recipe_splits(resolved, registry, layer)
    plan = make_plan(recipe, preset, resolved, splits, registry)
    name = recipe_name(recipe, registry)
    folder = run_folder(
        default_root(resolved.data), name, preset, layer, resolved.seed, plan.hashes
    )
    execution = Execution(plan, registry, Progress(progress, name))
    done = execution.run(
        folder if out is None else Path(out).expanduser(), resume=resume, overwrite=overwrite
    )
    for warning in done.metrics["warnings"]:
        log.warning("%s", warning)
    return done


def _former_start(folder: Path, recipe: Recipe, registry: Registry) -> str | None:
    """Return the new name of a run's starting weights, if their old name now means other ones."""
    from causalnlp.runs.plan import start_hash
    from causalnlp.runs.workspace import stored_hashes

    shipped = registry.names("model")
    if recipe.init not in shipped or not (began := stored_hashes(folder, registry).get("init")):
        return None
    for name in dict.fromkeys([recipe.init, *shipped]):
        if start_hash(recipe.model_copy(update={"init": name}), registry) == began:
            return None if name == recipe.init else name
    return None
