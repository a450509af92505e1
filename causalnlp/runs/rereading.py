"""Reading a finished run's data again, where it is still at hand. Nothing here needs torch."""

from collections.abc import Sequence
from pathlib import Path

from causalnlp.data.data_options import SPLITS
from causalnlp.data.downloads import no_downloads
from causalnlp.data.example import Example
from causalnlp.data.splits import load_splits
from causalnlp.errors import UserError
from causalnlp.output.progress import without_warnings
from causalnlp.recipes.schema import Recipe
from causalnlp.registration.components import validate
from causalnlp.registration.registry import Registry
from causalnlp.runs.finished_run import Run


def scored_examples(run: Run, split: str, registry: Registry) -> Sequence[Example]:
    """Return the rows of `test` or `dev`, or raise `UserError` if they are gone or have changed."""
    recipe = validate(Recipe, run.recipe)
    data = recipe.data.model_copy(update={"tests": {}, "pool": {}})
    for file in filter(None, (getattr(data, name) for name in SPLITS)):
        if not Path(file).expanduser().exists():  # or it would be looked for on the Hub
            raise UserError(f"{Path(file).name} is not where the run found it.")
    with no_downloads(), without_warnings():
        splits = load_splits(data, recipe.task, registry, known_labels=run.metrics["labels"])
    if splits.hashes[split] != run.metrics["data_hashes"][split]:
        raise UserError(f"the {split} data has changed since the run.")
    return getattr(splits, split) or splits.train  # the out-of-fold rows stand for a dev set
