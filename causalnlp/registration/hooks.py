"""The hooks through which every part, built in or not, is registered.

A plugin is a module in the entry-point group `causalnlp`. It should import its components inside
its hooks, which run only when that kind of part is needed.
"""

from collections.abc import Callable
from typing import Any

import pluggy

PROJECT = "causalnlp"

Register = Callable[[str, Any], None]
"""The type of the function `register(name, part)`, which each hook receives."""

hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)
"""The decorator that marks a plugin's function, such as `register_interventions`, as a hook."""


@hookspec
def register_backbones(register: Register) -> None:
    """Register subclasses of `Backbone`."""


@hookspec
def register_interventions(register: Register) -> None:
    """Register subclasses of `Intervention`."""


@hookspec
def register_fusions(register: Register) -> None:
    """Register subclasses of `Fusion`."""


@hookspec
def register_tasks(register: Register) -> None:
    """Register instances of `Task`."""


@hookspec
def register_datasets(register: Register) -> None:
    """Register instances of `Dataset`."""


@hookspec
def register_readers(register: Register) -> None:
    """Register subclasses of `Reader`."""


@hookspec
def register_perturbations(register: Register) -> None:
    """Register subclasses of `Perturbation`."""


@hookspec
def register_recipes(register: Register) -> None:
    """Register paths of YAML files."""


@hookspec
def register_commands(register: Register) -> None:
    """Register functions, whose parameters Typer turns into a command's arguments and flags."""


@hookspec
def register_metrics(register: Register) -> None:
    """Register functions from `Predictions` to a score, or to None where it does not apply."""


@hookspec
def register_models(register: Register) -> None:
    """Register folders of trained models, which `load` and the commands then take by name."""


@hookspec
def register_callbacks(register: Register) -> None:
    """Register subclasses of `Callback`, which then watch every run."""


@hookspec
def register_functions(register: Register) -> None:
    """Register functions, and the classes that they return, which users get as `causalnlp.NAME`."""


@hookspec
def register_advisers(register: Register) -> None:
    """Register functions from an `Audit` to sentences of advice, such as a recipe to try."""


@hookspec
def register_debiasers(register: Register) -> None:
    """Register functions from a `Shortcut` to the recipe keys of a method for `debias` to try.

    A function returns None for a shortcut that its method does not suit.
    """


@hookspec
def register_papers(register: Register) -> None:
    """Register paths of YAML files with a paper's tables, which `reproduce` then fills."""


@hookspec
def register_cuts(register: Register) -> None:
    """Register, by an intervention's name, a function that yields each `Cut` that it makes."""


@hookspec
def register_added_options(register: Register) -> None:
    """Register the value that older runs and models get for an option that a part gained later.

    Call `register("intervention.NAME", {"OPTION": value})`, and likewise for a backbone or fusion.
    Give the value with which the part behaves as it did before it had the option.
    """


@hookspec
def register_removed_options(register: Register) -> None:
    """Register an option that a part no longer has, so that what holds it still opens.

    Call `register("intervention.NAME", {"OPTION": "A sentence on what the part does now."})`.
    Stored runs and models lose the option. A recipe that gives it gets the sentence as a warning.
    """


HOOKS = [name for name in list(globals()) if name.startswith("register_")]
KINDS = [hook[len("register_") : -1] for hook in HOOKS if not hook.endswith("_options")]
"""The kinds of part, such as `backbone`."""
