"""Training the runs that a comparison lacks. All are checked before the first starts."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from causalnlp.data.splits import Splits
from causalnlp.devices.hardware import find_device
from causalnlp.errors import UserError
from causalnlp.output.progress import Progress
from causalnlp.recipes.layers import Layer
from causalnlp.recipes.loading import load_recipe
from causalnlp.registration.registry import Registry
from causalnlp.runs.execution import Execution
from causalnlp.runs.folder import Run
from causalnlp.runs.places import default_root, run_folder
from causalnlp.runs.plan import Plan, make_plan, recipe_splits
from causalnlp.runs.workspace import Workspace


def train_missing(
    sources: Mapping[str, str | Path],
    overrides: Layer,
    preset: str | None,
    seeds: int,
    root: Path | None,
    finished: Sequence[Run],
    overwrite: bool,
    registry: Registry,
    progress: bool,
) -> dict[str, list[Run]]:
    """Train the runs that are not yet finished, and return each row's runs sorted by seed."""
    recipes = {name: load_recipe(s, overrides, preset, registry) for name, s in sources.items()}
    first_seed = next(iter(recipes.values())).seed
    data: dict[str, Splits] = {}
    done, runs = list(finished), {name: list[Run]() for name in recipes}
    jobs: list[tuple[str, Plan, Path]] = []
    for seed in range(first_seed, first_seed + seeds):
        for name, recipe in recipes.items():
            recipe = recipe.model_copy(update={"seed": seed})
            find_device(recipe.device)
            key = recipe.model_dump_json(include={"task", "data", "interventions"})
            if key not in data:
                data[key] = recipe_splits(recipe, registry, overrides)
            splits = data[key]
            if not splits.test:
                raise UserError(f"{name} has no test data to compare on: give a file as data.test.")
            folder = run_folder(root or default_root(recipe.data), name, preset, overrides, seed)
            workspace = Workspace(folder, recipe, splits.hashes, registry)
            if workspace.check(resume=True, overwrite=overwrite) == "nothing":
                runs[name].append(Run.open(folder))
                done.append(runs[name][-1])
            else:
                jobs.append(
                    (name, make_plan(sources[name], preset, recipe, splits, registry), folder)
                )
    # Within a seed, plain rows go first, since they may serve as another row's stage.
    jobs.sort(key=lambda job: (job[1].recipe.seed, bool(job[1].stages)))
    for number, (name, plan, folder) in enumerate(jobs, 1):
        title = f"[{number}/{len(jobs)}] {name}, seed {plan.recipe.seed}"
        execution = Execution(plan, registry, Progress(progress, title), done)
        runs[name].append(execution.run(folder, resume=True, overwrite=overwrite))
        done.append(runs[name][-1])
    return {name: sorted(found, key=lambda run: run.recipe["seed"]) for name, found in runs.items()}
