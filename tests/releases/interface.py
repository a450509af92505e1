"""Describe what a program can rely on, and find what a later version has taken away.

The description uses only public names, so that any release can give its own.
"""

import contextlib
import inspect
import io
import json
from pathlib import Path

import typer

import causalnlp
import causalnlp.testing
from causalnlp_cli.app import app, main

KINDS = (
    "backbone",
    "intervention",
    "fusion",
    "task",
    "dataset",
    "reader",
    "perturbation",
    "recipe",
)
ONE_ROW = ["--text", "The soup was cold.", "--aspect", "soup"]
TINY = ["data.train=train.jsonl", "data.dev=dev.jsonl", "data.test=test.jsonl", "device=cpu"]
TINY += ["train.epochs=2", "train.batch_size=8", "train.lr=0.003"]
# Each runs in a copy of the release's folder.
JSON_COMMANDS = {
    "run": ["run", "diner", *TINY, "backbone.model=encoder", "--out", "new", "--json"],
    "compare": ["compare", "./diner", "./senta", "./robust", "--json"],
    "evaluate": ["evaluate", "new", "test.jsonl", "--json"],
    "score": ["score", "new", "--json"],
    "predict": ["predict", "new", *ONE_ROW, "--keep-going"],
    "export": ["export", "new", "--check", "test.jsonl", "--json"],
    "inspect": ["inspect", "test.jsonl", "--json"],
    "audit": ["audit", "train.jsonl", "--against", "test.jsonl", "--json"],
    "perturb": ["perturb", "test.jsonl", "--out", "perturbed.jsonl", "--json"],
    "explain": ["explain", "new", *ONE_ROW, "--json"],
    "recipes": ["recipes", "diner", "--json"],
    "plugins": ["plugins", "--json"],
}
JSON_FILES = ("new/metrics.json", "new/model/model.json", "new/onnx/export.json")
JSON_LINES_FILES = ("new/predictions.jsonl", "new/alternatives.jsonl", "perturbed.jsonl")


def python_interface():
    """For each public function and method its parameters, and None for any other attribute."""
    found = {}
    for module in (causalnlp, causalnlp.testing):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            found[path] = parameters(value) if is_ours(value) else None
            if inspect.isclass(value):
                found |= {f"{path}.{key}": each for key, each in members(value).items()}
    return found


def is_ours(value):
    return callable(value) and getattr(value, "__module__", "").startswith("causalnlp")


def members(cls):
    names = {
        name
        for base in filter(is_ours, cls.__mro__)
        for name in (*vars(base), *inspect.get_annotations(base))
        if not name.startswith("_")
    }
    found = {name: getattr(cls, name, None) for name in sorted(names)}
    return {name: parameters(value) if is_ours(value) else None for name, value in found.items()}


def parameters(function):
    """`name`, with `=` if it has a default, after `/` if only positional or `*` if only named."""
    marks = {
        "POSITIONAL_ONLY": "/",
        "KEYWORD_ONLY": "*",
        "VAR_POSITIONAL": "*.",
        "VAR_KEYWORD": "**.",
    }
    if inspect.isclass(function) and issubclass(function, Exception):
        function = function.__init__  # a built-in exception has no signature of its own
    return [
        marks.get(each.kind.name, "") + each.name + ("" if each.default is each.empty else "=")
        for each in inspect.signature(function).parameters.values()
    ]


def abstract_methods():
    """What a plugin's subclass must define."""
    classes = {name: getattr(causalnlp, name) for name in causalnlp.__all__}
    return {n: sorted(c.__abstractmethods__) for n, c in classes.items() if inspect.isabstract(c)}


def names():
    """The commands and their flags, the registered parts and their options, and the recipe keys."""
    found = set()
    for name, command in typer.main.get_command(app).commands.items():
        flags = [flag for p in command.params for flag in (*p.opts, *p.secondary_opts)]
        found |= {f"command {name}", *(f"command {name} {f}" for f in flags if f.startswith("-"))}
    registry = causalnlp.Registry()
    for kind in KINDS:
        for entry in registry.entries(kind):
            options = getattr(getattr(entry.part, "Options", None), "model_fields", ())
            if entry.distribution == "causalnlp-debias":
                found |= {f"{kind} {entry.name}", *(f"{kind} {entry.name} {o}" for o in options)}
    return sorted(found)


def json_keys():
    """The keys that commands print and write. Call it in a copy of the release's folder."""
    found = {name: json.loads(output(words)) for name, words in JSON_COMMANDS.items()}
    found |= {name: json.loads(Path(name).read_text("utf-8")) for name in JSON_FILES}
    for name in JSON_LINES_FILES:
        found[name] = list(map(json.loads, Path(name).read_text("utf-8").splitlines()))
    return sorted({f"{name} {key}" for name, value in found.items() for key in dotted_keys(value)})


def output(words):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            main(words)
        except SystemExit as stop:
            assert not stop.code, words
    return printed.getvalue()


def dotted_keys(value):
    if isinstance(value, list):
        return {key for item in value for key in dotted_keys(item)}
    if not isinstance(value, dict):
        return set()
    return {*value, *(f"{k}.{inner}" for k, item in value.items() for inner in dotted_keys(item))}


def broken_calls(old, new):
    """The names in the `old` Python interface that are gone, or refuse a call that was valid."""
    return [
        name
        for name, was in old.items()
        if name not in new or (was is not None and not accepts_the_same(was, new[name]))
    ]


def accepts_the_same(old, new):
    if new is None:
        return False
    bare = {each.strip("/*="): each for each in new}
    for place, was in enumerate(old):
        now = bare.pop(was.strip("/*="), None)
        if now is None or (was.endswith("=") and not now.endswith("=")):
            return False
        if not was.startswith("*") and (new[place : place + 1] != [now] or now.startswith("*")):
            return False
        if now.startswith("/") and not was.startswith("/"):
            return False
    return all(each.endswith("=") or "." in each for each in bare.values())
