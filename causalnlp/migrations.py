"""Opening the files that runs, models and exports store, in the form that they have today.

A migration is a named function that changes the content of one kind of file in memory, and leaves
content alone that does not need it. Opening a file applies all migrations of its kind, so no other
code has to know an older form. The file itself is never rewritten. Nothing here needs torch.
"""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal

from causalnlp.errors import UserError
from causalnlp.output.files import read_versioned
from causalnlp.registration.registry import Registry

FORMAT_VERSION = 1

Kind = Literal["recipe", "metrics", "run", "plan", "model", "export"]
"""`recipe.yaml`, `metrics.json`, those metrics with the `recipe` among them, an unfinished run's
`plan.json`, `model.json` or `export.json`."""
Content = dict[str, Any]
Migration = Callable[[Content, Registry], None]

_MIGRATIONS: list[tuple[Kind, Migration]] = []
_installed = cache(Registry)


def read_stored(kind: Kind, path: Path, registry: Registry | None = None) -> Content:
    """Read a stored JSON file, and bring its content up to date."""
    return migrated(kind, read_versioned(path, FORMAT_VERSION), path, registry)


def migrated(kind: Kind, content: Content, path: Path, registry: Registry | None = None) -> Content:
    """Bring the content that was read from `path` up to date, and return it."""
    try:
        _migrate(kind, content, registry or _installed())
    except KeyError as error:
        raise UserError(f"{path} is damaged: {error} is missing.") from None
    except (AttributeError, TypeError) as error:
        raise UserError(f"{path} is damaged: {error}.") from None
    return content


def _migrate(kind: Kind, content: Content, registry: Registry) -> None:
    for own, migration in _MIGRATIONS:
        if own == kind:
            migration(content, registry)


def _migration(kind: Kind) -> Callable[[Migration], None]:
    return lambda function: _MIGRATIONS.append((kind, function))


def _fill(content: Content, **missing: object) -> None:
    content.update({key: value for key, value in missing.items() if key not in content})


def _parts(recipe: Content) -> Iterator[tuple[str, Content]]:
    """Yield each part that has options, with its kind and name, as in `intervention.dfr`."""
    parts = [("backbone", recipe["backbone"]), ("fusion", recipe["fusion"])]
    for kind, part in parts + [("intervention", part) for part in recipe["interventions"]]:
        yield f"{kind}.{part['name']}", part


# The migrations, oldest first within each kind.


@_migration("recipe")
def add_min_steps_and_trackers(recipe: Content, registry: Registry) -> None:
    if "train" in recipe:  # a model's architecture has none
        _fill(recipe["train"], min_steps=0, log_to=[])


@_migration("recipe")
def add_clipping_of_each_tensor_and_test_record(recipe: Content, registry: Registry) -> None:
    if "train" in recipe:
        _fill(recipe["train"], clip_each=False, record_test=False)


@_migration("recipe")
def follow_changed_options(recipe: Content, registry: Registry) -> None:
    """Apply what plugins declare in `register_added_options` and `register_removed_options`."""
    if is_short := isinstance(recipe["fusion"], str):
        recipe["fusion"] = {"name": recipe["fusion"]}
    for name, part in _parts(recipe):
        _fill(part, **registry.changed_options("added", name))
        for option in registry.changed_options("removed", name):
            part.pop(option, None)
    if is_short and len(recipe["fusion"]) == 1:
        recipe["fusion"] = recipe["fusion"]["name"]


@_migration("metrics")
def add_named_tests_folds_and_baselines(metrics: Content, registry: Registry) -> None:
    _fill(metrics, tests={}, cross_validation=None, baselines=None, warnings=[], revisions={})


@_migration("metrics")
def add_whether_calibration_was_fitted(metrics: Content, registry: Registry) -> None:
    _fill(metrics["calibration"], fitted=metrics["dev"] is not None)


@_migration("metrics")
def add_unknown_overlap(metrics: Content, registry: Registry) -> None:
    _fill(metrics, overlap={})


@_migration("metrics")
def add_unmeasured_dependence(metrics: Content, registry: Registry) -> None:
    _fill(metrics, dependence={})


@_migration("run")
def migrate_the_recipe(run: Content, registry: Registry) -> None:
    _migrate("recipe", run["recipe"], registry)


@_migration("run")
def add_hashes_of_plugin_code(run: Content, registry: Registry) -> None:
    """A run without these had the former code of the methods that have been corrected since."""
    corrected = ("bystanders", "context_resampling", "dfr", "leace", "opinion_reversal")
    used = [part["name"] for part in run["recipe"]["interventions"]]
    _fill(run, code={f"intervention {name}": "unrecorded" for name in corrected if name in used})


@_migration("plan")
def migrate_the_run(plan: Content, registry: Registry) -> None:
    _migrate("run", plan, registry)


@_migration("plan")
def add_precision(plan: Content, registry: Registry) -> None:
    """Until plans recorded a precision, `auto` meant float32 on every CPU."""
    asked = plan["recipe"]["train"]["precision"]
    _fill(plan, precision="fp32" if asked == "auto" else asked)


@_migration("model")
def add_categories_and_language(model: Content, registry: Registry) -> None:
    _fill(model, needs=[], adapter_only=False)
    for each in (model, *model["held"].values()):
        _fill(each, categories=[], language=None)


@_migration("model")
def migrate_the_architectures(model: Content, registry: Registry) -> None:
    for each in (model, *model["held"].values()):
        _migrate("recipe", each["architecture"], registry)


@_migration("model")
def follow_moved_plugins(model: Content, registry: Registry) -> None:
    for part in model["needs"]:
        if part["plugin"] == "causalnlp_extraction":
            part["plugin"] = "causalnlp_reviews"


@_migration("export")
def add_mentions_categories_and_language(export: Content, registry: Registry) -> None:
    _fill(export, finds_mentions=False, categories=[], language=None)


@_migration("export")
def add_checksums(export: Content, registry: Registry) -> None:
    _fill(export, checksums={})


@_migration("export")
def add_how_texts_are_read(export: Content, registry: Registry) -> None:
    for encoder in export["encoders"]:
        _fill(encoder, spaces_emoji=True, cut_side=None)


@_migration("export")
def add_statements(export: Content, registry: Registry) -> None:
    _fill(export, statement_flags=None)
