"""Training the runs that a comparison or a sweep lacks. All are checked before the first starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from causalnlp.comparison.workers.job import Job
from causalnlp.comparison.workers.scheduling import run_jobs
from causalnlp.data.splits import Splits
from causalnlp.devices.hardware import find_device
from causalnlp.errors import UserError
from causalnlp.output.progress import Progress
from causalnlp.recipes.layers import Layer
from causalnlp.recipes.resolving import RecipeSource, load_recipe
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.registry import Registry
from causalnlp.runs.default_folders import default_root, run_folder
from causalnlp.runs.finished_run import Run
from causalnlp.runs.plan import (
    Plan,
    finds_mentions,
    input_hashes,
    make_plan,
    recipe_splits,
    start_hash,
)
from causalnlp.runs.scorer import Scorer
from causalnlp.runs.workspace import Workspace


class Wanted(NamedTuple):
    """A row to train."""

    source: RecipeSource
    overrides: Layer
    folder_name: str


class Slot(NamedTuple):
    """One seed of a row, and where its run belongs."""

    row: str
    recipe: Recipe
    splits: Splits
    folder: Path
    plan: Plan | None
    """None if the run is finished."""


@dataclass(frozen=True, kw_only=True)
class Training:
    """The settings that all rows share."""

    preset: str | None
    seeds: int
    root: Path | None
    overwrite: bool
    registry: Registry
    progress: bool
    jobs: int | None
    ray: str | None

    def slots(self, rows: Mapping[str, Wanted]) -> list[Slot]:
        """Check each row against its data and its folder, and return its seeds' slots."""
        registry, preset, slots = self.registry, self.preset, []
        recipes = {k: load_recipe(r.source, r.overrides, preset, registry) for k, r in rows.items()}
        first_seed = next(iter(recipes.values())).seed
        data: dict[tuple[str, bool], Splits] = {}
        for name, recipe in recipes.items():
            source, overrides, folder_name = rows[name]
            if self.ray is None:
                find_device(recipe.device)
            written = recipe.model_dump_json(include={"task", "data", "init"})
            if (key := (written, finds_mentions(recipe, registry))) not in data:
                data[key] = recipe_splits(recipe, registry, overrides)
            splits, root = data[key], self.root or default_root(recipe.data)
            if not (splits.test or splits.dev or splits.folds):
                raise UserError(f"{name} has no test or dev data: give a file as data.test.")
            hashes = input_hashes(splits, start_hash(recipe, registry))
            for seed in range(first_seed, first_seed + self.seeds):
                own, plan = recipe.model_copy(update={"seed": seed}), None
                folder = run_folder(root, folder_name, preset, overrides, seed, hashes)
                workspace = Workspace(folder, own, hashes, registry)
                need = workspace.check(resume=True, overwrite=self.overwrite, same_code=True)
                if need != "nothing":
                    plan = make_plan(source, preset, own, splits, registry)
                slots.append(Slot(name, own, splits, folder, plan))
        return slots

    def train(
        self, slots: Sequence[Slot], others: Sequence[Run] = (), *, keep_going: bool = False
    ) -> tuple[dict[str, list[Run]], dict[str, str]]:
        """Train the unfinished slots. Return each row's runs, and the errors of rows that failed.

        `others` are further runs that may serve as stages.
        """
        finished = [run.folder for run in others] + [s.folder for s in slots if s.plan is None]
        # Within a seed, plain rows go first, since they may serve as another row's stage.
        missing = sorted(
            ((slot, slot.plan) for slot in slots if slot.plan),
            key=lambda pair: (pair[0].recipe.seed, bool(pair[1].stages)),
        )
        jobs = []
        for number, (slot, plan) in enumerate(missing, 1):
            title = f"[{number}/{len(missing)}] {slot.row}, seed {slot.recipe.seed}"
            progress = Progress(self.progress, title)
            jobs.append(Job(plan, slot.folder, self.overwrite, self.registry, progress, finished))
        errors = run_jobs(jobs, self.jobs, self.ray, keep_going=keep_going)
        failed = {slot.row: str(errors[slot.folder]) for slot in slots if slot.folder in errors}
        runs: dict[str, list[Run]] = {}
        for slot in (slot for slot in slots if slot.row not in failed):
            run = Run.open(slot.folder, self.registry)
            if slot.plan is None and slot.splits.tests:
                device = "auto" if self.ray else slot.recipe.device
                scorer = Scorer(run, device, self.registry, Progress(self.progress, slot.row))
                run = scorer.add(slot.splits.tests)
            runs.setdefault(slot.row, []).append(run)
        return runs, failed
