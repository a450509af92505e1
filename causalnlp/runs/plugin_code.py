"""Hashes of the plugin code that a recipe uses, so that a run of other code is not reused."""

import ast
import hashlib
import inspect
import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from textwrap import dedent
from typing import Any

from causalnlp.recipes.schema import SELECTIONS, Recipe
from causalnlp.registration.registry import Registry

_LIBRARIES = {"causalnlp", "torch", "transformers", *sys.stdlib_module_names}


def code_hashes(recipe: Recipe, registry: Registry) -> dict[str, str]:
    """Return a hash for each part that a plugin defines, under a key such as `intervention dfr`.

    It covers the files of the part's classes, and the files of their package that those import.
    Comments, docstrings, layout and the files' names do not count.
    """
    parts = [(kind, name) for kind, name in recipe.parts() if kind != "task"]
    if recipe.train.select not in SELECTIONS:
        parts.append(("metric", recipe.train.select))
    hashes = {}
    for kind, name in parts:
        part = registry.get(kind, name)
        pieces = {code for each in getattr(part, "__mro__", [part]) for code in _code_of(each)}
        if pieces:
            hashes[f"{kind} {name}"] = hashlib.sha256(str(sorted(pieces)).encode()).hexdigest()[:16]
    return hashes


def changed_code(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    """Return the parts that have a hash on both sides, and not the same one."""
    return [part for part in new if old.get(part, new[part]) != new[part]]


def _code_of(definition: Any) -> Iterator[str]:
    """Yield the code behind a class or function, or nothing if it is a library's."""
    name = definition.__module__
    if name.partition(".")[0] in _LIBRARIES:
        return
    file = getattr(sys.modules.get(name), "__file__", None)
    if name != "__main__" and file and file.endswith(".py") and Path(file).is_file():
        yield from _with_imports(Path(file), seen=set())
        return
    # A script or a notebook holds much else, so only the part's own functions count.
    for function in filter(inspect.isfunction, [definition, *vars(definition).values()]):
        try:
            yield _parsed(dedent(inspect.getsource(function)))[0]
        except (OSError, SyntaxError):  # it was typed at a prompt, which keeps no source
            yield function.__code__.co_code.hex()


def _with_imports(file: Path, seen: set[Path]) -> Iterator[str]:
    """Yield the code of a file, and of its package's files that it imports.

    For a file outside any package, those are the Python files beside it.
    """
    seen.add(file)
    code, imports = _parsed(file.read_bytes())
    yield code
    root = next(folder for folder in file.parents if not (folder / "__init__.py").is_file())
    package = file.relative_to(root).parts[:-1]
    for level, name in imports:
        path = (file.parents[level - 1] if level else root).joinpath(*name.split("."))
        if path.relative_to(root).parts[:-1][:1] == package[:1]:
            for other in (path.with_suffix(".py"), path / "__init__.py"):
                if other.is_file() and other not in seen:
                    yield from _with_imports(other, seen)


@lru_cache(maxsize=256)
def _parsed(source: str | bytes) -> tuple[str, list[tuple[int, str]]]:
    """Return the code without imports and docstrings, and each import's dots and dotted name."""
    imports: list[tuple[int, str]] = []

    class Strip(ast.NodeTransformer):
        def visit_Import(self, node: ast.Import) -> None:
            imports.extend((0, alias.name) for alias in node.names)

        def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
            names = [node.module, *(f"{node.module or ''}.{alias.name}" for alias in node.names)]
            imports.extend((node.level, name) for name in names if name)

        def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
            return None if isinstance(node.value, ast.Constant) else node

    return ast.unparse(Strip().visit(ast.parse(source))), imports
