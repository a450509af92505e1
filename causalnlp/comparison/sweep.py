"""The entry point `causalnlp.sweep`, and its result."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path
from statistics import fmean
from typing import Any

from causalnlp.comparison.compare import check_counts
from causalnlp.comparison.comparison_table import Comparison
from causalnlp.comparison.missing_runs import Slot, Training, Wanted
from causalnlp.comparison.row_scores import mean_and_sd, summarise
from causalnlp.comparison.sweep_grid import point_name, points, split_axes
from causalnlp.comparison.table_formats import Cells, Table, format_score
from causalnlp.errors import UserError, did_you_mean
from causalnlp.evaluation.scores import HEADLINE, TITLES
from causalnlp.output.files import atomically
from causalnlp.recipes import yaml_text
from causalnlp.recipes.layers import (
    Overrides,
    override_layer,
    override_pairs,
    with_fields,
    with_rows_of,
)
from causalnlp.recipes.resolving import RecipeSource, load_recipe, recipe_name
from causalnlp.registration.registry import Registry
from causalnlp.runs.default_folders import sweep_root
from causalnlp.runs.finished_run import Run

BEST = "best.yaml"


@dataclass(frozen=True, repr=False)
class Sweep(Table):
    """Settings ranked on dev, and the winner's test scores, as `sweep` returns them."""

    rows: list[dict[str, Any]]
    """For each point, best first: `name`, `values`, `seeds`, `dev` (`mean` and `sd` by score) and
    `runs`. One that could not be trained comes last, with an `error`."""
    by: str
    """The dev score by which the rows are ranked."""
    recipe: Path
    """The file that holds the winner's recipe."""
    test: Comparison | None
    """The winner's test scores, or None if there is no test set."""

    @property
    def winner(self) -> dict[str, Any]:
        """The first row."""
        return self.rows[0]

    def to_dict(self) -> dict[str, Any]:
        """Convert the sweep to what `sweep --json` prints.

        Returns:
            A dict with the keys `by`, `rows`, `winner` (its name), `recipe` and `test`.
        """
        return {
            "by": self.by,
            "rows": self.rows,
            "winner": self.winner["name"],
            "recipe": str(self.recipe),
            "test": self.test and self.test.rows[0],
        }

    def tables(self) -> list[Cells]:
        """Format the tables as text.

        Returns:
            The ranking on dev, and then the winner's tables on test.
        """
        names = list(self.winner["dev"])
        ranking = [["dev", "seeds", *(TITLES.get(name, name) for name in names)]]
        for row in self.rows:
            scores = (format_score(row["dev"].get(name)) for name in names)
            ranking.append([row["name"], str(len(row["seeds"])), *scores])
        tested = self.test.tables() if self.test else []
        for header, *_ in tested:
            header[0] = header[0].replace("model", "test")
        return [ranking, *tested]

    def footnotes(self) -> list[str]:
        """Collect the notes that belong under the tables.

        Returns:
            How the rows are ranked, where the winner's recipe is, its warnings, and why any failed.
        """
        several = len(self.winner["seeds"]) > 1
        spread = "mean ± standard deviation over seeds" if several else "one seed, so by luck too"
        return [
            f"Ranked by {TITLES.get(self.by, self.by)} on dev; {spread}.",
            f"The winner's recipe is in {self.recipe}",
            *(self.test.warnings if self.test else ()),
            *(f"{row['name']} failed: {row['error']}" for row in self.rows if "error" in row),
        ]

    def _records(self) -> list[dict[str, Any]]:
        records = []
        for row in self.rows:
            record = {"model": row["name"], **row["values"], "seeds": len(row["seeds"])}
            for name in self.winner["dev"]:
                score = row["dev"].get(name) or {}
                record |= {f"dev_{name}": score.get("mean"), f"dev_{name}_sd": score.get("sd")}
            records.append(record)
        return records


def sweep(
    recipe: RecipeSource,
    overrides: Overrides | None = None,
    *,
    fields: str | Sequence[str] | None = None,
    preset: str | None = None,
    seeds: int = 1,
    trials: int | None = None,
    by: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    ray: str | None = None,
    registry: Registry | None = None,
    progress: bool = True,
) -> Sweep:
    """Train a recipe under several settings, and rank them on dev. Calling it again resumes.

    Args:
        recipe: A registered recipe's name, the path of a YAML file, or a dict of recipe keys.
        overrides: Recipe keys to change. A list gives the values to try, as in
            `{"train.lr": [2e-5, 5e-5]}`. A key that takes a list is swept by a list of lists.
        fields: The text columns of your own task, as `task.fields` names them.
        preset: The name of a preset, such as `"small"`, which is applied before the overrides.
        seeds: How many consecutive seeds to train each point with.
        trials: Train only this many random points of the grid.
        by: The dev score to rank by: `accuracy`, `macro_f1`, `ars`, `worst_slice` or a plugin's
            metric. The default is `train.select`, or else `worst_slice` if dev has slices, `ars`
            if it has groups, and otherwise `accuracy`.
        out: The folder for the runs and for `best.yaml`. The default is in `runs/<data>`.
        overwrite: Whether to replace a run in `out` whose recipe or data has since changed.
        jobs: How many runs to train at once, each with its own GPU or its share of the cores.
        ray: The address of a Ray cluster to train on, or `"local"` to start one.
        registry: The parts to use. The default has those of all installed plugins.
        progress: Whether to show progress on standard error.

    Returns:
        The ranking, the winner's test scores, and the path of its recipe.

    Raises:
        UserError: If a point is invalid, if there is no dev data, or if no point could be trained.

    Example:
        ```python
        import causalnlp

        found = causalnlp.sweep("bert", {"train.lr": [5e-5, 1e-4]}, preset="small", seeds=3)
        print(found.winner["values"], found.recipe)
        ```
    """
    registry = registry or Registry()
    check_counts(seeds=seeds, trials=trials, jobs=jobs)
    overrides = dict(override_pairs(overrides))
    if fields:
        overrides["task"] = with_fields(override_layer(overrides), fields)["task"]
    fixed, axes = split_axes(recipe, overrides, preset, registry)
    name = recipe_name(recipe, registry)
    values = {point_name(point, axes): point for point in points(axes, trials)}
    wanted = {
        row: Wanted(recipe, with_rows_of(recipe, override_layer(fixed | point)), name)
        for row, point in values.items()
    }
    first = load_recipe(recipe, next(iter(wanted.values())).overrides, preset, registry)
    root = sweep_root(first.data, name) if out is None else Path(out).expanduser()
    training = Training(
        preset=preset,
        seeds=seeds,
        root=root,
        overwrite=overwrite,
        registry=registry,
        progress=progress,
        jobs=jobs,
        ray=ray,
    )
    slots = training.slots(wanted)
    by = _ranking_score(by, slots, registry)
    runs, failed = training.train(slots, keep_going=True)
    if not runs:
        raise UserError(f"no point could be trained: {next(iter(failed.values()))}")
    rows = [_row(row, values[row], found, by) for row, found in runs.items()]
    rows.sort(key=lambda row: _rank(row, runs[row["name"]], by))
    rows += [_row(row, values[row], [], by) | {"error": error} for row, error in failed.items()]
    winner = rows[0]["name"]
    with atomically(root / BEST) as file:
        file.write_text(yaml_text.dump(runs[winner][0].recipe), "utf-8")
    is_tested = runs[winner][0].metrics["test"] is not None
    test = summarise({winner: runs[winner]}, winner) if is_tested else None
    return Sweep(rows, by, root / BEST, test)


def _ranking_score(asked: str | None, slots: Sequence[Slot], registry: Registry) -> str:
    """Return the score to rank by, or raise `UserError` if the dev rows cannot give it."""
    if not all(slot.splits.dev or slot.splits.folds for slot in slots):
        raise UserError("a sweep ranks on dev data: give a file as data.dev, or set data.folds.")
    rows = slots[0].splits.dev or slots[0].splits.train
    if len({slot.splits.hashes["dev"] for slot in slots}) > 1:
        raise UserError("the points have different dev rows, so they cannot be ranked.")
    grouped, sliced = any(e.group is not None for e in rows), any(e.slices for e in rows)
    built_in = ["worst_slice"] * sliced + ["ars"] * grouped + ["accuracy", "macro_f1"]
    possible = built_in + registry.names("metric")
    if asked is not None and asked not in possible:
        raise UserError(f"these dev rows have no score '{asked}'. {did_you_mean(asked, possible)}")
    select = slots[0].recipe.train.select
    return asked or (select if select in possible else built_in[0])


def _rank(row: dict[str, Any], runs: Sequence[Run], by: str) -> tuple[Any, ...]:
    """Order by the dev score, and ties by accuracy, macro-F1, the dev loss and last the name."""
    scores = (-row["dev"][score]["mean"] for score in (by, "accuracy", "macro_f1"))
    kept = [
        e for r in runs for e in r.metrics["history"] if e["epoch"] == r.metrics["selected_epoch"]
    ]
    losses = [epoch["dev"]["loss"] for epoch in kept if epoch["dev"]]
    return *scores, fmean(losses or [inf]), row["name"]


def _row(name: str, values: dict[str, Any], runs: Sequence[Run], by: str) -> dict[str, Any]:
    dev = {}
    for score in dict.fromkeys([by, *HEADLINE, "worst_slice"]) if runs else ():
        own = [run.metrics["dev"].get(score) for run in runs]
        if summary := mean_and_sd([s["accuracy"] if isinstance(s, dict) else s for s in own]):
            dev[score] = summary
        elif score == by:
            raise UserError(f"the runs of {name} have no dev score '{by}'. Rank with another --by.")
    return {
        "name": name,
        "values": values,
        "seeds": [run.recipe["seed"] for run in runs],
        "dev": dev,
        "runs": [str(run.folder) for run in runs],
    }
