"""The names, flags and keys that exist, and which of them a release's user docs show.

Only public names are used here, so that any release can describe itself.
"""

import contextlib
import inspect
import io
import json
import re
from pathlib import Path

import typer

import causalnlp
import causalnlp.testing
from causalnlp_cli.app import all_commands, build_app, main

KINDS = "backbone intervention fusion task dataset reader perturbation recipe metric model"
ONE_ROW = ["--text", "The soup was cold.", "--aspect", "soup"]
TINY = ["data.train=train.jsonl", "data.dev=dev.jsonl", "data.test=test.jsonl", "device=cpu"]
TINY += ["train.epochs=2", "train.batch_size=8", "train.lr=0.003"]
NEW_RUN = ["diner", *TINY, "backbone.model=encoder", "data.slices=variant"]
# Each runs in a copy of the release's folder.
JSON_COMMANDS = {
    "run": ["run", *NEW_RUN, "--out", "new", "--json"],
    "compare": ["compare", "./new", "./robust", "--json"],
    "evaluate": ["evaluate", "new", "test.jsonl", "--json"],
    "score": ["score", "new", "--json"],
    "predict": ["predict", "new", *ONE_ROW, "--keep-going"],
    "export": ["export", "new", "--check", "test.jsonl", "--json"],
    "inspect": ["inspect", "test.jsonl", "--json"],
    "audit": ["audit", "train.jsonl", "--against", "test.jsonl", "--json"],
    "perturb": ["perturb", "test.jsonl", "--out", "perturbed.jsonl", "--json"],
    "explain": ["explain", "new", *ONE_ROW, "--json"],
    "recipes": ["recipes", "diner", "--json"],
}
JSON_LINES_FILES = ("new/predictions.jsonl", "perturbed.jsonl")


def shown_in(checkout, names):
    """The names whose last word stands as code in the README or the manual."""
    pages = [checkout / "README.md", *checkout.glob("docs/*.md")]
    text = "\n".join(page.read_text("utf-8") for page in pages)
    words = set(re.findall(r"\w+", " ".join(re.findall(r"(?s)```.*?```|`[^`]+`", text))))
    return {name for name in names if re.findall(r"\w+", name)[-1] in words}


def is_ours(value):
    return callable(value) and getattr(value, "__module__", "").startswith("causalnlp")


def members(cls):
    """A class's own public attributes, by name."""
    return {
        name: getattr(cls, name, None)
        for base in filter(is_ours, cls.__mro__)
        for name in (*vars(base), *inspect.get_annotations(base))
        if not name.startswith("_")
    }


def public_names():
    """What the manual's API page lists."""
    modules = (causalnlp, causalnlp.testing)
    return {f"{m.__name__}.{name}": getattr(m, name) for m in modules for name in m.__all__}


def members_and_parameters():
    """As `causalnlp.Run.load`, and `causalnlp.Run.load device` for a parameter."""
    found = public_names()
    for path, value in public_names().items():
        if inspect.isclass(value):
            found |= {f"{path}.{name}": member for name, member in members(value).items()}
    functions = {path: f for path, f in found.items() if inspect.isfunction(f) and is_ours(f)}
    return {*found} | {
        f"{path} {name}"
        for path, f in functions.items()
        for name in inspect.signature(f).parameters
    }


def flags():
    """The commands and their flags, all of which `--help` shows."""
    app = build_app(all_commands(causalnlp.Registry()))
    return {
        f"{name} {flag}"
        for name, command in typer.main.get_command(app).commands.items()
        for parameter in command.params
        for flag in (*parameter.opts, *parameter.secondary_opts)
        if flag.startswith("-")
    }


def parts_and_options():
    """As `intervention dfr`, and `intervention dfr repeats`."""
    registry, found = causalnlp.Registry(), set()
    for kind in KINDS.split():
        for entry in registry.entries(kind):
            options = getattr(getattr(entry.part, "Options", None), "model_fields", ())
            if entry.distribution == "causalnlp-debias":
                found |= {f"{kind} {entry.name}", *(f"{kind} {entry.name} {o}" for o in options)}
    return found


def json_keys():
    """The keys that commands print and write. Call it in a copy of the release's folder."""
    found = {name: json.loads(output(words)) for name, words in JSON_COMMANDS.items()}
    for name in JSON_LINES_FILES:
        found[name] = list(map(json.loads, Path(name).read_text("utf-8").splitlines()))
    return {f"{name} {key}" for name, value in found.items() for key in dotted_keys(value)}


def output(words):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            main(words)
        except SystemExit as stop:
            assert not stop.code, words
    return printed.getvalue()


def dotted_keys(value, depth=3):
    if isinstance(value, list):
        return {key for item in value for key in dotted_keys(item, depth)}
    if not isinstance(value, dict) or not depth:
        return set()
    inner = (f"{k}.{key}" for k, item in value.items() for key in dotted_keys(item, depth - 1))
    return {*value, *inner}
